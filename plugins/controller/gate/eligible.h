/* Whether a pending job could start but for room, and how it ranks. All of this needs a job lock.
 */
#ifndef PLUGINS_CONTROLLER_GATE_ELIGIBLE_H
#define PLUGINS_CONTROLLER_GATE_ELIGIBLE_H

#include <glib.h>

#include "lib/gate/rank.h"
#include "plugins/controller/slurm/slurm.h"

/* The job's reason. Slurm does not look at a parked job, and is late to look at one that has been
 * updated, so a hold, a dependency, a later begin, its array's limit or a partition that is down
 * comes first here. */
uint32_t eligible_real_reason(const job_record_t *record, time_t now);

/* Whether the reason is the gate's, or says only that the job's turn has not come. */
bool eligible_reason_is_turn(uint32_t reason);

/* Whether room under a cap or an allocation would be of use to it now. */
bool eligible_for_room(const job_record_t *record, time_t now);

/* The names (const char *) of those of its partitions in which it cannot start as things stand,
 * however long it waits. That is all of them if another of its components has none left. It needs
 * the node and partition locks too, and the state. */
GPtrArray *eligible_closed_partitions(const job_record_t *record);

/* The first component of its heterogeneous job, or else the job itself. */
const job_record_t *record_leader(const job_record_t *record);

struct rank record_rank(const job_record_t *record);

/* How many jobs or tasks the record has in the queue; 0 if it is NULL, or not pending. */
int64_t record_queued_tasks(const job_record_t *record);

#endif
