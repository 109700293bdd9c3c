/* Judges jobs offline, on a real cluster or a stand-in. */
#include "tools/common/offline_judge.h"

#define STAND_IN_PARTITIONS_MAX 1000

struct offline_judge offline_judge_begin(const struct site *site, const struct slurm_conf *conf)
{
    struct offline_judge judge = {.context = {
                                      .policy = site->policy,
                                      .hooks = site->hooks,
                                      .usage_source = &no_usage_source,
                                      .associations = conf && conf->associations,
                                  }};
    if (conf && conf->cluster->partitions->len) {
        judge.context.cluster = conf->cluster;
        return judge;
    }
    judge.stand_in = cluster_create("cluster");
    judge.stand_in->default_partition = cluster_add_partition(judge.stand_in, "default");
    judge.context.cluster = judge.stand_in;
    return judge;
}

void offline_judge_end(struct offline_judge *judge)
{
    cluster_destroy(judge->stand_in);
}

/* Returns whether any of them is new. */
static bool add_partitions(struct cluster *stand_in, const char *list)
{
    if (!stand_in || !list || cluster_partition(stand_in, list))
        return false;
    guint known = stand_in->partitions->len;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (GStrv name = names; *name && stand_in->partitions->len < STAND_IN_PARTITIONS_MAX; name++)
        if (**name && !cluster_partition(stand_in, *name))
            cluster_add_partition(stand_in, *name);
    return stand_in->partitions->len > known;
}

struct verdict *offline_judge_job(struct offline_judge *judge, const struct submission *submission,
                                  const struct job *previous, const struct job *asked,
                                  struct job **job)
{
    add_partitions(judge->stand_in, asked->partition);
    for (;;) {
        *job = job_copy(asked);
        struct verdict *verdict;
        if (previous)
            verdict = judge_update(&judge->context, previous, *job);
        else
            verdict = judge_submission(&judge->context, submission, *job);
        /* Only running a Lua rule shows where it sends a job. */
        if (!add_partitions(judge->stand_in, (*job)->partition))
            return verdict;
        verdict_destroy(verdict);
        job_destroy(*job);
    }
}

bool offline_judge_estimate(const struct offline_judge *judge, const struct job *job,
                            struct estimate *estimate)
{
    const struct context *context = &judge->context;
    const struct partition *partition = job_first_partition(job, context->cluster);
    if (partition)
        context_estimate(context, job, partition, estimate);
    return partition != NULL;
}
