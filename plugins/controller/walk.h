/* Long work under Slurm's locks, in slices: the locks are let go between them, so that the
 * controller goes on answering. Only for our own threads. */
#ifndef PLUGINS_CONTROLLER_WALK_H
#define PLUGINS_CONTROLLER_WALK_H

#include "plugins/controller/state.h"

#define PAUSE_MS 1 /* without one, the lock is ours again before a waiting thread has woken */

/* It must not add or remove a job. */
typedef void job_visitor(const struct setting *setting, job_record_t *record, void *context);

/* Visits each job, with the job write lock and the state held. A job added meanwhile is visited
 * too. Returns the microseconds for which it held the locks. */
int64_t walk_jobs(enum task task, job_visitor *visit, void *context);

/* Calls `step` for each index, with the locks that updating a job needs, and without the state. */
int64_t walk_steps(guint count, void (*step)(guint index, void *context), void *context);

/* Calls `step`, with the locks of walk_jobs, until it returns false or they have been held for
 * `most` microseconds in all. Returns for how long they were. */
int64_t walk_while(enum task task, bool (*step)(const struct setting *setting, void *context),
                   void *context, int64_t most);

/* The locks of walk_jobs, for a moment. */
void walk_lock(enum task task, struct setting *setting);
void walk_unlock(void);

#endif
