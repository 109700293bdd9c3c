/* A view: what each account and user has used and committed, in the runs that one selector matches.
 * It is read from the ledger, and then kept up in memory as jobs run. */
#ifndef LIB_ACCOUNTING_VIEW_H
#define LIB_ACCOUNTING_VIEW_H

#include "lib/ledger/ledger.h"
#include "lib/policy/context.h"

/* A view holds the present period and the ones to come, so that a new period needs no disk. */
#define VIEW_PERIODS 14

struct view;

/* An empty view, starting with the period that holds `at`. `selector` belongs to `policy`; NULL
 * matches every run. */
struct view *view_create(const struct policy *policy, const struct selector *selector,
                         enum period_kind kind, time_t at);
void view_destroy(struct view *view);

/* Whether it is the view that these would make, whichever period it starts with. */
bool view_is(const struct view *view, GTimeZone *zone, const struct selector *selector,
             enum period_kind kind);
bool view_is_current(const struct view *view, time_t now);

/* Fills its first `periods` periods from the ledger. */
bool view_load(struct view *view, struct ledger *ledger, int periods, GError **error);

/* Adds `price` for each hour from `from` to `to`. `new_job` also counts a job started at `from`. */
void view_charge(struct view *view, const struct job_facts *facts, const struct amounts *price,
                 time_t from, time_t to, bool new_job);

/* Commits that much, or with a `sign` of -1 takes it back. */
void view_commit(struct view *view, const struct job_facts *facts, const struct amounts *price,
                 time_t from, time_t to, int sign);

/* These give false, or NULL, if the view has no period that holds `at`. */
bool view_period(const struct view *view, time_t at, struct period *period);
bool view_tally(const struct view *view, const char *account, time_t at,
                struct account_totals *account_totals);
bool view_usage(const struct view *view, const char *user, time_t at, struct usage *usage);

/* Who has charged the account: user -> struct amounts, in seconds. NULL if nobody has. */
GHashTable *view_users(const struct view *view, const char *account, time_t at);

/* The names of the accounts that it has figures for. Free with g_list_free. */
GList *view_accounts(const struct view *view);

#endif
