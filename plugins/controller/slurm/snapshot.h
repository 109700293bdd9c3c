/* From Slurm's node and partition records to the plain cluster. */
#ifndef PLUGINS_CONTROLLER_SLURM_SNAPSHOT_H
#define PLUGINS_CONTROLLER_SLURM_SNAPSHOT_H

#include "lib/job/cluster.h"
#include "plugins/controller/slurm/slurm.h"

/* The minutes for which jobs may run past their limits in the partition, which may be NULL. */
uint16_t over_time_limit(const part_record_t *partition);

/* `digest` is the same for snapshots that are alike. Needs the node and partition read locks. */
struct cluster *snapshot_take(uint64_t *digest);

#endif
