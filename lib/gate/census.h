/* The jobs that are in the queue, for caps with `max.queued`.
 *
 * Running jobs are in the holdings already, so the census has only those that wait. An array is one
 * entry, which counts for as many tasks as it has left. A job with several partitions counts
 * against each cap that applies in any of them. */
#ifndef LIB_GATE_CENSUS_H
#define LIB_GATE_CENSUS_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* How many tasks of that job are in the queue at this moment; 0 if it has gone. */
typedef int64_t census_recount(uint32_t job_id);

/* Whether the policy needs a census. */
bool census_is_needed(const struct policy *policy);

/* The policy must outlive it. `recount` is for a caller who is not told of every job that goes, and
 * may be NULL. */
struct census *census_create(const struct policy *policy, census_recount *recount);
void census_destroy(struct census *census);

/* The numbers (guint) of the policy's caps that would count the job. */
GArray *census_caps_of(const struct context *context, const struct job *job);

/* Counts a job against those caps, in place of what it counted for before. A number that is not of
 * a cap with `max.queued` is ignored. */
void census_enter(struct census *census, uint32_t job_id, const GArray *caps, const char *user,
                  const char *account, int64_t tasks);

/* Changes how many tasks a job has in the queue; with none, it is forgotten. False if the census
 * does not know the job. */
bool census_update(struct census *census, uint32_t job_id, int64_t tasks);

/* Forgets each job that has been neither entered nor updated since the last call. */
void census_drop_unseen(struct census *census);

/* Whether the job counts against that holder of the cap already. */
bool census_counts(const struct census *census, uint32_t job_id, guint cap, const char *holder);

/* The holder's jobs and tasks under the policy's cap number `cap`, queued or running. */
int64_t census_total(const struct context *context, guint cap, const char *holder);

/* Whether `more` of them would take the holder over the cap. It recounts before it says so. */
bool census_is_full(const struct context *context, guint cap, const char *holder, int64_t more);

/* A sentence that says so, with the figures. */
char *census_describe_full(const struct context *context, guint cap, const char *holder,
                           int64_t more);

/* For an update of a queued job that the rules have accepted. Returns a refusal if it moves the job
 * under a cap that is full; else counts the job there at once, and returns NULL. Slurm may yet
 * reject the update, so the job counts where it was too, until it is next entered. The context must
 * have a census. */
struct verdict *census_admit_update(const struct context *context, uint32_t job_id, int64_t tasks,
                                    const struct job *before, const struct job *after);

/* The holder of a cap that applies to a job of this user and account. */
const char *census_holder(const struct cap *cap, const char *user, const char *account);

#endif
