/* A queued job's true time limit, and cutting it to what its account can pay for.
 *
 * While backfill tries to start a job that has --time-min, or whose QOS has NoReserve, it lowers
 * the job's limit, and once the job has started it raises the limit again. No plugin is told of
 * either. So the true limit is noted whenever it can be seen, and what the gate let the job start
 * with is set again by the next sweep. All of this needs the job write lock. */
#ifndef PLUGINS_CONTROLLER_SLURM_TIME_LIMIT_H
#define PLUGINS_CONTROLLER_SLURM_TIME_LIMIT_H

#include "lib/job/job.h"
#include "plugins/controller/slurm/slurm.h"

/* Call these where backfill cannot be trying the job: as it is made, before Slurm applies an
 * update to it, and at any other time. */
void time_limit_note_new(job_record_t *record);
void time_limit_note_update(job_record_t *record, const job_desc_msg_t *request, bool by_operator);
void time_limit_note(job_record_t *record);

/* Gives `job`, which was read from a queued job's record, its true limit. A limit that an update
 * has raised is what its owner wants, so that job is left with no --time-min to be cut to. */
void time_limit_read(const job_record_t *record, struct job *job);

/* The job is beginning, and may run for `minutes`. True if the sweep must see to that. */
bool time_limit_grant(job_record_t *record, int64_t minutes);

/* Holds a job that has begun to the minutes that it was granted. */
void time_limit_enforce(job_record_t *record);

#endif
