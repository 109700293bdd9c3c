/* The plain cluster, made again when Slurm's nodes or partitions change.
 *
 * The cluster is replaced only if the new one differs, and a new generation then begins. The old
 * one is freed, so a pointer into it must not be used under a later generation. Both functions need
 * the state. */
#ifndef PLUGINS_CONTROLLER_SLURM_CLUSTER_CACHE_H
#define PLUGINS_CONTROLLER_SLURM_CLUSTER_CACHE_H

#include <time.h>

#include "lib/job/cluster.h"

/* It has no nodes until the first refresh. */
const struct cluster *cluster_cache_get(void);

/* Needs Slurm's node and partition locks too. `now_ns` is by the monotonic clock. */
void cluster_cache_refresh(time_t now, int64_t now_ns);

#endif
