/* What each account and user has used and committed, in the runs that one selector matches. */
#include "lib/accounting/view.h"

#include <math.h>
#include <string.h>

/* Amounts are kept in seconds, which add up exactly at whole prices. */
struct purse {
    struct amounts used[VIEW_PERIODS], committed[VIEW_PERIODS];
    GHashTable *users[VIEW_PERIODS]; /* made when needed */
    int64_t commitments;
};

struct view {
    struct policy *policy; /* keeps the selector alive */
    const struct selector *selector;
    enum period_kind kind;
    time_t bounds[VIEW_PERIODS + 1];
    GHashTable *purses;              /* account -> struct purse */
    GHashTable *usage[VIEW_PERIODS]; /* user -> struct usage; made when needed */
};

static const struct selector every_run = {.key = ""};

static GHashTable *table_create(GDestroyNotify destroy)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, destroy);
}

static void tables_destroy(GHashTable *tables[VIEW_PERIODS])
{
    for (int p = 0; p < VIEW_PERIODS; p++)
        g_clear_pointer(&tables[p], g_hash_table_unref);
}

static void purse_destroy(void *purse)
{
    tables_destroy(((struct purse *)purse)->users);
    g_free(purse);
}

/* The table's entry for `name`; a new one is all zero. */
static void *entry(GHashTable **table, const char *name, size_t size)
{
    if (!*table)
        *table = table_create(g_free);
    void *found = g_hash_table_lookup(*table, name);
    if (!found) {
        found = g_malloc0(size);
        g_hash_table_insert(*table, g_strdup(name), found);
    }
    return found;
}

struct view *view_create(const struct policy *policy, const struct selector *selector,
                         enum period_kind kind, time_t at)
{
    struct view *view = g_new0(struct view, 1);
    view->policy = policy_ref(policy);
    view->selector = selector ? selector : &every_run;
    view->kind = kind;
    view->bounds[0] = period_at(policy->zone, kind, at).start;
    for (int p = 0; p < VIEW_PERIODS; p++)
        view->bounds[p + 1] = period_at(policy->zone, kind, view->bounds[p]).end;
    view->purses = table_create(purse_destroy);
    return view;
}

void view_destroy(struct view *view)
{
    if (!view)
        return;
    policy_unref(view->policy);
    g_hash_table_unref(view->purses);
    tables_destroy(view->usage);
    g_free(view);
}

bool view_is(const struct view *view, GTimeZone *zone, const struct selector *selector,
             enum period_kind kind)
{
    if (view->kind != kind || strcmp(view->selector->key, selector ? selector->key : "") != 0)
        return false;
    /* Two zones may agree in winter and not in summer. */
    for (int p = 0; zone != view->policy->zone && p <= VIEW_PERIODS; p++)
        if (period_at(zone, kind, view->bounds[p]).start != view->bounds[p])
            return false;
    return true;
}

static int period_index(const struct view *view, time_t at)
{
    for (int p = 0; at >= view->bounds[0] && p < VIEW_PERIODS; p++)
        if (at < view->bounds[p + 1])
            return p;
    return -1;
}

bool view_is_current(const struct view *view, time_t now)
{
    return period_index(view, now) == 0;
}

bool view_period(const struct view *view, time_t at, struct period *period)
{
    int p = period_index(view, at);
    if (p >= 0)
        *period = (struct period){view->bounds[p], view->bounds[p + 1]};
    return p >= 0;
}

static void hours_add(struct amounts *sum, const struct amounts *hours, double times)
{
    for (enum unit c = 0; c < UNIT_COUNT; c++)
        sum->of[c] += hours->of[c] * times;
}

static void add(struct view *view, int p, const char *account, const char *user,
                const struct amounts *amount, double times, int64_t jobs)
{
    struct purse *purse = entry(&view->purses, account, sizeof *purse);
    struct usage *usage = entry(&view->usage[p], user, sizeof *usage);
    hours_add(&purse->used[p], amount, times);
    hours_add(entry(&purse->users[p], user, sizeof(struct amounts)), amount, times);
    hours_add(&usage->used, amount, times);
    usage->jobs += jobs;
}

bool view_load(struct view *view, struct ledger *ledger, int periods, GError **error)
{
    for (int p = 0; p < periods; p++) {
        struct period period = {view->bounds[p], view->bounds[p + 1]};
        g_autoptr(GPtrArray) totals = ledger_totals(ledger, view->selector, period, error);
        if (!totals)
            return false;
        for (guint i = 0; i < totals->len; i++) {
            const struct ledger_total *total = totals->pdata[i];
            add(view, p, total->account, total->user, &total->seconds, 1, total->jobs);
        }
    }
    return true;
}

static double overlap(const struct view *view, int p, time_t from, time_t to)
{
    return fmax(0, (double)(MIN(to, view->bounds[p + 1]) - MAX(from, view->bounds[p])));
}

void view_charge(struct view *view, const struct job_facts *facts, const struct amounts *price,
                 time_t from, time_t to, bool new_job)
{
    if (!selector_matches(view->selector, facts))
        return;
    int started = new_job ? period_index(view, from) : -1;
    for (int p = 0; p < VIEW_PERIODS && view->bounds[p] <= to; p++) {
        double seconds = overlap(view, p, from, to);
        if (seconds > 0 || p == started)
            add(view, p, facts->account, facts->user, price, seconds, p == started);
    }
}

void view_commit(struct view *view, const struct job_facts *facts, const struct amounts *price,
                 time_t from, time_t to, int sign)
{
    if (!selector_matches(view->selector, facts))
        return;
    struct purse *purse = entry(&view->purses, facts->account, sizeof *purse);
    for (int p = 0; p < VIEW_PERIODS && view->bounds[p] < to; p++)
        hours_add(&purse->committed[p], price, sign * overlap(view, p, from, to));
    purse->commitments += sign;
    /* Fractional prices leave crumbs. */
    if (!purse->commitments)
        memset(purse->committed, 0, sizeof purse->committed);
}

static struct amounts in_hours(const struct amounts *seconds)
{
    return (struct amounts){{fmax(0, seconds->of[UNIT_CORE_HOURS]) / 3600,
                             fmax(0, seconds->of[UNIT_GPU_HOURS]) / 3600}};
}

bool view_tally(const struct view *view, const char *account, time_t at,
                struct account_totals *account_totals)
{
    int p = period_index(view, at);
    if (p < 0)
        return false;
    *account_totals = (struct account_totals){.period = {view->bounds[p], view->bounds[p + 1]}};
    const struct purse *purse = account ? g_hash_table_lookup(view->purses, account) : NULL;
    if (purse) {
        account_totals->used = in_hours(&purse->used[p]);
        account_totals->committed = in_hours(&purse->committed[p]);
    }
    return true;
}

bool view_usage(const struct view *view, const char *user, time_t at, struct usage *usage)
{
    int p = period_index(view, at);
    const struct usage *own =
        p >= 0 && view->usage[p] ? g_hash_table_lookup(view->usage[p], user) : NULL;
    *usage = own ? (struct usage){in_hours(&own->used), own->jobs} : (struct usage){0};
    return p >= 0;
}

GHashTable *view_users(const struct view *view, const char *account, time_t at)
{
    int p = period_index(view, at);
    const struct purse *purse = g_hash_table_lookup(view->purses, account);
    return purse && p >= 0 ? purse->users[p] : NULL;
}

GList *view_accounts(const struct view *view)
{
    return g_hash_table_get_keys(view->purses);
}
