/* When a job that waits for hours will have them, and whether another job could delay that.
 *
 * Hours come when a period starts, and when a running job ends early and gives back what it has
 * committed. Nobody knows how much that will be. So a job *may* be payable at some time if it would
 * be with nothing committed, and it *will* be if it is with all that is committed now. Another job
 * could delay it if it draws on a figure that then lacks enough for both. That goes for every time
 * at which the job may be payable, up to the first at which it will be. So hours that cannot help
 * it, such as the rest of a month that is too little in any case, are free for others. */
#ifndef LIB_GATE_KEPT_HOURS_H
#define LIB_GATE_KEPT_HOURS_H

#include "lib/gate/gate.h"

/* What a queued job will spend of one allocation. It borrows nothing from the job. */
struct outlay {
    const struct allocation *allocation;
    size_t count;
    struct spending *jobs;
    struct job_facts *owners; /* the facts of each; only `user` and `account` are set */
};

/* NULL if the allocation applies to none of the claims. */
struct outlay *outlay_create(const struct policy *policy, const struct allocation *allocation,
                             const struct claim *claims, size_t count);

/* Takes a struct outlay, so that it can free the items of a list. */
void outlay_destroy(void *data);

/* Now, or else the start of the first period in which it will be payable; or UNLIMITED. */
time_t outlay_payable_from(const struct context *context, const struct outlay *outlay);

/* Whether it may be payable now, or in one of the next periods. */
bool outlay_may_be_payable(const struct context *context, const struct outlay *outlay);

/* Whether `others`, by starting now, could delay an outlay that cannot start before `from` in any
 * case. If so, `lack` says which figure would be short. It borrows from the outlay. */
bool outlay_is_delayed(const struct context *context, const struct outlay *outlay, time_t from,
                       const struct spending *others, size_t count, struct shortfall *lack);

#endif
