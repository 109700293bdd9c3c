/* A usage table: what each account and user has used and committed, period by period, in the runs
 * that one allocation covers, or in all runs. It is read from the ledger, and then kept up in
 * memory as jobs run.
 *
 * An account that has an entry in the allocation also gets what the accounts under it use, in its
 * own periods. So no question needs a walk over the tree.
 *
 * Amounts are kept in seconds, which add up exactly at whole prices. Time that falls outside the
 * table's periods is not kept, and a question about such a time has no answer. */
#ifndef LIB_ACCOUNTING_USAGE_TABLE_H
#define LIB_ACCOUNTING_USAGE_TABLE_H

#include "lib/accounting/grants.h"
#include "lib/policy/context.h"

/* A table holds the present period and the ones to come, so that a new period needs no disk. With
 * awards it holds all of each account's, also those that only the ledger remembers. */
#define TABLE_PERIODS 14

/* A run's part in one period. It is small, as there may be millions. */
struct charge {
    uint32_t from, to; /* seconds into the period */
    GQuark user;
    float per_hour[]; /* for each of the policy's units */
};

struct member_usage {
    struct amounts used, committed; /* in seconds */
};

/* One account in one period. */
struct account_usage {
    struct period period;
    struct amounts used, committed; /* in seconds */
    struct amounts *recorded;       /* as in struct account_totals */
    GHashTable *users;              /* name -> struct member_usage; NULL if there are none */
    GArray *charges;                /* of struct charge; see usage_table_keep_charges */
};

struct usage_table;

/* An empty table, starting with the period that holds `at`. `allocation` belongs to `policy`. For
 * NULL, the table is of all runs, in the periods of the `priority` section. */
struct usage_table *usage_table_create(const struct policy *policy,
                                       const struct allocation *allocation, time_t at);
void usage_table_destroy(struct usage_table *table);

/* For past jobs, which come in any order: from now on the table has every period, and keeps each
 * charge to an account as well as their sum. Carry-over starts with the first that is charged. */
void usage_table_keep_all_periods(struct usage_table *table);
void usage_table_keep_charges(struct usage_table *table);

/* Whether it is the table that these would make, whichever period it starts with. */
bool usage_table_is(const struct usage_table *table, const struct policy *policy,
                    const struct allocation *allocation);
bool usage_table_is_current(const struct usage_table *table, time_t now);

/* Fills its first `periods` periods from the ledger, which it sets to the policy's units. */
bool usage_table_load(struct usage_table *table, struct ledger *ledger, const struct grants *grants,
                      time_t now, int periods, GError **error);

/* A run, as a table needs it. Its price is in the table's units. */
struct charged_run {
    const struct job_facts *facts;
    const struct price *price;
    time_t start;
};

/* Adds its price for each hour from `from` to `to`. `new_job` also counts a job started at `from`.
 */
void usage_table_charge(struct usage_table *table, const struct charged_run *run, time_t from,
                        time_t to, bool new_job);

/* Adds what a run that has ended after so many seconds pays to make up its minimum. */
void usage_table_top_up(struct usage_table *table, const struct charged_run *run, int64_t seconds);

/* Commits the most that a run can still cost, which has run for `seconds` and may go on through
 * `ahead`. With a `sign` of -1, takes that back. */
void usage_table_commit(struct usage_table *table, const struct charged_run *run, int64_t seconds,
                        struct period ahead, int sign);

/* These give false if the table has no period that holds `at`. Their figures are in hours. The
 * first and the last need calendar periods. `member` is NULL for the whole account. */
bool usage_table_period(const struct usage_table *table, time_t at, struct period *period);
bool usage_table_of_account(const struct usage_table *table, const char *account,
                            const char *member, time_t at, struct account_totals *totals);
bool usage_table_of_user(const struct usage_table *table, const char *user, time_t at,
                         struct usage *usage);

/* As `opening` in struct usage_source. */
time_t usage_table_opening(const struct usage_table *table, const char *account, time_t at,
                           const struct carry **carry);

/* Who has charged the account, as in struct account_usage. NULL if nobody has. */
GHashTable *usage_table_users(const struct usage_table *table, const char *account, time_t at);

/* In a table of all runs, the accounts that the user has charged in any of its periods. Free with
 * g_list_free. */
GList *usage_table_accounts_of(const struct usage_table *table, const char *user);

/* The names of the accounts that it has figures for. Free with g_list_free. */
GList *usage_table_accounts(const struct usage_table *table);

/* An account's figures (struct account_usage), in no order; NULL if it is none of those. */
const GArray *usage_table_periods_of(const struct usage_table *table, const char *account);

/* Charge number `index` of an account's period. */
const struct charge *account_usage_charge(const struct account_usage *usage, guint index);

#endif
