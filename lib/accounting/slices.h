/* This cluster's slices of the shared allocations, found by account. */
#ifndef LIB_ACCOUNTING_SLICES_H
#define LIB_ACCOUNTING_SLICES_H

#include "lib/ledger/slices.h"
#include "lib/policy/context.h"

/* In the policy's units, and under its names for the allocations. `list` (struct ledger_slice) may
 * be NULL. */
struct slices *slices_create(const struct policy *policy, const GArray *list);
void slices_destroy(struct slices *slices);

/* Whether its amounts mean the same under that policy. */
bool slices_fit(const struct slices *slices, const struct policy *policy);

/* Never NULL: where the ledger has none, the slice is empty. `member` is NULL for the account. */
const struct slice *slices_find(const struct slices *slices, const struct allocation *allocation,
                                const char *account, const char *member, time_t period_start);

/* Names the policy's shared allocations and its units: all that the controller's answer covers. */
const char *shared_scope(const struct policy *policy);

/* Whether a job may start only within the cluster's slice. */
bool allocation_needs_slices(const struct allocation *allocation);

#endif
