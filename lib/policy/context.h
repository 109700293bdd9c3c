/* The context in which a job is judged: the policy, the cluster, the time, and what has been used.
 * It only borrows, and in the controller it holds only for as long as the state is locked. */
#ifndef LIB_POLICY_CONTEXT_H
#define LIB_POLICY_CONTEXT_H

#include "lib/policy/policy.h"

/* A user's running and suspended jobs, in all. */
struct holding {
    int64_t jobs, nodes, cpus, gpus;
};

/* A user's use in the current period of the `priority` section. */
struct usage {
    struct amounts used;
    int64_t jobs;
};

/* An account's figures for one allocation in one period, or those of one of its members. */
struct account_totals {
    struct period period;
    struct amounts used, committed;
    struct amounts adjusted;        /* by `sitepolicy grant` */
    const struct amounts *recorded; /* the figures as they were, if the period is over; or NULL */
};

/* What an account brings into a period from those before it. */
struct carry {
    struct amounts carried; /* negative for a debt */
    /* What it was given in each of the last `carry_over` periods, the latest first. Only so many
     * are set, and only so many are stored. */
    struct amounts given[CARRY_OVER_MAX];
};

/* Where usage is looked up: in a meter, or in a test case. None of these blocks. */
struct usage_source {
    struct holding (*holding)(const void *user_data, const char *user);
    struct usage (*usage)(const void *user_data, const char *user, time_t at);
    /* False if the figures are not known, as when the ledger cannot be read, or if `at` is outside
     * the account's awards. `member` is NULL for the whole account. */
    bool (*account_totals)(const void *user_data, const struct allocation *allocation,
                           const char *account, const char *member, time_t at,
                           struct account_totals *account_totals);
    /* The start of the first period whose totals bear on the account's balance at `at`, and what it
     * brought into that period, which is NULL for nothing. May be NULL, if nothing is carried. */
    time_t (*opening)(const void *user_data, const struct allocation *allocation,
                      const char *account, time_t at, const struct carry **carry);
    /* What the account's own jobs have used in the period of the `priority` section. May be NULL.
     */
    struct amounts (*account_usage)(const void *user_data, const char *account, time_t at);
    const void *user_data;
};

struct context {
    const struct policy *policy;
    struct hooks *hooks; /* may be NULL */
    const struct cluster *cluster;
    const struct usage_source *usage_source; /* never NULL */
    struct meter *meter;                     /* the running jobs; NULL where none are followed */
    struct order *order;   /* the jobs that wait for ordered limits; NULL if none is ordered */
    struct census *census; /* the jobs in the queue; NULL if no cap counts them, or no gate does */
    time_t now;
    unsigned generation; /* changes with the policy and the cluster */
    bool associations;   /* Slurm enforces associations, so it alone decides on accounts */
};

static inline void context_estimate(const struct context *context, const struct job *job,
                                    const struct partition *partition, struct estimate *estimate)
{
    job_estimate(job, context->cluster, partition, context->policy->gpu_types, estimate);
}

/* Nobody holds or has used anything. */
extern const struct usage_source no_usage_source;

#endif
