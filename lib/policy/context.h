/* The setting in which a job is judged: the policy, the cluster, the time, and how users stand. */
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

/* An account's figures for one allocation in one period. */
struct account_totals {
    struct amounts used, committed;
    struct amounts adjusted; /* by `sitepolicy grant` */
    struct period period;    /* saves working it out; may be left zero */
};

/* The controller answers from its books, and the commands from a test case or past jobs. None of
 * these blocks. */
struct usage_source {
    struct holding (*holding)(const void *user_data, const char *user);
    struct usage (*usage)(const void *user_data, const char *user, time_t at);
    /* False if the figures are not known, as when the ledger cannot be read. */
    bool (*account_totals)(const void *user_data, const struct allocation *allocation,
                           const char *account, time_t at, struct account_totals *account_totals);
    const void *user_data;
};

struct context {
    const struct policy *policy;
    struct hooks *hooks; /* may be NULL */
    const struct cluster *cluster;
    const struct usage_source *usage_source; /* never NULL */
    time_t now;
    bool associations; /* Slurm enforces associations, so it alone decides on accounts */
};

/* Nobody holds or has used anything. */
extern const struct usage_source no_usage_source;

#endif
