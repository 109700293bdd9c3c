/* The QOSs and reservations among which Slurm's schedulers choose for a queued job. Each list holds
 * at least one name (char *), which is NULL for the default QOS, or for no reservation. */
#ifndef PLUGINS_CONTROLLER_SLURM_CHOICES_H
#define PLUGINS_CONTROLLER_SLURM_CHOICES_H

#include "lib/job/job.h"
#include "plugins/controller/slurm/slurm.h"

/* Whether the job names several QOSs or reservations. The gate's hooks must not ask for the choices
 * of such a job: Slurm may be holding the lock of its list, and aborts if that is taken again. */
bool choices_are_listed(const job_record_t *record);

GPtrArray *choices_of_qos(const job_record_t *record, const struct job *job);

/* Those that the job names; or else none, and each magnetic one that is open to it now and has
 * nodes for it. */
GPtrArray *choices_of_reservation(job_record_t *record, const struct job *job, time_t now);

#endif
