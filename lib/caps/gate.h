/* The gate's decision: may a job start now? Its cost does not depend on the number of jobs. */
#ifndef LIB_CAPS_GATE_H
#define LIB_CAPS_GATE_H

#include "lib/allocations/allocations.h"
#include "lib/caps/holdings.h"

#define COMPONENTS_MAX 128 /* of a heterogeneous job: Slurm's own limit */

/* What a job waits for: a cap or an allocation. It borrows from the policy and the claims. */
struct obstacle {
    const char *name;   /* of the cap or allocation */
    const char *holder; /* the user or account */

    const struct cap *cap;
    enum cap_resource resource;
    double held, needed;
    bool never; /* the job alone is over the cap */

    const struct allocation *allocation;
    struct shortfall shortfall;
};

/* Whether the claims, which start together, must wait. Asks the caps and allocations that are
 * enforced, or with `audit` only the others. */
bool gate_blocks(const struct setting *setting, const struct holdings *holdings,
                 const struct claim *claims, size_t count, bool audit, struct obstacle *obstacle);

/* The same, for the policy's cap number `cap` alone. */
bool gate_cap_blocks(const struct policy *policy, const struct holdings *holdings, guint cap,
                     const struct claim *claims, size_t count, struct obstacle *obstacle);

/* And for one allocation alone. */
bool gate_allocation_blocks(const struct setting *setting, const struct allocation *allocation,
                            const struct claim *claims, size_t count, struct obstacle *obstacle);

/* The reason that squeue shows. It starts with the obstacle's name and ": ". */
char *obstacle_describe(const struct obstacle *obstacle, const struct policy *policy);

#endif
