/* What past runs would have cost under a policy, and when each account would have run out. */
#ifndef TOOLS_OFFLINE_SPENT_H
#define TOOLS_OFFLINE_SPENT_H

#include "lib/rules/setting.h"
#include "tools/offline/sacct_run.h"

/* Borrows the policy. */
struct spent *spent_create(const struct policy *policy);
void spent_destroy(struct spent *spent);

/* Charges `seconds` of a run, spread evenly over `time`. With `new_job`, the job also counts as
 * started then, even if it ran for no time at all. */
void spent_add(struct spent *spent, const struct sacct_run *run, struct period time,
               int64_t seconds, bool new_job);

/* Answers with what has been added so far. Nobody holds anything. */
const struct standing *spent_standing(const struct spent *spent);

struct exhaustion {
    const char *allocation, *account;
    struct period period;
    enum currency currency; /* the first to run out */
    time_t at;
    double granted, used; /* in the whole period */
};

/* Each (struct exhaustion) account and period in which more was used than granted, the earliest
 * first. Borrows from `spent`. */
GArray *spent_exhaustions(const struct spent *spent);

#endif
