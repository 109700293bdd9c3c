/* What accounts have been given, by the policy and by grants; for `grant` and `usage`. */
#ifndef TOOLS_SITEPOLICY_GRANTED_H
#define TOOLS_SITEPOLICY_GRANTED_H

#include <jansson.h>

#include "lib/ledger/ledger.h"

/* NULL, after a message on stderr, if there is none. */
const struct allocation *allocation_named(const struct policy *policy, const char *name);

/* The accounts (const char *) that the policy names anywhere; some may come twice. */
GPtrArray *policy_account_names(const struct policy *policy);

/* The period that a grant counts in; if the policy no longer has one, that for which it was made.
 */
struct period grant_period(const struct policy *policy, const struct ledger_grant *grant);

/* As --period takes it: "2027-01", "2027-Q1" or "2027", and for any other period its first day. */
char *period_label(GTimeZone *zone, struct period period);

json_t *grant_json(const struct policy *policy, const struct ledger_grant *grant);

#endif
