/* The plan of one backfill pass: which nodes are not yet promised to a job, slice by slice of time.
 * As in Slurm, a job that needs a part of a node is promised all of it. */
#ifndef LIB_SIMULATE_PLAN_H
#define LIB_SIMULATE_PLAN_H

#include "lib/simulate/nodes.h"

struct plan {
    const struct machine *machine;
    time_t end;            /* of the window, and so of the last slice */
    GArray *starts;        /* of time_t, for each slice */
    GArray *unpromised;    /* a set of nodes for each slice */
    time_t *promised_from; /* for each node; NEVER if it is not promised */
    int64_t records;       /* that Slurm would have used for its slices */
    int64_t steps;         /* a measure of the work done so far */
};

struct plan *plan_create(const struct machine *machine);
void plan_destroy(struct plan *plan);

/* Forgets all promises. */
void plan_start(struct plan *plan, time_t now);

/* Leaves in `nodes` those that are not promised between the two times. Returns the next time at
 * which a later start could have other nodes, or NEVER. */
time_t plan_narrow(struct plan *plan, time_t from, time_t to, node_word *nodes);

/* Whether it has reached bf_node_space_size. */
bool plan_is_full(const struct plan *plan);

/* Promises the nodes between the two times, which are rounded down to bf_resolution. False, with
 * nothing promised, if one of them is promised already. */
bool plan_promise(struct plan *plan, time_t from, time_t to, const node_word *nodes);

#endif
