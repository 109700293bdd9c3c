/* Chooses the dates that a report covers. Each function returns an exit code, and tells of a
 * failure on stderr. */
#ifndef TOOLS_SITEPOLICY_USAGE_DATES_H
#define TOOLS_SITEPOLICY_USAGE_DATES_H

#include "lib/ledger/ledger.h"
#include "tools/sitepolicy/usage/query.h"

/* As on the command line; NULL if not given. */
struct date_options {
    char *period, *start, *end;
};

/* Sets the query's span, once its filters are set. */
int dates_choose(struct report_query *query, const struct date_options *given);

/* Then, if --period named a day, widens the span to the period or award that holds it. */
int dates_widen(struct report_query *query, const struct date_options *given,
                struct ledger *ledger);

#endif
