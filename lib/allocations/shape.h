/* Whose a run is, what it holds and at what price. It never changes, and is shared by counting. */
#ifndef LIB_ALLOCATIONS_SHAPE_H
#define LIB_ALLOCATIONS_SHAPE_H

#include "lib/caps/holdings.h"

struct shape {
    int references;
    uint32_t job_id, array_job_id, array_task_id;
    time_t start;
    bool restart;
    struct job_facts facts; /* `user` and `groups` must outlive it */
    struct job_size size;
    GStrv nodes;
    struct hours price;
};

/* Copies `model` and its strings, and prices it. Takes `model->nodes`. */
struct shape *shape_create(const struct policy *policy, const struct shape *model);
void shape_unref(struct shape *shape);
struct claim shape_claim(const struct shape *shape);

#endif
