/* A usage table: what each account and user has used and committed, period by period, in the runs
 * that one selector matches. It is read from the ledger, and then kept up in memory as jobs run.
 *
 * Amounts are kept in seconds, which add up exactly at whole prices. Time that falls outside the
 * table's periods is not kept, and a question about such a time has no answer. */
#ifndef LIB_ACCOUNTING_USAGE_TABLE_H
#define LIB_ACCOUNTING_USAGE_TABLE_H

#include "lib/ledger/ledger.h"
#include "lib/policy/context.h"

/* A table holds the present period and the ones to come, so that a new period needs no disk. */
#define TABLE_PERIODS 14

/* A run's part in one period. It is small, as there may be millions. */
struct charge {
    uint32_t from, to; /* seconds into the period */
    float per_hour[UNIT_COUNT];
};

/* One account in one period. */
struct account_usage {
    struct period period;
    struct amounts used, committed; /* in seconds */
    GHashTable *users;              /* name -> struct amounts, in seconds; NULL if there are none */
    GArray *charges;                /* of struct charge; see usage_table_keep_charges */
};

struct usage_table;

/* An empty table, starting with the period that holds `at`. `selector` belongs to `policy`; NULL
 * matches every run. */
struct usage_table *usage_table_create(const struct policy *policy, const struct selector *selector,
                                       enum period_kind kind, time_t at);
void usage_table_destroy(struct usage_table *table);

/* For past jobs, which come in any order: from now on the table has every period, and keeps each
 * charge to an account as well as their sum. */
void usage_table_keep_all_periods(struct usage_table *table);
void usage_table_keep_charges(struct usage_table *table);

/* Whether it is the table that these would make, whichever period it starts with. */
bool usage_table_is(const struct usage_table *table, GTimeZone *zone,
                    const struct selector *selector, enum period_kind kind);
bool usage_table_is_current(const struct usage_table *table, time_t now);

/* Fills its first `periods` periods from the ledger. */
bool usage_table_load(struct usage_table *table, struct ledger *ledger, int periods,
                      GError **error);

/* Adds `price` for each hour from `from` to `to`. `new_job` also counts a job started at `from`. */
void usage_table_charge(struct usage_table *table, const struct job_facts *facts,
                        const struct amounts *price, time_t from, time_t to, bool new_job);

/* Commits that much, or with a `sign` of -1 takes it back. */
void usage_table_commit(struct usage_table *table, const struct job_facts *facts,
                        const struct amounts *price, time_t from, time_t to, int sign);

/* These give false if the table has no period that holds `at`. Their figures are in hours. */
bool usage_table_period(const struct usage_table *table, time_t at, struct period *period);
bool usage_table_of_account(const struct usage_table *table, const char *account, time_t at,
                            struct account_totals *totals);
bool usage_table_of_user(const struct usage_table *table, const char *user, time_t at,
                         struct usage *usage);

/* Who has charged the account, as in struct account_usage. NULL if nobody has. */
GHashTable *usage_table_users(const struct usage_table *table, const char *account, time_t at);

/* The names of the accounts that it has figures for. Free with g_list_free. */
GList *usage_table_accounts(const struct usage_table *table);

/* One of those accounts' figures (struct account_usage), in no order. */
const GArray *usage_table_periods_of(const struct usage_table *table, const char *account);

#endif
