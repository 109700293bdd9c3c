/* Carry-over and borrowing: what an account takes from one period into the next.
 *
 * The oldest hours are spent first. So what is left is always the newest that the account was
 * given, and it can keep no more than it was given in the last `carry_over` periods. */
#ifndef LIB_ACCOUNTING_CARRY_H
#define LIB_ACCOUNTING_CARRY_H

#include "lib/policy/context.h"

/* The bytes of a struct carry that the allocation uses. */
size_t carry_size(const struct allocation *allocation);

/* How far an account with that figure may overdraw. */
double carry_borrowable(const struct allocation *allocation, double figure);

/* Turns what was brought into a period into what is taken out of it. What running jobs have
 * committed counts as spent. */
void carry_close(struct carry *carry, const struct allocation *allocation,
                 const struct amounts *figures, const struct account_totals *totals);

#endif
