/* What the priority formula needs of each queued job, and changes only with the job or the policy.
 * Reading a job takes longer than all the rest of its refresh. All of this needs the state. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_PROFILES_H
#define PLUGINS_CONTROLLER_PRIORITY_PROFILES_H

#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"

/* Shared by the jobs of one user and account that draw on the same allocations, so that a refresh
 * looks up their standing once. */
struct payer {
    unsigned references, generation;
    const struct identity *owner;
    char *account;
    double shares;

    unsigned refresh; /* the caller's: the one in which the next two were looked up */
    struct usage usage;
    double allocation_left;

    guint allocation_count;
    guint16 allocations[]; /* by their place in the policy */
};

struct profile {
    struct payer *payer;
    double size;
    int64_t time;
    int64_t extra; /* the caller's: points from Lua hooks */
    bool due;      /* the caller's: it has yet to be scored */
    unsigned seen; /* the caller's, for profiles_prune */
};

/* NULL if the job has none, or one from another policy, cluster or identity of its owner. */
struct profile *profile_find(uint32_t job_id);

/* Makes the job's profile, in place of any that it had. */
struct profile *profile_make(const struct context *context, const struct job *job,
                             const struct identity *owner);

/* Drops those whose `seen` is below `seen`, if there are more than `kept`. Takes the state itself,
 * a little at a time. */
void profiles_prune(unsigned seen, size_t kept);

#endif
