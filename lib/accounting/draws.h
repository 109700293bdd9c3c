/* What this cluster has drawn on the figures of a shared allocation, for its answer to sync. */
#ifndef LIB_ACCOUNTING_DRAWS_H
#define LIB_ACCOUNTING_DRAWS_H

#include "lib/accounting/usage_totals.h"

/* Adds the draws (struct ledger_draw) of the account, and of its members that have a limit here or
 * on another cluster, in each period that has not ended. The allocation's table must be loaded. */
void draws_of_account(const struct usage_totals *totals, const struct allocation *allocation,
                      const char *account, time_t now, GArray *draws);

#endif
