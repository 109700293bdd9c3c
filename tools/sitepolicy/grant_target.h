/* Which allocation, and which of its periods, a grant is for. A failure is told on stderr. */
#ifndef TOOLS_SITEPOLICY_GRANT_TARGET_H
#define TOOLS_SITEPOLICY_GRANT_TARGET_H

#include "lib/policy/policy.h"

/* The one with that name, or for NULL the only one in which the account has a figure; else NULL. */
const struct allocation *choose_allocation(const struct policy *policy, const char *name,
                                           const char *account);

/* The account's period that `text` names, or for NULL the one that holds `now`. Returns an exit
 * code. */
int choose_period(const struct allocation *allocation, const char *account, const char *text,
                  time_t now, struct period *period);

#endif
