/* From Slurm's job record to the plain job. */
#ifndef PLUGINS_CONTROLLER_SLURM_RECORD_H
#define PLUGINS_CONTROLLER_SLURM_RECORD_H

#include "lib/job/identity.h"
#include "lib/policy/context.h"
#include "plugins/controller/slurm/slurm.h"

/* The request that `record` now stands for, with its account resolved and in lower case. It comes
 * from what was asked, never from what Slurm left there when it tried to place the job. Needs the
 * job read lock. */
struct job *job_from_record(const struct context *context, const job_record_t *record,
                            const struct identity *owner);

/* Where slurmdbd is there but decides nothing, Slurm swaps an account that it does not know for the
 * user's default. The job then carries the one that was judged in NOTE_ACCOUNT. */
bool account_needs_note(const struct context *context);

/* What follows is also used by submit/read.c, for a request. */

/* Slurm's figures, which are UNSET where they are 0 or one of its marks. */
int64_t figure_from_16(uint32_t figure);
int64_t figure_from_32(uint32_t figure);
int64_t minutes_from_slurm(uint32_t minutes);

void job_take_memory(struct job *job, uint64_t memory);
/* Call once the job's tasks and nodes are known. */
void job_take_min_cpus(struct job *job, uint32_t cpus);
/* NULL if `nodes` is NULL or empty. */
GStrv node_names(bitstr_t *nodes);

#endif
