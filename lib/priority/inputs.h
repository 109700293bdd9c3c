/* What the priority formula needs of each queued job, and a job's points from that.
 *
 * Estimating a job takes longer than all the rest of its refresh. So what changes only with the
 * job, the policy, the cluster or the owner's identity is kept in a cache. An entry from another
 * generation of the context, or of an identity that has been replaced, is never given out. When the
 * job itself changes, the caller must add it again. What changes with time and usage is looked up
 * in each pass, once for all the jobs that share it. */
#ifndef LIB_PRIORITY_INPUTS_H
#define LIB_PRIORITY_INPUTS_H

#include "lib/job/identity.h"
#include "lib/priority/formula.h"

/* Shared by the jobs of one user and account that draw on the same allocations. */
struct priority_owner {
    unsigned references, generation;
    const struct identity *identity;
    char *account;
    double shares;

    unsigned pass; /* the one in which the next two were looked up */
    struct usage usage;
    struct standing standing;

    guint allocation_count;
    guint16 allocations[]; /* by their place in the policy */
};

struct priority_inputs {
    struct priority_owner *owner;
    double size;
    int64_t time;
    unsigned pass; /* the last that saw the job */
    int64_t extra; /* the caller's: points from Lua hooks */
    bool due;      /* the caller's: the hooks have yet to run */
};

/* Growing or pruning one table of a long queue would take too long at once, so there are several.
 */
#define PRIORITY_CACHE_PARTS 32

/* A zeroed one is empty. */
struct priority_cache {
    GHashTable *parts[PRIORITY_CACHE_PARTS]; /* job id -> struct priority_inputs */
    GHashTable *owners;                      /* a set of struct priority_owner */
    size_t count;
    unsigned last_pruned; /* a new entry counts as seen by the next pass */
};

/* NULL if the job has no entry that is still good. */
struct priority_inputs *priority_cache_find(struct priority_cache *cache,
                                            const struct context *context, uint32_t job_id);

/* Has the processor fetch the job's entry, which is about to be wanted. */
void priority_cache_prefetch(struct priority_cache *cache, uint32_t job_id);

/* Makes the job's entry, in place of any that it had. The job has an account. */
struct priority_inputs *priority_cache_add(struct priority_cache *cache,
                                           const struct context *context, const struct job *job,
                                           const struct identity *identity);

/* One refresh of all queued jobs. Give it a `number` above the last one's, and zero the rest. */
struct priority_pass {
    unsigned number;
    size_t jobs; /* how many it has seen */

    /* The context may change in the middle of a pass. `half` holds for these two. */
    time_t now;
    unsigned generation;
    double half;
};

/* Keeps the job's entry from being pruned after the pass. */
void priority_pass_see(struct priority_pass *pass, struct priority_inputs *inputs);

/* The points of a job that has been eligible since that time, which is 0 if it is not yet. */
int64_t priority_pass_points(const struct context *context, struct priority_pass *pass,
                             const struct priority_inputs *inputs, time_t eligible_since);

/* Drops from one part the entries that the pass did not see. False if no part has any left. */
bool priority_cache_prune(struct priority_cache *cache, const struct priority_pass *pass, int part);
void priority_cache_clear(struct priority_cache *cache);

/* A job's points, and all that went into them. */
struct rating {
    struct candidate candidate;
    struct score score;
    double half;
    struct period period;
};

/* For one job, outside a pass. */
struct rating priority_rate(const struct context *context, const struct priority_inputs *inputs,
                            time_t eligible_since);

/* The period over which usage counts at present. */
struct period priority_period(const struct context *context);

#endif
