/* Keeps `max.queued` exact when jobs are submitted side by side. All of this needs the state.
 *
 * Slurm lets job_submit judge a request under a read lock, and makes the job later, under the write
 * lock. Other requests may be judged in between. So job_submit leaves a note of the caps that count
 * the job, and the gate looks at them again, and counts it, as Slurm makes it. */
#ifndef PLUGINS_CONTROLLER_GATE_ADMISSION_H
#define PLUGINS_CONTROLLER_GATE_ADMISSION_H

#include "lib/policy/context.h"
#include "plugins/controller/slurm/slurm.h"

/* Leaves that note. False if the queue has yet to be counted for a cap that is enforced. */
bool admission_note(const struct context *context, job_desc_msg_t *request, const struct job *job);

/* Counts the new job and returns NULL, or else returns the message with which to refuse it. */
char *admission_count(const struct context *context, job_record_t *record, const char *user);

#endif
