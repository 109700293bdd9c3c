/* This cluster's slices of the shared allocations, found by account. */
#ifndef LIB_ACCOUNTING_SLICES_H
#define LIB_ACCOUNTING_SLICES_H

#include "lib/ledger/slices.h"
#include "lib/policy/context.h"

/* In the policy's units, and under its names for the allocations. For a `sync` of NULL, all are
 * empty. */
struct slices *slices_create(const struct policy *policy, const struct ledger_sync *sync);

/* They never change, so they can be read without a lock. Both take NULL. */
struct slices *slices_ref(struct slices *slices);
void slices_unref(struct slices *slices);

/* Whether its amounts mean the same under that policy. */
bool slices_fit(const struct slices *slices, const struct policy *policy);

/* Whether slices_create would make the same of these again. */
bool slices_are_from(const struct slices *slices, const struct policy *policy,
                     const struct ledger_sync *sync);

/* What they were made from, without its list of slices. NULL if that was. */
const struct ledger_sync *slices_source(const struct slices *slices);

/* Never NULL: where the ledger has none, the slice is empty. `member` is NULL for the account. */
const struct slice *slices_find(const struct slices *slices, const struct allocation *allocation,
                                const char *account, const char *member, time_t period_start);

/* Names the policy's shared allocations and its units: all that the controller's answer covers. */
const char *shared_scope(const struct policy *policy);

/* Whether a job may start only within the cluster's slice. */
bool allocation_needs_slices(const struct allocation *allocation);

#endif
