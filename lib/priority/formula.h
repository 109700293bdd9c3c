/* The priority formula: a pure function of a job and of what its owner has used. */
#ifndef LIB_PRIORITY_FORMULA_H
#define LIB_PRIORITY_FORMULA_H

#include "lib/policy/context.h"

#define POINTS_BASE 1000000 /* room for --nice */
#define POINTS_MAX 2000000000

/* What the formula knows of one job. */
struct candidate {
    struct usage usage; /* its owner's */
    double shares;
    double allocation_left; /* from allocation_left() */
    double size;            /* from size_factor() */
    int64_t eligible;       /* seconds */
    int64_t time;           /* minutes, or UNLIMITED */
    int64_t extra;          /* points from Lua hooks */
};

struct score {
    double factors[FACTORS]; /* each from 0 to 1 */
    double usage;            /* U: core-hours, with the GPUs' worth, for each share */
    int64_t points;
};

/* H: the usage that halves the fairshare factor, in a period of that length. */
double half_usage(const struct priority_policy *policy, const struct cluster *cluster,
                  struct period period);

double user_shares(const struct priority_policy *policy, const char *user);

double size_factor(const struct priority_policy *policy, const struct cluster *cluster,
                   const struct job_size *size);

/* The fraction of an allocation that the account has not used; 1 if it has no limit. */
double allocation_left(const struct context *context, const struct allocation *allocation,
                       const char *account);

struct score priority_score(const struct priority_policy *policy, double half,
                            const struct candidate *candidate);

#endif
