/* What the tests of the Lua host share: a small site, and its findings as text. */
#include "test/unit/lua_fixture.h"

#include <string.h>

static struct partition *add_partition(struct cluster *cluster, const char *name, int cores,
                                       int gpus)
{
    struct node_kind kind = {.cpus = cores, .cores = cores, .sockets = 1, .memory = 4096L * cores};
    if (gpus)
        gpu_list_add(&kind.gpus, "a100", gpus);
    struct partition *partition = cluster_add_partition(cluster, name);
    for (int i = 0; i < 4; i++) {
        g_autofree char *node = g_strdup_printf("%s%d", name, i);
        partition_add_node(partition, cluster_add_node(cluster, node, &kind));
    }
    return partition;
}

int fixture_create(void **state)
{
    static const char *const groups[] = {"phys", "staff", NULL};
    struct cluster *cluster = cluster_create("test");
    cluster->default_partition = add_partition(cluster, "cpu", 16, 0);
    add_partition(cluster, "big", 64, 0);
    add_partition(cluster, "gpu", 32, 8)->max_time = 600;

    struct fixture *fixture = g_new0(struct fixture, 1);
    fixture->context =
        (struct context){.cluster = cluster, .usage_source = &no_usage_source, .now = 1800027000};
    fixture->job = job_create();
    fixture->job->user = "alice";
    fixture->job->uid = 1001;
    fixture->job->groups = groups;
    *state = fixture;
    return 0;
}

static void unload(struct fixture *fixture)
{
    g_clear_pointer(&fixture->context.hooks, hooks_destroy);
    if (fixture->context.policy)
        policy_unref((struct policy *)fixture->context.policy);
    g_clear_pointer(&fixture->report, g_free);
}

int fixture_destroy(void **state)
{
    struct fixture *fixture = *state;
    unload(fixture);
    cluster_destroy((struct cluster *)fixture->context.cluster);
    job_destroy(fixture->job);
    g_clear_pointer(&fixture->previous, job_destroy);
    g_free(fixture);
    return 0;
}

bool fixture_load(struct fixture *fixture, const char *sections, const char *const *files)
{
    unload(fixture);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *json = g_strdup_printf("{\"version\": 1%s%s}", *sections ? "," : "", sections);
    fixture->context.policy =
        policy_parse("sitepolicy.json", g_strdelimit(json, "'", '"'), strlen(json), errors);
    if (!fixture->context.policy)
        fail_msg("%s", (char *)errors->pdata[0]);

    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (; *files; files += 2) {
        struct source *source = g_new(struct source, 1);
        *source = (struct source){.path = (char *)files[0],
                                  .name = (char *)files[0],
                                  .text = (char *)files[1],
                                  .length = strlen(files[1])};
        g_ptr_array_add(sources, source);
    }
    fixture->context.hooks = hooks_create(fixture->context.policy, sources, errors);
    /* Filling the memory or the stack takes long under a sanitizer. */
    if (fixture->context.hooks)
        hooks_set_deadline(fixture->context.hooks, INT64_MAX);
    g_ptr_array_add(errors, NULL);
    fixture->report = g_strjoinv("\n", (GStrv)errors->pdata);
    return fixture->context.hooks != NULL;
}

static const char *report(struct fixture *fixture, struct verdict *verdict)
{
    static const char *const kinds[] = {
        [FINDING_MATCH] = "match",     [FINDING_REWRITE] = "rewrite", [FINDING_WARNING] = "warning",
        [FINDING_FAULT] = "fault",     [FINDING_REMARK] = "remark",   [FINDING_LOG] = "log",
        [FINDING_HOOK_ERROR] = "error"};
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        g_string_append_printf(text, "%s%s %s%s%s\n", finding->audit ? "audit " : "",
                               kinds[finding->kind], finding->rule, *finding->text ? ": " : "",
                               finding->text);
    }
    verdict_destroy(verdict);
    g_free(fixture->report);
    fixture->report = g_string_free(text, FALSE);
    return fixture->report;
}

const char *fixture_submit(struct fixture *fixture)
{
    struct verdict *verdict = verdict_create();
    struct estimates estimates = {0};
    hooks_on_submit(&fixture->context, fixture->previous, fixture->job, &estimates, verdict);
    estimates_clear(&estimates);
    return report(fixture, verdict);
}

const char *fixture_prioritise(struct fixture *fixture)
{
    struct verdict *verdict = verdict_create();
    fixture->points = hooks_on_priority(&fixture->context, fixture->job, verdict);
    return report(fixture, verdict);
}

const char *fixture_run(struct fixture *fixture, const char *sections, const char *text)
{
    if (!fixture_load(fixture, sections, FILES("r.lua", text)))
        fail_msg("%s", fixture->report);
    return fixture_submit(fixture);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_msg("%s:%d: expected to find\n%s\nin\n%s", file, line, part, text);
}
