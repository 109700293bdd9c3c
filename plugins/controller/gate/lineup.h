/* What the controller keeps of the pending jobs: their order under ordered limits, and their census
 * for `max.queued`. A context has both. All of this needs the state.
 *
 * Both belong to one policy. So they start empty with each, and are complete only after a whole
 * pass of the sweep. Until then no job starts out of order, and none is accepted uncounted. */
#ifndef PLUGINS_CONTROLLER_GATE_LINEUP_H
#define PLUGINS_CONTROLLER_GATE_LINEUP_H

#include "lib/gate/dirty.h"
#include "lib/gate/queued.h"
#include "plugins/controller/slurm/slurm.h"

/* Starts afresh. Call it whenever the meter gets new holdings; `policy` is NULL if it has gone. */
void lineup_follow(const struct policy *policy);

void lineup_fill_context(struct context *context);
bool lineup_is_complete(void);

/* Around each pass of the sweep that decides on jobs. The first adds to the pass's marks. */
void lineup_begin_pass(struct dirty *dirty);
void lineup_end_pass(void);

/* These need the job write lock too. */

/* Follows a job's state, rank and number of tasks. False if it is pending and the census lacks it.
 */
bool lineup_see(const struct context *context, const job_record_t *record);

/* Follows its rank alone. */
void lineup_rerank(const struct context *context, const job_record_t *record);

/* Enters a pending job in the census. */
void lineup_count(const struct context *context, const job_record_t *record, const struct job *job);

/* Puts a pending job in line, or takes it out. This leaves `queued` with any of its choices. See
 * choices_are_listed. */
void lineup_consider(const struct context *context, job_record_t *record,
                     struct queued_job *queued);

/* The job is beginning, and has been split from its array. */
void lineup_note_begun(const struct context *context, const job_record_t *record);

#endif
