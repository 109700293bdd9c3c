/* Has a charge count once, although it was made with the same id on several clusters. */
#ifndef TOOLS_SITEPOLICY_CENTRE_CHARGES_H
#define TOOLS_SITEPOLICY_CENTRE_CHARGES_H

#include "lib/ledger/ledger.h"
#include "tools/sitepolicy/centre/database.h"

/* Tells the centre of the ledger's charges that have an id, and takes back each that another
 * cluster has told of first, for the same account and amount. */
bool charges_send(struct centre *centre, const char *cluster, struct ledger *ledger,
                  const struct policy *policy, GError **error);

#endif
