/* The QOSs and reservations among which Slurm's schedulers choose for a queued job. Each list holds
 * at least one name (char *), which is NULL for the default QOS, or for no reservation. */
#ifndef PLUGINS_CONTROLLER_CHOICES_H
#define PLUGINS_CONTROLLER_CHOICES_H

#include "lib/job/job.h"
#include "plugins/controller/slurm.h"

GPtrArray *choices_of_qos(const job_record_t *record, const struct job *job);

/* Those that the job names; or else none, and each magnetic one that is open to it now. */
GPtrArray *choices_of_reservation(job_record_t *record, time_t now);

#endif
