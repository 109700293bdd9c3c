/* Awarded against used: the award books, filled in with grants, usage and carry-over.
 *
 * The sums are the controller's, as lib/accounting has them. They are made here in one pass over
 * the ledger, because a report covers many periods and needs each day's use, and because
 * books_read saves its totals in the ledger, which for a report may be a backup. */
#ifndef TOOLS_SITEPOLICY_USAGE_AWARDS_H
#define TOOLS_SITEPOLICY_USAGE_AWARDS_H

#include "tools/sitepolicy/usage/award_book.h"

struct awards {
    GPtrArray *books;
    /* Of struct account_period: the whole of each that the span touches, by account, then book,
     * then date. For the page, that includes the book of all jobs. */
    GPtrArray *periods;
};

/* `accounts` is a set of names to which the query is narrowed, or NULL. `dates` are those of the
 * book of all jobs. The query must outlive the result. */
struct awards *awards_read(const struct report_query *query, GHashTable *accounts,
                           struct period dates, struct ledger *ledger, GError **error);
void awards_destroy(struct awards *awards);

/* The figure, with grants and with what was carried in. */
double account_period_granted(const struct account_period *period, int unit);

/* `use_by_step` has an amount for each step of so many seconds: a day, unless that makes too many.
 */
time_t account_period_step(const struct account_period *period);
guint account_period_steps(const struct account_period *period);

#endif
