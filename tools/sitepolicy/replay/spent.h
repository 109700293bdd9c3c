/* What past runs would have cost under a policy, and when each account would have run out. */
#ifndef TOOLS_SITEPOLICY_REPLAY_SPENT_H
#define TOOLS_SITEPOLICY_REPLAY_SPENT_H

#include "lib/policy/context.h"
#include "tools/formats/sacct_run.h"

/* Borrows the policy. */
struct spent *spent_create(const struct policy *policy);
void spent_destroy(struct spent *spent);

/* Charges `seconds` of a run, spread evenly over `time`. With `new_job`, the job also counts as
 * started then, even if it ran for no time at all. */
void spent_add(struct spent *spent, const struct sacct_run *run, struct period time,
               int64_t seconds, bool new_job);

/* Answers with what has been added so far. Nobody holds anything. */
const struct usage_source *spent_standing(const struct spent *spent);

struct exhaustion {
    const char *allocation, *account;
    struct period period;
    enum unit unit; /* the first to run out */
    time_t at;
    double granted, used; /* in the whole period */
};

/* Each (struct exhaustion) account and period in which more was used than granted, the earliest
 * first. Borrows from `spent`. */
GArray *spent_exhaustions(const struct spent *spent);

#endif
