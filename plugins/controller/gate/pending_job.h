/* From Slurm's record of a pending job to what the gate decides on. All of this needs the job write
 * lock and the state. */
#ifndef PLUGINS_CONTROLLER_GATE_PENDING_JOB_H
#define PLUGINS_CONTROLLER_GATE_PENDING_JOB_H

#include "lib/gate/queued.h"
#include "lib/job/identity.h"
#include "plugins/controller/slurm/slurm.h"

/* The job, with an account to charge whatever the policy says, and its true time limit. */
struct job *pending_plain_job(const struct context *context, const job_record_t *record,
                              const struct identity *owner);

/* Whether another component of its heterogeneous job has started. */
bool pending_is_under_way(const job_record_t *record);

/* The partition that Slurm is trying, or has picked; NULL if there is none. */
const struct partition *record_partition(const struct context *context, const job_record_t *record);

/* Reads the job, and the other components that start with it. */
void pending_job_read(const struct context *context, job_record_t *record,
                      const struct identity *owner, struct queued_job *queued);

/* Clears `queued`. If the job has passed the check after an update, none is due any more. */
void pending_job_finish(job_record_t *record, struct queued_job *queued);

/* As queued_job_lacks_room, with the choices that Slurm has for the job. See choices_are_listed. */
bool pending_job_lacks_room(const struct context *context, job_record_t *record,
                            struct queued_job *queued, struct obstacle *obstacle);

#endif
