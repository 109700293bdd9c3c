/* Moves a queued job to other partitions, through Slurm's own update. */
#ifndef PLUGINS_CONTROLLER_GATE_MOVE_H
#define PLUGINS_CONTROLLER_GATE_MOVE_H

#include "lib/gate/demote.h"
#include "plugins/controller/slurm/slurm.h"

/* Where a demoted job came from; NULL also if someone has moved it since. Needs the job write lock.
 */
const char *move_home_of(job_record_t *record);

/* Needs the locks for an update, and must not have the state. */
void move_make(const struct move *move);

#endif
