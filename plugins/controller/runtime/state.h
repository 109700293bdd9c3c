/* "The state" is all that the three controller plugins share. Each subsystem keeps its own part,
 * and this one mutex guards them all, so that a decision sees the policy, the cluster and the meter
 * as they were at one moment.
 *
 * Slurm's locks are always taken before the state. While a thread holds the state, it takes none of
 * slurmctld's locks, and waits for no disk, network or directory. lock_check.h checks both. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_STATE_H
#define PLUGINS_CONTROLLER_RUNTIME_STATE_H

#include "lib/policy/context.h"
#include "plugins/controller/runtime/lock_check.h"

/* On whose behalf the state is held. The time is added up for the metrics. */
enum task {
    TASK_SUBMIT,
    TASK_GATE,
    TASK_RUN,
    TASK_PRIORITY,
    TASK_SWEEP,
    TASK_REFRESH,
    TASK_QUERY,
    TASK_UPKEEP,
    TASKS,
};

struct timing {
    int64_t calls, total_ns, longest_ns;
};

/* Takes the mutex. `context` may be NULL, and otherwise holds until state_unlock. */
void state_lock(enum task task, struct context *context);

/* The same, having brought the cluster up to date. Needs Slurm's node and partition locks. */
void state_lock_fresh(enum task task, struct context *context);

/* The same, for a submission or an update: the policy is NULL if no good one was ever loaded. */
void state_lock_for_request(struct context *context);

void state_unlock(void);

/* Needs the state, unless only the calling thread ever does that task. */
struct timing state_timing(enum task task);

#endif
