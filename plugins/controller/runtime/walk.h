/* Long work under Slurm's locks, in slices: the locks are let go between them, so that the
 * controller goes on answering. Only for our own threads. */
#ifndef PLUGINS_CONTROLLER_RUNTIME_WALK_H
#define PLUGINS_CONTROLLER_RUNTIME_WALK_H

#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/slurm.h"

#define PAUSE_MS 1 /* without one, the lock is ours again before a waiting thread has woken */

/* It must not add or remove a job. */
typedef void job_visitor(const struct context *context, job_record_t *record, void *user_data);

/* Asks the processor for memory that the visitor will need for this job a moment later. A walk may
 * have none. */
typedef void job_prefetcher(const job_record_t *record);

/* Visits each job, with the job write lock and the state held. A job added meanwhile is visited
 * too. Returns the microseconds for which it held the locks. */
int64_t walk_jobs(enum task task, job_prefetcher *prefetch, job_visitor *visit, void *user_data);

/* Calls `step` for each index, with the locks that updating a job needs, and without the state. */
int64_t walk_steps(guint count, void (*step)(guint index, void *user_data), void *user_data);

/* Calls `step`, with the locks of walk_jobs, until it returns false or they have been held for
 * `most` microseconds in all. Returns for how long they were. */
int64_t walk_while(enum task task, bool (*step)(const struct context *context, void *user_data),
                   void *user_data, int64_t most);

/* The locks of walk_jobs, for a moment. */
void walk_lock(enum task task, struct context *context);
void walk_unlock(void);

#endif
