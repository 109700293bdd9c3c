/* The priority formula: a pure function of a job and of what its owner has used. */
#ifndef LIB_PRIORITY_FORMULA_H
#define LIB_PRIORITY_FORMULA_H

#include "lib/policy/context.h"

#define POINTS_BASE 1000000 /* room for --nice */
#define POINTS_MAX 2000000000

/* How the job's account stands. */
struct standing {
    struct amounts used; /* by its own jobs, in the priority's period */
    double shares;
    /* The least of each, over the figures that bind the job. Both are 1 with no limit. */
    double allocation_left; /* the fraction that is not used */
    double pace;            /* the fraction of the period that has passed, over the one used */
};

/* What the formula knows of one job. */
struct candidate {
    struct usage usage; /* its owner's */
    double shares;
    struct standing standing;
    double size;      /* from size_factor() */
    int64_t eligible; /* seconds */
    int64_t time;     /* minutes, or UNLIMITED */
    int64_t extra;    /* points from Lua hooks */
};

struct score {
    double factors[FACTORS]; /* each from 0 to 1 */
    double usage;            /* U: in the priority's unit, with the GPUs' worth, for each share */
    double account_usage;    /* the same of its account */
    int64_t points;
};

/* H: the usage that halves the fairshare factor, in a period of that length. */
double half_usage(const struct policy *policy, const struct cluster *cluster, struct period period);

double user_shares(const struct priority_policy *policy, const char *user);

double size_factor(const struct priority_policy *policy, const struct cluster *cluster,
                   const struct job_size *size);

/* How an account stands before any allocation is counted. */
struct standing account_standing(const struct context *context, const char *account);

/* Lowers the standing to that in an allocation, of the account and of those above it. */
void standing_count(struct standing *standing, const struct context *context,
                    const struct allocation *allocation, const char *account);

struct score priority_score(const struct priority_policy *policy, double half,
                            const struct candidate *candidate);

#endif
