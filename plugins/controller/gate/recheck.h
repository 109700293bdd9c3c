/* Slurm applies an update field by field, and tells no plugin when it stops at one that it rejects.
 * What was judged as a whole can so leave a job that breaks a rule. The gate therefore checks an
 * updated job again, as it now is. All of this needs the job write lock and the state. */
#ifndef PLUGINS_CONTROLLER_GATE_RECHECK_H
#define PLUGINS_CONTROLLER_GATE_RECHECK_H

#include "lib/policy/context.h"
#include "plugins/controller/slurm/slurm.h"

/* For a queued job whose owner's update is accepted. What `previous` broke stays forgiven. */
void recheck_order(const struct context *context, job_record_t *record, const struct job *previous);
void recheck_waive(job_record_t *record);
bool recheck_is_due(const job_record_t *record);

/* Why the job must wait; or NULL, and then no check is due any more. */
char *recheck_run(const struct context *context, job_record_t *record, struct job *job);

#endif
