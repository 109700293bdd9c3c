/* What a cluster's queue needs of the shared allocations, for the controller's answer to sync. */
#ifndef LIB_GATE_NEEDS_H
#define LIB_GATE_NEEDS_H

#include "lib/gate/queued.h"

struct needs *needs_create(void);

struct needy_job {
    uint32_t id, priority;
    int64_t tasks;  /* that could start */
    bool for_hours; /* it waits for those; if not, for nodes or a cap */
};

/* Whether a job with that lack of room waits for hours. */
bool obstacle_is_of_shared_hours(const struct obstacle *obstacle);

/* Adds a job that nothing bars, as queued_job_lacks_room has left it. */
void needs_add(struct needs *needs, const struct context *context, const struct queued_job *queued,
               struct needy_job job);

/* Destroys `needs`, and returns them (struct ledger_need), the most urgent job first. */
GArray *needs_finish(struct needs *needs);

#endif
