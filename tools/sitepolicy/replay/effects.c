/* Counts what each rule did in a replay. */
#include "tools/sitepolicy/replay/effects.h"

#include <string.h>

#include "lib/util/text.h"

#define EXAMPLES_MAX 3

struct example {
    char *id, *user, *text;
    int64_t line;
    time_t submitted;
};

struct effect {
    char *rule;
    enum finding_kind kind;
    bool audit;
    enum change change;

    int64_t jobs, last_line;
    GHashTable *users; /* name -> jobs */
    struct example examples[EXAMPLES_MAX];
    size_t example_count;
};

const char *effect_name(enum finding_kind kind)
{
    switch (kind) {
    case FINDING_FAULT:
        return "refused";
    case FINDING_REWRITE:
        return "rewritten";
    case FINDING_WARNING:
        return "warned";
    case FINDING_HOOK_ERROR:
        return "failed";
    case FINDING_MATCH:
    case FINDING_REMARK:
    case FINDING_LOG:
        break;
    }
    return NULL;
}

static guint effect_hash(const void *key)
{
    const struct effect *effect = key;
    guint hash = effect->kind * 4 + effect->change;
    if (effect->rule)
        hash += g_str_hash(effect->rule);
    return hash;
}

static gboolean effect_equal(const void *left, const void *right)
{
    const struct effect *a = left;
    const struct effect *b = right;
    return a->kind == b->kind && a->audit == b->audit && a->change == b->change &&
           !g_strcmp0(a->rule, b->rule);
}

static void effect_destroy(void *data)
{
    struct effect *effect = data;
    for (size_t i = 0; i < effect->example_count; i++) {
        g_free(effect->examples[i].id);
        g_free(effect->examples[i].user);
        g_free(effect->examples[i].text);
    }
    g_hash_table_unref(effect->users);
    g_free(effect->rule);
    g_free(effect);
}

GHashTable *effects_create(void)
{
    return g_hash_table_new_full(effect_hash, effect_equal, effect_destroy, NULL);
}

void effects_add(GHashTable *effects, const struct finding *finding, enum change change,
                 const struct past_job *job)
{
    const struct effect key = {
        .rule = finding->rule, .kind = finding->kind, .audit = finding->audit, .change = change};
    struct effect *effect = g_hash_table_lookup(effects, &key);
    if (!effect) {
        effect = g_new(struct effect, 1);
        *effect = key;
        effect->rule = g_strdup(key.rule);
        effect->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        g_hash_table_add(effects, effect);
    }
    if (effect->last_line == job->line)
        return;
    effect->last_line = job->line;
    effect->jobs++;

    /* Examples from different users say more. */
    const char *user = job->asked->user;
    int64_t *jobs = g_hash_table_lookup(effect->users, user);
    if (!jobs) {
        jobs = g_new0(int64_t, 1);
        g_hash_table_insert(effect->users, g_strdup(user), jobs);
        if (effect->example_count < EXAMPLES_MAX)
            effect->examples[effect->example_count++] =
                (struct example){g_strdup(job->id), g_strdup(user), g_strdup(finding->text),
                                 job->line, job->submitted};
    }
    ++*jobs;
}

static int most_jobs_first(const void *a, const void *b, void *users)
{
    const int64_t *jobs_of_a = g_hash_table_lookup(users, a);
    const int64_t *jobs_of_b = g_hash_table_lookup(users, b);
    if (*jobs_of_a != *jobs_of_b)
        return COMPARE(*jobs_of_b, *jobs_of_a);
    return strcmp(a, b);
}

json_t *time_to_json(GTimeZone *zone, time_t at)
{
    if (!at)
        return json_null();
    return json_string(show_instant(zone, at).text);
}

static json_t *effect_to_json(const struct effect *effect, GTimeZone *zone)
{
    static const char *const changes[] = {NULL, "newly", "no longer"};
    json_t *users = json_array();
    g_autoptr(GList) names =
        g_list_sort_with_data(g_hash_table_get_keys(effect->users), most_jobs_first, effect->users);
    for (const GList *name = names; name; name = name->next) {
        const int64_t *jobs = g_hash_table_lookup(effect->users, name->data);
        json_array_append_new(users, json_pack("{s:o, s:I}", "user", json_text(name->data), "jobs",
                                               (json_int_t)*jobs));
    }
    json_t *examples = json_array();
    for (size_t i = 0; i < effect->example_count; i++) {
        const struct example *example = &effect->examples[i];
        json_array_append_new(
            examples,
            json_pack("{s:o, s:I, s:o, s:o, s:o}", "job", json_text(example->id), "line",
                      (json_int_t)example->line, "user", json_text(example->user), "submitted",
                      time_to_json(zone, example->submitted), "text", json_text(example->text)));
    }
    return json_pack("{s:o, s:s, s:o, s:b, s:I, s:o, s:o}", "rule", json_text(effect->rule),
                     "effect", effect_name(effect->kind), "change",
                     json_text(changes[effect->change]), "audit", effect->audit, "jobs",
                     (json_int_t)effect->jobs, "users", users, "examples", examples);
}

static int gravest_first(const void *left, const void *right)
{
    const struct effect *a = left;
    const struct effect *b = right;
    if (a->kind != b->kind) {
        if (a->kind == FINDING_FAULT)
            return -1;
        if (b->kind == FINDING_FAULT)
            return 1;
        return COMPARE(a->kind, b->kind);
    }
    if (a->change != b->change)
        return COMPARE(a->change, b->change);
    if (a->jobs != b->jobs)
        return COMPARE(b->jobs, a->jobs);
    int by_rule = g_strcmp0(a->rule, b->rule);
    if (by_rule)
        return by_rule;
    return COMPARE(a->audit, b->audit);
}

json_t *effects_to_json(GHashTable *effects, GTimeZone *zone)
{
    json_t *list = json_array();
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(effects), gravest_first);
    for (const GList *effect = sorted; effect; effect = effect->next)
        json_array_append_new(list, effect_to_json(effect->data, zone));
    return list;
}
