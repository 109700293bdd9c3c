/* What a job that lacks room can expect, and what would let it start sooner. These go through the
 * running jobs, so they are for answering people, and not for the gate. The context has a meter. */
#ifndef LIB_GATE_OUTLOOK_H
#define LIB_GATE_OUTLOOK_H

#include "lib/gate/queued.h"

struct hindrance {
    struct obstacle obstacle;
    time_t passes_by; /* as things stand; UNLIMITED if that cannot be told */
};

/* Each cap and allocation (struct hindrance) in which the job lacks room, as it is placed. The
 * first is the one that will hold it up the longest. */
GArray *outlook_hindrances(const struct context *context, const struct queued_job *queued);

/* The longest time limit, in minutes, with which the job would have room if it were given that
 * within a minute; 0 if there is none. This leaves `queued` placed as it was. */
int64_t outlook_time_that_fits(const struct context *context, struct queued_job *queued);

/* What a job that takes whole nodes would count for in the obstacle's resource if it did not;
 * negative if that is not why it counts for so much. */
double outlook_unless_exclusive(const struct context *context, const struct queued_job *queued,
                                const struct obstacle *obstacle);

#endif
