/* What nodes.c and placement.c share. */
#ifndef LIB_SIMULATE_PLACEMENT_H
#define LIB_SIMULATE_PLACEMENT_H

#include "lib/simulate/nodes.h"

/* A forecast goes through thousands of these, and most are of one node that it does not care about.
 * So they hold enough to pass such a one by. */
struct due_tenancy {
    time_t due;
    uint32_t first_node, count;
    const struct tenancy *tenancy;
};

/* Consecutive nodes of one weight, on each of which the job fits. */
struct stretch {
    size_t first;
    int64_t count, weight;
    int64_t room; /* the CPUs that the job could use there */
};

#endif
