/* Which running jobs are in a waiting job's way, and until when at the latest. The obstacle is
 * always a lack of room, and the context has a meter. */
#ifndef LIB_GATE_IN_THE_WAY_H
#define LIB_GATE_IN_THE_WAY_H

#include "lib/accounting/meter.h"
#include "lib/gate/queued.h"

/* UNLIMITED if nothing says when it will end. */
time_t run_latest_end(const struct run *run);

/* What a run takes of the resource, or has yet to spend of the unit, that the job lacks. */
double obstacle_share_of(const struct context *context, const struct obstacle *obstacle,
                         const struct run *run);

/* The runs (struct run) that have such a share, the first to end first. There are none if their
 * ending would not help. */
GPtrArray *obstacle_runs(const struct context *context, const struct obstacle *obstacle);

/* By when the job will have room, as things stand; UNLIMITED if that cannot be told. */
time_t obstacle_passes_by(const struct context *context, const struct queued_job *queued,
                          const struct obstacle *obstacle);

#endif
