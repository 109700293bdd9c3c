/* Which accounts a user belongs to. Under PrivateData, only those accounts' figures are theirs to
 * see: having charged an account, or queued a job on it, is not enough. */
#ifndef PLUGINS_CONTROLLER_QUERY_MEMBERSHIP_H
#define PLUGINS_CONTROLLER_QUERY_MEMBERSHIP_H

#include "lib/job/identity.h"
#include "lib/policy/policy.h"

/* Their names (char *), in lower case. `associations` is as in struct context. */
GPtrArray *accounts_of_member(const struct policy *policy, bool associations, uint32_t uid,
                              const struct identity *identity);

/* Likewise those that they manage, the highest first: by the policy, or as Slurm's coordinator. A
 * name may be there twice. */
GPtrArray *accounts_of_manager(const struct policy *policy, bool associations, uint32_t uid,
                               const struct identity *identity);

/* Whether the associations or the policy know this account, which is in lower case. */
bool account_is_listed(const struct policy *policy, bool associations, const char *account);

bool accounts_include(GPtrArray *accounts, const char *account);

/* Adds a copy in lower case, unless it is there. */
void accounts_add(GPtrArray *accounts, const char *account);

/* How long these have held Slurm's association lock in all. Only the query thread may call any. */
int64_t membership_held_us(void);

#endif
