/* The points that on_priority hooks give a job, and the jobs that wait to be scored because their
 * request had no time left. All of this needs the job write lock and the state. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_POINTS_H
#define PLUGINS_CONTROLLER_PRIORITY_POINTS_H

#include "lib/job/identity.h"
#include "lib/policy/context.h"
#include "plugins/controller/slurm/slurm.h"

bool points_have_hooks(const struct context *context);

/* What the hooks last gave the job. */
int64_t points_of(const struct context *context, const job_record_t *record);

/* What they said of those points, a line for each hook; or NULL. */
const char *points_remarks(const job_record_t *record);

/* Runs the hooks, and keeps their points with the job. If they run out of time and this is not the
 * `last_try`, nothing is kept and the result is false. */
bool points_work_out(const struct context *context, job_record_t *record, const struct job *job,
                     const struct identity *owner, bool last_try);

/* Whether the job has been postponed, or got its points when its owner had another identity. */
bool points_are_due(const struct context *context, const job_record_t *record,
                    const struct identity *owner);

/* Marks the job as due, in a way that outlasts a restart. */
void points_postpone(job_record_t *record);

#endif
