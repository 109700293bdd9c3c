/* One allocation's balances in one period, read from the ledger by themselves: for a command, or
 * for a period that the controller has left behind. They know nothing of commitments. With awards,
 * they have every period. */
#ifndef LIB_ACCOUNTING_BOOKS_H
#define LIB_ACCOUNTING_BOOKS_H

#include "lib/accounting/usage_table.h"

struct books {
    struct usage_table *table;
    struct grants *grants;
    struct usage_source source; /* for allocation_balance and member_balance */
};

/* The books of the period that holds `at`. For NULL as the allocation, they are of all runs, and
 * only their table is of use. Sets the ledger to the policy's units. */
struct books *books_read(struct ledger *ledger, const struct policy *policy,
                         const struct allocation *allocation, time_t at, time_t now,
                         GError **error);
void books_destroy(struct books *books);

typedef struct books books_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(books_t, books_destroy)

/* Records what the policy gives each account now, and in its awards that have begun. Sets `next` to
 * when there will be more to record. */
bool books_record_figures(struct ledger *ledger, const struct policy *policy, time_t now,
                          time_t *next, GError **error);

#endif
