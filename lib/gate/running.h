/* The decisions on a job that holds its nodes: as it begins, and when it gives some of them up.
 * Both need a context with a meter. */
#ifndef LIB_GATE_RUNNING_H
#define LIB_GATE_RUNNING_H

#include "lib/accounting/meter.h"
#include "lib/gate/gate.h"

struct start_decision {
    bool blocked; /* it must go back to the queue */
    bool audited; /* it starts, but an audited cap or allocation would have blocked it */
    struct obstacle obstacle; /* in either case */
    int64_t minutes;          /* for which it may run: its limit, unless that has to be cut */
};

/* Only once Slurm has picked its nodes is a job's size exact, and it may be more than was foreseen.
 * `claim` is of what it has been given. */
struct start_decision gate_decide_start(const struct context *context, const struct claim *claim);

/* A run that is cut to `nodes` may come under a cap or an allocation for smaller jobs. Returns a
 * refusal if there is no room for it there; else takes that room, and returns NULL. */
struct verdict *gate_decide_resize(const struct context *context, struct run *run, int64_t nodes);

#endif
