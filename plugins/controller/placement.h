/* What Slurm has given a job: its nodes, cores and GPUs. */
#ifndef PLUGINS_CONTROLLER_PLACEMENT_H
#define PLUGINS_CONTROLLER_PLACEMENT_H

#include "lib/allocations/meter.h"
#include "plugins/controller/names.h"
#include "plugins/controller/slurm.h"

/* For a job that is starting, running, or has run. NULL if its partition is gone. */
struct shape *placement_read(const struct setting *setting, job_record_t *record,
                             const struct identity *owner);

/* Changes when placement_read would give something else, under one policy. */
uint64_t placement_fingerprint(const job_record_t *record);

#endif
