/* What Slurm has given a job: its nodes, cores and GPUs. */
#ifndef PLUGINS_CONTROLLER_GATE_RESOURCES_H
#define PLUGINS_CONTROLLER_GATE_RESOURCES_H

#include "lib/accounting/meter.h"
#include "lib/job/identity.h"
#include "plugins/controller/slurm/slurm.h"

/* For a job that is starting, running, or has run. NULL if its partition is gone. */
struct run_spec *resources_read(const struct context *context, job_record_t *record,
                                const struct identity *owner);

/* Changes when resources_read would give something else, under one policy. */
uint64_t resources_fingerprint(const job_record_t *record);

#endif
