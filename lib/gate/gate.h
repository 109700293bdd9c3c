/* Whether there is room for a job now, under each cap and allocation.
 *
 * Nothing here changes anything: the meter counts a job only once it has begun. So a decision holds
 * only until another job starts, and the caller must keep others from starting in between. It is a
 * few look-ups in totals, so its cost does not depend on the number of jobs. */
#ifndef LIB_GATE_GATE_H
#define LIB_GATE_GATE_H

#include "lib/accounting/holdings.h"
#include "lib/gate/obstacle.h"

/* Whether the claims, which start together, must wait. Asks the caps and allocations that are
 * enforced, or with `audit` only the others. */
bool gate_blocks(const struct context *context, const struct holdings *holdings,
                 const struct claim *claims, size_t count, bool audit, struct obstacle *obstacle);

/* The same, for the policy's cap number `cap` alone. */
bool gate_cap_blocks(const struct policy *policy, const struct holdings *holdings, guint cap,
                     const struct claim *claims, size_t count, struct obstacle *obstacle);

/* And for one allocation alone. */
bool gate_allocation_blocks(const struct context *context, const struct allocation *allocation,
                            const struct claim *claims, size_t count, struct obstacle *obstacle);

/* The enforced allocation that has too few hours for the claims, or NULL. */
const struct allocation *gate_short_allocation(const struct context *context,
                                               const struct claim *claims, size_t count);

/* Fills `jobs`, which has room for COMPONENTS_MAX, with what each claim to which the allocation
 * applies must be able to pay. Returns how many there are. */
size_t gate_spendings(const struct policy *policy, const struct allocation *allocation,
                      const struct claim *claims, size_t count, struct spending *jobs);

/* Whether the policy can make a job wait: some cap, allocation or list of members is enforced. If
 * not, the controller does not put jobs to the gate at all. */
bool gate_is_needed(const struct policy *policy);

/* The longest time limit, from the claim's `minutes` up to its facts' time, that the enforced
 * allocations can pay for. They must be able to pay for the first. */
int64_t gate_longest_time(const struct context *context, const struct claim *claim);

/* Whether a job that was `before`, and now claims `after`, lacks room under an enforced cap or
 * allocation that it did not count against before. */
bool gate_blocks_change(const struct context *context, const struct holdings *holdings,
                        const struct job_facts *before, const struct claim *after,
                        struct obstacle *obstacle);

/* Whether two jobs count against the same caps, allocations and account, at the same rate. */
bool gate_treats_alike(const struct policy *policy, const struct job_facts *a,
                       const struct job_facts *b);

#endif
