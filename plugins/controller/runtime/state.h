/* The state that the three controller plugins share, and the one mutex that guards it.
 *
 * Lock order: Slurm's locks, then the state's. Never take one of slurmctld's, or touch the disk,
 * while holding the state. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_STATE_H
#define PLUGINS_CONTROLLER_RUNTIME_STATE_H

#include "lib/accounting/meter.h"
#include "lib/policy/verdict.h"
#include "lib/rules/site.h"
#include "plugins/controller/slurm/slurm.h"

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

/* Whose waiting jobs deserve another look. */
struct stir {
    bool everyone;
    GHashTable *users, *accounts; /* sets of names */
};

struct state {
    struct site *site;    /* an empty one, if no good one was ever loaded */
    char *policy_fault;   /* why the file on disk is not in force, or NULL */
    time_t policy_loaded; /* 0 if none ever was */
    struct cluster *cluster;
    unsigned generation; /* changes with the policy and the cluster */

    struct meter *meter; /* NULL unless the gate or priority is loaded, and this is the primary */
    unsigned sweep;      /* the number of the present one */
    bool recovered;      /* the meter knows every job that Slurm had at the start */
    bool closing;        /* slurmctld is stopping: nothing more is parked */
    char *ledger_fault;  /* or NULL */
    time_t ledger_written;

    struct stir stir;
    GHashTable *parked; /* a cap's or allocation's name -> its waiting jobs, at the last sweep */
    struct timing timings[TASKS];
};

extern struct state state;

/* Takes the mutex. `context` (may be NULL) holds until state_leave. */
void state_lock(enum task task, struct context *context);

/* The same, having brought the cluster up to date. Needs Slurm's node and partition locks. */
void state_lock_fresh(enum task task, struct context *context);

/* The same, for a submission: the policy is NULL if no good one was ever loaded. */
void state_enter(struct context *context);

void state_leave(void);

/* Marks the waiting jobs of a user and of an account (may be NULL) for the next sweep. */
void state_stir(const char *user, const char *account);

/* Counts the verdict for the metrics, and logs it. `job` is the job as it was left, and `asked`,
 * which only the decision log needs, as it came. A refused update is kept for `sitepolicy why`.
 * Call with the state held. */
void state_report(const struct context *context, const struct job *asked, const struct job *job,
                  const struct verdict *verdict);

#endif
