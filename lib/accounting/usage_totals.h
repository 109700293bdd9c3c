/* The usage totals: the figures that are enforced. They are the grants, and a usage table for each
 * allocation and for priority; those that are alike share one. The controller, `replay` and the
 * tests all keep their accounts here. */
#ifndef LIB_ACCOUNTING_USAGE_TOTALS_H
#define LIB_ACCOUNTING_USAGE_TOTALS_H

#include "lib/accounting/grants.h"
#include "lib/accounting/usage_table.h"

struct usage_totals {
    struct policy *policy;
    GPtrArray *tables;
    struct usage_table **of_allocation; /* in the policy's order; NULL until it is read */
    struct usage_table *overall;        /* of all runs, in the priority's period; likewise */
    struct grants *grants;
};

struct usage_totals *usage_totals_create(void);
void usage_totals_destroy(struct usage_totals *totals);

/* Takes a new policy, keeping each table that still fits it. */
void usage_totals_follow(struct usage_totals *totals, const struct policy *policy);

/* Empty tables for those that are missing or start in another period than `now`; or for `all`. */
GPtrArray *usage_totals_wanted(const struct usage_totals *totals, time_t now, bool all);

/* Takes the loaded tables out of `tables`, each in place of its like. One that the policy no longer
 * wants is dropped. */
void usage_totals_install(struct usage_totals *totals, GPtrArray *tables);

/* For past jobs, with no ledger: makes empty tables that keep every period, and for an allocation
 * each charge. */
void usage_totals_keep_history(struct usage_totals *totals);

/* Takes `grants`, which are in the units of its policy. */
void usage_totals_set_grants(struct usage_totals *totals, struct grants *grants);

/* NULL if it has not been read. */
const struct usage_table *usage_totals_table(const struct usage_totals *totals,
                                             const struct allocation *allocation);

/* As `account_totals` in struct usage_source, from that table, which may be NULL, and those grants.
 */
bool account_totals_in(const struct usage_table *table, const struct grants *grants,
                       const struct allocation *allocation, const char *account, const char *member,
                       time_t at, struct account_totals *totals);

#endif
