/* What the gate does to Slurm's record of a pending job. All of this needs the job write lock.
 *
 * A job that must wait is parked: it gets the reason BurstBufferOperation with our text, and
 * Slurm's schedulers pass it by. Only the sweep frees it again. So no job may be left parked when
 * the sweep stops, since the plugins may not be there at the next start. */
#ifndef PLUGINS_CONTROLLER_GATE_PARKING_H
#define PLUGINS_CONTROLLER_GATE_PARKING_H

#include "lib/gate/obstacle.h"
#include "plugins/controller/slurm/slurm.h"

bool is_parked(const job_record_t *record);
void park(job_record_t *record, const struct obstacle *obstacle, const struct policy *policy);
void unpark(job_record_t *record);

/* Holds the job to `nodes` for the start that Slurm is about to try, and lets go again. */
void pin_node_count(job_record_t *record, int64_t nodes);
void unpin_node_count(job_record_t *record);

/* Slurm holds a job that is turned back as it begins. The sweep then parks it instead. */
void turn_back(job_record_t *record, time_t now);
void lift_turn_back_hold(job_record_t *record);

#endif
