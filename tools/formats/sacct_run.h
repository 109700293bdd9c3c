/* What a run in sacct's output held, and its price, as the controller would have metered it. */
#ifndef TOOLS_FORMATS_SACCT_RUN_H
#define TOOLS_FORMATS_SACCT_RUN_H

#include "lib/job/end_state.h"
#include "lib/policy/policy.h"
#include "tools/formats/sacct.h"

/* It borrows from the row and from the pricer. sacct does not tell if a job was interactive, nor
 * if it was exclusive, beyond what its partition demands. */
struct sacct_run {
    struct job_facts facts; /* the account is NULL if neither the row nor the policy gives one */
    struct job_size size;
    struct price price;
    enum end_state state; /* END_UNKNOWN unless it has ended */
    bool cores_unsure;    /* its nodes are unknown, or differ in their threads to a core */
    bool types_unsure;  /* its GPUs have no type, and might be of several that are charged apart */
    bool types_unknown; /* they have no type, and its nodes do not tell which they were */
    bool gpus_unseen;   /* it shows no GPU, on nodes that have some */
    bool shares_unsure; /* it had shards or MPS shares, and its nodes do not tell their worth */
    bool shares_seen;   /* it shows shards or MPS shares */
    bool shares_unseen; /* it shows neither those nor a GPU, on nodes that have shares */
};

/* Borrows both. `cluster` may be NULL: each CPU is then a core. */
struct sacct_pricer *sacct_pricer_create(const struct policy *policy,
                                         const struct cluster *cluster);
void sacct_pricer_destroy(struct sacct_pricer *pricer);

/* A type as `cluster`, which may be NULL, spells it: accounting keeps it in lower case. */
const char *sacct_gpu_type(const struct cluster *cluster, const char *type);

/* Whether the row's job was ever given anything. */
bool sacct_ran(const struct sacct_row *row);

/* Whether its run is over, and goes on in no other record. */
bool sacct_ended(const struct sacct_row *row);

/* For a row that ran and has a user. Asks the name service for each new user's groups. */
void sacct_price(struct sacct_pricer *pricer, const struct sacct_row *row, struct sacct_run *run);

/* A user's groups today, NULL-terminated; they last as long as the pricer. */
const char *const *sacct_groups(struct sacct_pricer *pricer, const char *user);

#endif
