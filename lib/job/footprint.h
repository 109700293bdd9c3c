/* What a job takes of each of its nodes, if its tasks and GPUs are spread over them evenly. */
#ifndef LIB_JOB_FOOTPRINT_H
#define LIB_JOB_FOOTPRINT_H

#include "lib/job/estimate.h"

struct footprint {
    int64_t cpus, cores;
    int64_t memory;              /* megabytes; 0 where Slurm does not hand memory out */
    int64_t gpus[GPU_TYPES_MAX]; /* for each entry of the node's `gpus` */
    int64_t untyped_gpus;        /* more, which may be of any type */
};

/* For the job's node number `index` of `nodes`, which is of `kind`. Where the job does not divide
 * evenly, its first nodes take the most. False if such a node is too small. */
bool job_footprint(const struct estimate *estimate, const struct node_kind *kind, int64_t nodes,
                   int64_t index, struct footprint *footprint);

#endif
