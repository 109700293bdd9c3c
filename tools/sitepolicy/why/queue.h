/* Looks in Slurm's queue for the jobs that `sitepolicy why` is to explain. */
#ifndef TOOLS_SITEPOLICY_WHY_QUEUE_H
#define TOOLS_SITEPOLICY_WHY_QUEUE_H

#include "tools/sitepolicy/why/names.h"

/* The caller's pending jobs that have one reason in the same partitions. */
struct job_group {
    GPtrArray *names; /* of char *, as squeue prints them, the highest priority first */
};

/* Those groups, the highest priority first. NULL, after a message, if Slurm does not answer. */
GPtrArray *queue_own_groups(void);

/* The first task of the set that is pending, or else its first task. */
int64_t queue_first_pending(const struct task_set *set);

#endif
