/* The grants of the ledger, found by account: what they add to the figures in the policy. */
#ifndef LIB_ACCOUNTING_GRANTS_H
#define LIB_ACCOUNTING_GRANTS_H

#include "lib/ledger/ledger.h"

/* Copies what it needs of `list` (struct ledger_grant), which may be NULL. */
struct grants *grants_create(const GPtrArray *list);
/* All of the ledger's, which it sets to those units. */
struct grants *grants_read(struct ledger *ledger, const struct units *units, GError **error);
void grants_destroy(struct grants *grants);

/* The accounts that have any. Free with g_list_free. */
GList *grants_accounts(const struct grants *grants);

/* The sum of those made to the account for that period, under the allocation's name or an earlier
 * one. */
struct amounts grants_sum(const struct grants *grants, const struct allocation *allocation,
                          const char *account, struct period period);

#endif
