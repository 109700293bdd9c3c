/* The accounts that a user manages: those that name them as a manager, and all under those. */
#ifndef LIB_QUERY_MANAGED_H
#define LIB_QUERY_MANAGED_H

#include "lib/policy/policy.h"

/* Their names, which it borrows from the policy: the highest in the tree first, and then in the
 * policy's order. */
GPtrArray *accounts_managed_by(const struct policy *policy, const char *user);

/* Whether the account is `top`, or is under it. */
bool account_is_within(const struct policy *policy, const char *account, const char *top);

#endif
