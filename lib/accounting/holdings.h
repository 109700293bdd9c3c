/* What each user and account holds at once, against each cap of one policy.
 *
 * The holdings are running sums. So a job must be taken out with the very
 * claim with which it was counted, or the sums drift. In return, asking what somebody holds is one
 * look-up, however many jobs run. A user or an account is dropped with its last job, and any
 * rounding error in its sums goes with it. Under a cap on nodes, a node counts once, however many
 * of the holder's jobs share it. Caps are known by their place in the policy, so a new policy needs
 * new holdings. */
#ifndef LIB_ACCOUNTING_HOLDINGS_H
#define LIB_ACCOUNTING_HOLDINGS_H

#include "lib/accounting/load.h"

/* A job, or one component, that holds resources or wants to. */
struct claim {
    const struct job_facts *facts;
    const struct estimate *estimate; /* NULL once Slurm has picked what it gets */
    const struct job_size *size;
    GStrv nodes;     /* those of its nodes that are known; may be NULL */
    bool under_way;  /* another component of its job has just started */
    int64_t minutes; /* for which it must be able to pay, if less than its time limit; else 0 */
    const struct run *run; /* that holds it; NULL for a job that has yet to start */
};

/* What one run holds against one cap. */
struct held_share {
    const struct run *run;
    GStrv nodes;
    struct load load;
};

/* The policy must outlive them. */
struct holdings *holdings_create(const struct policy *policy);
void holdings_destroy(struct holdings *holdings);

/* Counts a running job, or with a `sign` of -1 stops counting it. */
void holdings_count(struct holdings *holdings, const struct claim *claim, int sign);

struct holding holdings_of_user(const struct holdings *holdings, const char *user);

/* What `holder` has against the policy's cap number `cap`. Each node counts once. */
struct load holdings_held(const struct holdings *holdings, guint cap, const char *holder);

/* How many of `nodes` are among those. */
int64_t holdings_nodes_held(const struct holdings *holdings, guint cap, const char *holder,
                            GStrv nodes);

/* The holder's shares (struct held_share), in no order. They are remembered only under a policy
 * that is ordered. */
GArray *holdings_shares(const struct holdings *holdings, guint cap, const char *holder);

/* A number that is another whenever those shares are. */
uint64_t holdings_version(const struct holdings *holdings, guint cap, const char *holder);

#endif
