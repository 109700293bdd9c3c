/* A job's estimates in all its partitions. */
#include "lib/job/estimates.h"

#include <string.h>

void estimates_refresh(struct estimates *estimates, const struct job *job,
                       const struct cluster *cluster, const GPtrArray *gpu_types)
{
    if (estimates->fresh)
        return;
    estimates_clear(estimates);
    estimates->fresh = true;
    estimates->count = 1;
    estimates->of = &estimates->only;
    g_autoptr(GPtrArray) several = NULL;
    if (job->partition && strchr(job->partition, ','))
        several = job_partitions(job, cluster);
    if (several && several->len > 1) {
        estimates->count = several->len;
        estimates->of = g_new(struct estimate, several->len);
        for (guint i = 0; i < several->len; i++)
            job_estimate(job, cluster, several->pdata[i], gpu_types, &estimates->of[i]);
        return;
    }
    /* A job that has no partition yet is taken at its word, so that a rule can route it. */
    const struct partition *partition = job_first_partition(job, cluster);
    if (!partition)
        partition = &no_partition;
    job_estimate(job, cluster, partition, gpu_types, &estimates->only);
}

guint estimates_partition_count(const struct estimates *estimates)
{
    if (estimates->of->partition == &no_partition)
        return 0;
    return estimates->count;
}

void estimates_clear(struct estimates *estimates)
{
    if (estimates->of != &estimates->only)
        g_free(estimates->of);
    estimates->of = NULL;
    estimates->fresh = false;
}
