/* Follows a machine's outages and reservations through time. */
#ifndef LIB_SIMULATE_CLOSURES_H
#define LIB_SIMULATE_CLOSURES_H

#include "lib/simulate/nodes.h"

struct closures {
    const struct machine *machine;
    guint begun;          /* how many of the machine's closures */
    GPtrArray *present;   /* of struct closure: those that have begun, and not ended */
    GPtrArray *announced; /* likewise, the reservations that have not ended, by their start */
    node_word *up;        /* the nodes that are not out */
    time_t next_change;   /* or NEVER */
};

struct closures *closures_create(const struct machine *machine);
void closures_destroy(struct closures *closures);

/* Call it no later than `next_change`. */
void closures_advance(struct closures *closures, time_t now);

/* Sets `nodes` to those that a job could have if it started then. Returns the first time after that
 * at which a reservation that is in its way ends, or NEVER. */
time_t closures_allow(const struct closures *closures, const struct shape *shape, time_t start,
                      node_word *nodes);

#endif
