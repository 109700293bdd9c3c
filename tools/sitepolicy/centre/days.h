/* The centre's totals of each cluster's usage by the day, from which `usage --centre` reports. */
#ifndef TOOLS_SITEPOLICY_CENTRE_DAYS_H
#define TOOLS_SITEPOLICY_CENTRE_DAYS_H

#include "lib/centre/daily.h"
#include "tools/sitepolicy/centre/database.h"

/* Adds what is new in the cluster's ledger. Each closed span is added in the transaction that moves
 * the cluster's `last_span` past it, so none is lost or added twice. */
bool days_send(struct centre *centre, const char *cluster, struct ledger *ledger,
               const struct policy *policy, GError **error);

#endif
