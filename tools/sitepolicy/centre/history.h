/* The usage and the grants of all the centre's clusters, in the shape in which a ledger gives its
 * own. Both functions need a transaction, and leave it open. */
#ifndef TOOLS_SITEPOLICY_CENTRE_HISTORY_H
#define TOOLS_SITEPOLICY_CENTRE_HISTORY_H

#include "lib/ledger/scan.h"
#include "tools/sitepolicy/centre/database.h"

/* As ledger_scan. Each span is a day's total, charged in that day's first second by the policy's
 * clock. Of its facts, only the account, the user, the partition and the QOS are known. */
bool history_scan(struct centre *centre, const struct policy *policy,
                  const struct ledger_scan *scan, GError **error);

/* As ledger_grants, for the shared allocations. One that was made on several clusters with the same
 * id comes once. */
GPtrArray *history_grants(struct centre *centre, const struct policy *policy, GError **error);

#endif
