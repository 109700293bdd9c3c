/* The priority inputs of Slurm's queued jobs. All but rating_prune need the job lock and the state.
 */
#ifndef PLUGINS_CONTROLLER_PRIORITY_RATING_H
#define PLUGINS_CONTROLLER_PRIORITY_RATING_H

#include "lib/priority/inputs.h"
#include "plugins/controller/slurm/slurm.h"

/* NULL if the job has none that are still good. */
struct priority_inputs *rating_find_inputs(const struct context *context,
                                           const job_record_t *record);

/* A job_prefetcher, for a refresh. */
void rating_prefetch(const job_record_t *record);

/* Reads the job afresh. */
struct priority_inputs *rating_read_inputs(const struct context *context,
                                           const job_record_t *record, const struct job *job,
                                           const struct identity *owner);

/* Finds them, or else reads them. NULL if the owner's name is not known yet. */
struct priority_inputs *rating_inputs(const struct context *context, const job_record_t *record);

/* Slurm's site factor for so many points. */
uint32_t rating_site_factor(const struct context *context, int64_t points);

/* Forgets the jobs that the pass did not see. Takes the state itself, a little at a time. */
void rating_prune(const struct priority_pass *pass);

#endif
