/* What a job needs of the nodes of one partition, in a form that is quick to test. */
#ifndef LIB_SIMULATE_SHAPE_H
#define LIB_SIMULATE_SHAPE_H

#include "lib/job/footprint.h"
#include "lib/simulate/machine.h"

/* What a node has free, or what a job needs or holds of it. */
struct resources {
    int32_t cpus;
    int32_t gpus; /* of all types; a need may have more than `typed` adds up to */
    int64_t memory;
    uint16_t typed[GPU_TYPES_MAX]; /* for each entry of the node's `gpus` */
};

struct shape {
    const struct machine_partition *partition;
    int64_t nodes, cpus;
    bool has_gpus;
    int64_t limit;           /* seconds for which Slurm plans with it */
    node_word *suitable;     /* the partition's nodes that could be among its own */
    struct resources *needs; /* for each kind of node */
    int32_t fewest_cpus;     /* of those needs */
    const char *reservation; /* NULL unless it names one that the machine has */
};

/* Returns NULL, or else why the job could never run there, and then `shape` needs no clearing. */
const char *shape_init(struct shape *shape, const struct machine *machine,
                       const struct estimate *estimate);
void shape_clear(struct shape *shape);

struct resources resources_of(const struct footprint *footprint);

static inline bool resources_cover(const struct resources *free, const struct resources *need)
{
    if (free->cpus < need->cpus || free->memory < need->memory || free->gpus < need->gpus)
        return false;
    for (size_t i = 0; need->gpus && i < GPU_TYPES_MAX; i++)
        if (free->typed[i] < need->typed[i])
            return false;
    return true;
}

/* With a `sign` of -1, subtracts. */
static inline void resources_add(struct resources *sum, const struct resources *part, int sign)
{
    sum->cpus += sign * part->cpus;
    sum->gpus += sign * part->gpus;
    sum->memory += sign * part->memory;
    for (size_t i = 0; i < GPU_TYPES_MAX; i++)
        sum->typed[i] += sign * part->typed[i];
}

#endif
