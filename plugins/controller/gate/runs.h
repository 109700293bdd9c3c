/* Tells the meter what Slurm's records say of each run. The gate's hooks report a begin and an end
 * as they happen; the sweep reports everything, and so makes up for what a hook never said. All of
 * this needs the job write lock and the state, with a meter. */
#ifndef PLUGINS_CONTROLLER_GATE_RUNS_H
#define PLUGINS_CONTROLLER_GATE_RUNS_H

#include "lib/accounting/meter.h"
#include "plugins/controller/slurm/slurm.h"

/* The meter's run for the job's present or last start; NULL if it has none, or there is no meter.
 */
struct run *runs_find(const struct context *context, const job_record_t *record);

/* The job begins, for at most `minutes`. Takes `spec`. */
void runs_begin(const struct context *context, job_record_t *record, struct run_spec *spec,
                int64_t minutes);

/* For any job, in any state. `ending` says that the run is over, though the record may not show it
 * yet. False if the job has a run that cannot be read until its owner's name is known. */
bool runs_observe(const struct context *context, job_record_t *record, bool ending);

#endif
