/* The time limit that Slurm gives a new job which states none. */
#ifndef PLUGINS_CONTROLLER_SLURM_DEFAULT_TIME_H
#define PLUGINS_CONTROLLER_SLURM_DEFAULT_TIME_H

#include "lib/job/job.h"

/* A time_limit_finder. Needs the partition read lock, and takes Slurm's association lock. */
int64_t default_time_find(const struct job *job, const struct cluster *cluster);

#endif
