/* What one holder will have against one cap from now on, if each of its jobs runs to its time limit
 * and no other starts. It needs a policy that is ordered, and a context with a meter. */
#ifndef LIB_GATE_TIMELINE_H
#define LIB_GATE_TIMELINE_H

#include "lib/accounting/load.h"

/* A zeroed one is stale. */
struct timeline {
    GArray *steps;
    uint64_t version; /* of the holdings that it was made from */
    time_t made;      /* a run's limit can change with no change in the holdings */
};

/* Makes it again, if the holder's jobs have changed or a second has passed. */
void timeline_refresh(struct timeline *timeline, const struct context *context, guint cap,
                      const char *holder);
void timeline_clear(struct timeline *timeline);

/* From when `load` will fit within `max`: 0 if it does now, and UNLIMITED if nothing says when. */
time_t timeline_room_at(const struct timeline *timeline, const double *max,
                        const struct load *load);

/* What is still held at that time. At UNLIMITED, it is what the runs with no known end hold. */
struct load timeline_held_at(const struct timeline *timeline, time_t at);

#endif
