/* What a pass of the sweep does with one pending job. All of this needs the job write lock and the
 * state.
 *
 * A job that must wait is parked at once. One that is to be freed, moved or ended is only listed in
 * the pass, by its id, and the sweep sees to it when it has visited every job. */
#ifndef PLUGINS_CONTROLLER_GATE_SWEEP_PENDING_H
#define PLUGINS_CONTROLLER_GATE_SWEEP_PENDING_H

#include "lib/gate/dirty.h"
#include "lib/gate/parked.h"
#include "lib/policy/context.h"
#include "plugins/controller/slurm/slurm.h"

struct sweep_pass {
    /* Fixed as it starts. */
    unsigned number;
    struct dirty dirty;
    bool gate;                  /* the gate is loaded */
    unsigned name_changes;      /* what names_changes gave */
    uint32_t newest_job_before; /* the highest job id that the last pass saw */
    uint32_t round;             /* each job has its turn once in so many passes */

    /* What it has found. */
    bool complete; /* it has been able to read every run */
    uint32_t newest_job, pending;
    GArray *fitting;  /* of struct fitting_job */
    GPtrArray *moves; /* of struct move */
    GArray *overdue;  /* of uint32_t: parked jobs that may have missed their deadline */
    struct parked *parked;
};

/* Decides on the job if it is `due` or new, if it has its turn, or if its user or account is dirty.
 */
void sweep_pending_decide(const struct context *context, job_record_t *record, bool due,
                          struct sweep_pass *pass);

/* Counts a parked job, and lists it if it can no longer meet its deadline. */
void sweep_pending_record_parked(const struct context *context, const job_record_t *record,
                                 struct sweep_pass *pass);

#endif
