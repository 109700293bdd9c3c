/* The grants of the ledger, found by account: what they add to the figures in the policy. */
#ifndef LIB_ACCOUNTING_GRANTS_H
#define LIB_ACCOUNTING_GRANTS_H

#include "lib/ledger/ledger.h"

/* Copies what it needs of `list` (struct ledger_grant), which may be NULL. */
struct grants *grants_create(const GPtrArray *list);
void grants_destroy(struct grants *grants);

/* The sum of those made to the account, under that allocation, for that period. */
struct amounts grants_sum(const struct grants *grants, const struct allocation *allocation,
                          const char *account, struct period period);

#endif
