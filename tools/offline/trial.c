/* Judges jobs offline, on a real cluster or a stand-in. */
#include "tools/offline/trial.h"

#define STAND_IN_PARTITIONS_MAX 1000

struct trial trial_begin(const struct site *site, const struct slurm_conf *conf)
{
    struct trial trial = {.setting = {
                              .policy = site->policy,
                              .hooks = site->hooks,
                              .cluster = conf ? conf->cluster : NULL,
                              .standing = &standing_clean,
                              .associations = conf && conf->associations,
                          }};
    if (conf && conf->cluster->partitions->len)
        return trial;
    trial.stand_in = cluster_create("cluster");
    trial.stand_in->default_partition = cluster_add_partition(trial.stand_in, "default");
    trial.setting.cluster = trial.stand_in;
    return trial;
}

void trial_end(struct trial *trial)
{
    cluster_destroy(trial->stand_in);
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

struct verdict *trial_judge(struct trial *trial, const struct submission *submission,
                            const struct job *previous, const struct job *asked, struct job **job)
{
    add_partitions(trial->stand_in, asked->partition);
    for (;;) {
        *job = job_copy(asked);
        struct verdict *verdict = previous ? judge_update(&trial->setting, previous, *job)
                                           : judge_submission(&trial->setting, submission, *job);
        /* Only running a Lua rule shows where it sends a job. */
        if (!add_partitions(trial->stand_in, (*job)->partition))
            return verdict;
        verdict_destroy(verdict);
        job_destroy(*job);
    }
}

bool trial_read(const struct trial *trial, const struct job *job, struct reading *reading)
{
    const struct setting *setting = &trial->setting;
    g_autoptr(GPtrArray) partitions = job_partitions(job, setting->cluster);
    if (partitions->len)
        job_read(job, setting->cluster, partitions->pdata[0], setting->policy, reading);
    return partitions->len > 0;
}
