/* Which of two queued jobs goes first. It is the order of Slurm's own schedulers. */
#ifndef LIB_GATE_RANK_H
#define LIB_GATE_RANK_H

#include <stdint.h>
#include <time.h>

#include "lib/util/quantity.h"

struct rank {
    uint32_t tier; /* the highest PriorityTier of its partitions */
    uint32_t priority;
    time_t submitted;
    uint32_t id;   /* as its owner knows it: that of its array, or of its heterogeneous job */
    uint32_t task; /* its index in an array */
};

/* Negative if `a` goes first. */
static inline int rank_compare(const struct rank *a, const struct rank *b)
{
    if (a->tier != b->tier)
        return COMPARE(b->tier, a->tier);
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->submitted != b->submitted)
        return COMPARE(a->submitted, b->submitted);
    if (a->id != b->id)
        return COMPARE(a->id, b->id);
    return COMPARE(a->task, b->task);
}

#endif
