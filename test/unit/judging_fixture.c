/* A small cluster, and jobs written as text. */
#include "test/unit/judging_fixture.h"

#include <string.h>

#include "lib/job/gres.h"

static void add_nodes(struct cluster *cluster, struct partition *partition, const char *names,
                      struct node_kind kind, const char *gres)
{
    assert_null(gres_read(gres, &kind.gpus));
    g_auto(GStrv) each = g_strsplit(names, " ", -1);
    for (char **name = each; *name; name++)
        partition_add_node(partition, cluster_add_node(cluster, *name, &kind));
}

static struct partition *add_partition(struct cluster *cluster, const char *name)
{
    struct partition *partition = cluster_add_partition(cluster, name);
    partition->default_memory_per_cpu = 500;
    return partition;
}

#define KIND(cpus_, cores_, gigabytes)                                                             \
    (struct node_kind)                                                                             \
    {                                                                                              \
        .cpus = (cpus_), .cores = (cores_), .sockets = 2, .memory = (gigabytes)*1024               \
    }

struct cluster *example_cluster(void)
{
    struct cluster *cluster = cluster_create("example");
    cluster->whole_cores = true;
    struct partition *cpu = add_partition(cluster, "cpu");
    cluster->default_partition = cpu;
    add_nodes(cluster, cpu, "cpu1 cpu2 cpu3", KIND(16, 16, 64), NULL);
    add_nodes(cluster, add_partition(cluster, "smt"), "smt1 smt2", KIND(16, 8, 64), NULL);
    struct partition *gpu = add_partition(cluster, "gpu");
    add_nodes(cluster, gpu, "gpu1 gpu2", KIND(64, 64, 512), "gpu:a100:8");
    add_nodes(cluster, gpu, "gpu3", KIND(48, 48, 256), "gpu:L40:4");
    struct partition *brief = add_partition(cluster, "short");
    brief->max_time = 240;
    partition_add_node(brief, g_hash_table_lookup(cluster->nodes, "gpu3"));
    add_nodes(cluster, add_partition(cluster, "mig"), "mig1", KIND(32, 32, 256),
              "gpu:3g.71gb:2,gpu:1g.35gb:4");
    return cluster;
}

enum word_kind {
    WORD_TEXT,
    WORD_COUNT,
    WORD_SIZE,
    WORD_TIME,
    WORD_FLAG,
    WORD_GPUS,
};

#define WORD(name, kind, member)                                                                   \
    {                                                                                              \
        name, WORD_##kind, offsetof(struct job, member)                                            \
    }

static const struct word {
    const char *name;
    enum word_kind kind;
    size_t offset;
} words_known[] = {
    WORD("partition", TEXT, partition),
    WORD("account", TEXT, account),
    WORD("qos", TEXT, qos),
    WORD("name", TEXT, name),
    WORD("work_dir", TEXT, work_dir),
    WORD("constraint", TEXT, constraint),
    WORD("prefer", TEXT, prefer),
    WORD("reservation", TEXT, reservation),
    WORD("licenses", TEXT, licenses),
    WORD("gpu-type", TEXT, options.gpu_type),
    WORD("gpu-mem", TEXT, options.gpu_memory),
    WORD("node-counts", TEXT, node_counts),
    WORD("tasks", COUNT, tasks),
    WORD("tasks-per-node", COUNT, tasks_per_node),
    WORD("tasks-per-gpu", COUNT, tasks_per_gpu),
    WORD("tasks-per-core", COUNT, tasks_per_core),
    WORD("cpus-per-task", COUNT, cpus_per_task),
    WORD("cpus-per-gpu", COUNT, cpus_per_gpu),
    WORD("mincpus", COUNT, min_cpus_per_node),
    WORD("sockets", COUNT, sockets_per_node),
    WORD("threads", COUNT, threads_per_core),
    WORD("array", COUNT, array_tasks),
    WORD("mem", SIZE, memory_per_node),
    WORD("mem-per-cpu", SIZE, memory_per_cpu),
    WORD("mem-per-gpu", SIZE, memory_per_gpu),
    WORD("time", TIME, time),
    WORD("time-min", TIME, time_min),
    WORD("exclusive", FLAG, exclusive),
    WORD("interactive", FLAG, interactive),
    WORD("overcommit", FLAG, overcommit),
    WORD("started", FLAG, started),
    WORD("exclusive-node", FLAG, options.exclusive_node),
    WORD("explain", FLAG, options.explain),
    WORD("gpus", GPUS, gpus[GPUS_PER_JOB]),
    WORD("gres", GPUS, gpus[GPUS_PER_NODE]),
    WORD("per-socket", GPUS, gpus[GPUS_PER_SOCKET]),
    WORD("per-task", GPUS, gpus[GPUS_PER_TASK]),
};

static void take_word(struct job *job, const struct word *word, const char *value)
{
    void *member = (char *)job + word->offset;
    switch (word->kind) {
    case WORD_TEXT:
        g_free(*(char **)member);
        *(char **)member = *value ? g_strdup(value) : NULL;
        break;
    case WORD_COUNT:
        *(int64_t *)member = g_ascii_strtoll(value, NULL, 10);
        break;
    case WORD_SIZE:
        assert_true(parse_size(value, member));
        break;
    case WORD_TIME:
        assert_true(parse_time(value, member));
        break;
    case WORD_FLAG:
        *(bool *)member = true;
        break;
    case WORD_GPUS:
        assert_null(gres_read(value, member));
        assert_null(gres_read_shares(value, job->shares[(struct gpu_list *)member - job->gpus]));
    }
}

void example_edit(struct job *job, const char *words)
{
    g_auto(GStrv) each = g_strsplit(words, " ", -1);
    for (char **name = each; *name; name++) {
        char *value = *name + strcspn(*name, "=");
        if (*value)
            *value++ = '\0';
        if (!strcmp(*name, "nodes")) {
            job->min_nodes = job->max_nodes = g_ascii_strtoll(value, &value, 10);
            if (*value)
                job->max_nodes = g_ascii_strtoll(value + 1, NULL, 10);
        } else if (!strcmp(*name, "nodelist")) {
            job->nodelist = g_strsplit(value, ",", -1);
        } else if (**name) {
            size_t i = 0;
            while (strcmp(words_known[i].name, *name) != 0)
                assert_true(++i < G_N_ELEMENTS(words_known));
            take_word(job, &words_known[i], value);
        }
    }
}

struct job *example_job(const char *words)
{
    static const char *const groups[] = {"phys", NULL};
    struct job *job = job_create();
    job->user = "alice";
    job->groups = groups;
    example_edit(job, words);
    return job;
}

struct policy *example_policy(const char *sections)
{
    const char *zone = "'timezone': 'UTC', ";
    if (strstr(sections, "'timezone'"))
        zone = "";
    g_autofree char *text = g_strdup_printf(
        "{'version': 1, %s'gpus': {'a100': {'memory': '80G', 'aliases': "
        "['ampere']}, 'l40': {'memory': '48G', 'weight': 2}, '3g.71gb': {'memory': '71G'}, "
        "'1g.35gb': {'memory': '35G', 'weight': 0.25}}%s%s}",
        zone, *sections ? ", " : "", sections);
    g_strdelimit(text, "'", '"');
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct policy *policy = policy_parse("policy", text, strlen(text), errors);
    if (!policy)
        fail_msg("%s", (char *)errors->pdata[0]);
    return policy;
}
