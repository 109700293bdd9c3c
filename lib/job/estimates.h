/* A job's estimates in all its partitions. A submission makes them once, and its rules, hooks, caps
 * and allocations share them until one of those changes the job. */
#ifndef LIB_JOB_ESTIMATES_H
#define LIB_JOB_ESTIMATES_H

#include "lib/job/estimate.h"

/* A zeroed one is stale. It points into itself, so it must not be moved once it is fresh. */
struct estimates {
    bool fresh;  /* clear it when the job changes */
    guint count; /* at least 1: a job with no partition that exists is put in no_partition */
    struct estimate *of;  /* in the order of the job's partitions */
    struct estimate only; /* most jobs have one partition, and then nothing is allocated */
};

/* Makes them, unless they are fresh. */
void estimates_refresh(struct estimates *estimates, const struct job *job,
                       const struct cluster *cluster, const GPtrArray *gpu_types);

/* How many of them are in a partition that exists. */
guint estimates_partition_count(const struct estimates *estimates);

/* Frees what they hold, and leaves them stale. */
void estimates_clear(struct estimates *estimates);

#endif
