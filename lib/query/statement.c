/* An account's statement: the balances that `myusage` shows, from the totals that are enforced. */
#include "lib/query/statement.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/balance.h"
#include "lib/util/text.h"

char *job_label(uint32_t job_id, uint32_t array_job_id, uint32_t array_task_id)
{
    if (array_job_id)
        return g_strdup_printf("%u_%u", array_job_id, array_task_id);
    return g_strdup_printf("%u", job_id);
}

json_t *hours_to_json(double hours)
{
    if (!isfinite(hours))
        return json_null();
    return json_real(round(hours * 1e6) / 1e6 + 0.0); /* adding 0.0 turns -0.0 into 0.0 */
}

json_t *cost_to_json(const struct units *units, const struct amounts *cost)
{
    json_t *object = json_object();
    for (int unit = 0; unit < units->count; unit++)
        json_object_set_new(object, units->of[unit].key, hours_to_json(cost->of[unit]));
    return object;
}

json_t *labels_to_json(const struct units *units)
{
    json_t *object = json_object();
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++)
        json_object_set_new(object, units->of[unit].key, json_text(units->of[unit].label));
    return object;
}

static const struct policy *policy_of(const struct statement *statement)
{
    return statement->meter->totals->policy;
}

static void past_books_destroy(void *data)
{
    struct past_books *past = data;
    books_destroy(past->books);
    g_free(past);
}

GPtrArray *statement_past_books(const struct policy *policy, struct period span, time_t now)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(past_books_destroy);
    for (guint i = 0; i <= policy->allocations->len; i++) {
        /* The last round is for all runs, which are reported as priority counts them. */
        const struct allocation *allocation = NULL;
        struct cycle cycle = {.kind = policy->priority.period};
        if (i < policy->allocations->len) {
            allocation = policy->allocations->pdata[i];
            cycle = allocation->cycle;
        }
        /* The totals keep every award. */
        for (time_t at = span.start; cycle.kind != PERIOD_AWARD && at < span.end;) {
            struct period period = cycle_at(policy->zone, cycle, at);
            if (period.end > now)
                break;
            struct past_books *past = g_new(struct past_books, 1);
            *past = (struct past_books){allocation, period, NULL};
            g_ptr_array_add(list, past);
            at = period.end;
        }
    }
    return list;
}

/* When the hours will be gone, at the period's average rate so far; null if they will last. */
static json_t *runs_out(const struct statement *statement, const struct balance *balance, int unit)
{
    double used = balance->used.of[unit];
    double elapsed = (double)(statement->now - balance->period.start);
    if (used <= 0 || statement->now >= balance->period.end)
        return json_null();
    double at = (double)statement->now +
                fmax(0, balance->granted.of[unit] - used) / used * fmax(elapsed, 1);
    if (at < (double)balance->period.end)
        return json_string(show_instant(policy_of(statement)->zone, (time_t)at).text);
    return json_null();
}

static json_t *users_to_json(const struct statement *statement, GHashTable *users)
{
    const struct units *units = &policy_of(statement)->units;
    json_t *list = json_array();
    if (!users)
        return list;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(users), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        if (statement->only_user && strcmp(name->data, statement->only_user) != 0)
            continue;
        const struct member_usage *seconds = g_hash_table_lookup(users, name->data);
        json_t *user = json_pack("{s:o}", "user", json_text(name->data));
        for (int unit = 0; unit < units->count; unit++)
            json_object_set_new(user, units->of[unit].key,
                                hours_to_json(seconds->used.of[unit] / 3600));
        json_array_append_new(list, user);
    }
    return list;
}

static bool refuses(const struct allocation *allocation, const char *account)
{
    return !allocation->audit && !allocation_covers(allocation, account);
}

/* The enforced allocations in which the account has no part. They refuse the jobs that they cover.
 */
static json_t *refusers_to_json(const struct policy *policy, const char *account)
{
    json_t *list = json_array();
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (refuses(allocation, account))
            json_array_append_new(list, json_text(allocation->name));
    }
    return list;
}

/* What an account that has no allocation may use: nothing, if one that covers all jobs refuses it.
 */
static struct amounts figures_without_allocation(const struct policy *policy, const char *account)
{
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (refuses(allocation, account) && !allocation->selector.when &&
            !allocation->selector.unless)
            return amounts_all(0);
    }
    return amounts_all(INFINITY);
}

static json_t *balance_to_json(const struct statement *statement, const char *account,
                               const struct allocation *allocation, const struct balance *balance)
{
    GTimeZone *zone = policy_of(statement)->zone;
    const char *name = NULL;
    if (allocation)
        name = allocation->name;
    json_t *object =
        json_pack("{s:o, s:o, s:b, s:s, s:s}", "account", json_text(account), "allocation",
                  json_text(name), "enforced", allocation && !allocation->audit, "start",
                  show_instant(zone, balance->period.start).text, "end",
                  show_instant(zone, balance->period.end).text);
    const struct units *units = &policy_of(statement)->units;
    json_t *by_key = json_object();
    for (int unit = 0; unit < units->count; unit++) {
        json_t *figures = json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "granted",
                                    hours_to_json(balance->granted.of[unit]), "used",
                                    hours_to_json(balance->used.of[unit]), "committed",
                                    hours_to_json(balance->committed.of[unit]), "available",
                                    hours_to_json(balance->available.of[unit]), "carried",
                                    hours_to_json(balance->carried.of[unit]), "borrowable",
                                    hours_to_json(balance->borrowable.of[unit]), "runs_out",
                                    runs_out(statement, balance, unit));
        if (unit < UNITS_BUILT_IN)
            json_object_set(object, units->of[unit].key, figures);
        json_object_set_new(by_key, units->of[unit].key, figures);
    }
    json_object_set_new(object, "units", by_key);
    return object;
}

/* Where the figures of one period are looked up. */
struct lookup {
    const struct usage_source *source;
    const struct usage_table *table; /* NULL if it has not been read */
};

/* `allocation` may be NULL. */
static struct lookup lookup_for(const struct statement *statement,
                                const struct allocation *allocation, time_t at)
{
    for (guint i = 0; statement->past && i < statement->past->len; i++) {
        const struct past_books *past = statement->past->pdata[i];
        if (past->allocation == allocation && period_holds(past->period, at))
            return (struct lookup){&past->books->source, past->books->table};
    }
    const struct meter *meter = statement->meter;
    if (allocation)
        return (struct lookup){&meter->usage_source, usage_totals_table(meter->totals, allocation)};
    return (struct lookup){&meter->usage_source, meter->totals->overall};
}

/* Adds the balance of the period that holds `at`, and sets `end` to that period's. */
static bool add_period(const struct statement *statement, const char *account,
                       const struct allocation *allocation, time_t at, time_t *end,
                       json_t *balances)
{
    const struct policy *policy = policy_of(statement);
    struct lookup lookup = lookup_for(statement, allocation, at);
    struct balance balance;
    if (!lookup.table)
        return false;
    if (allocation) {
        if (!allocation_balance(lookup.source, allocation, account, at, &balance))
            return false;
    } else {
        struct account_totals totals;
        if (!usage_table_of_account(lookup.table, account, NULL, at, &totals))
            return false;
        struct amounts figures = figures_without_allocation(policy, account);
        balance_set(&balance, NULL, &figures, &totals, NULL);
    }
    json_t *object = balance_to_json(statement, account, allocation, &balance);
    json_object_set_new(object, "users",
                        users_to_json(statement, usage_table_users(lookup.table, account, at)));
    json_object_set_new(object, "refused_by", refusers_to_json(policy, account));
    json_array_append_new(balances, object);
    *end = balance.period.end;
    return true;
}

static bool add_calendar_periods(const struct statement *statement, const char *account,
                                 const struct allocation *allocation, json_t *balances)
{
    for (time_t at = statement->span.start; at < statement->span.end;)
        if (!add_period(statement, account, allocation, at, &at, balances))
            return false;
    return true;
}

/* Those that overlap the span. With none, it is the next, or else the last. */
static bool add_awards(const struct statement *statement, const struct payer *payer,
                       const struct allocation *allocation, json_t *balances)
{
    const GArray *awards = payer->budget->awards;
    for (guint i = 0, added = 0; i < awards->len; i++) {
        struct period period = g_array_index(awards, struct award, i).period;
        if (period.end <= statement->span.start && i + 1 < awards->len)
            continue;
        if (period.start >= statement->span.end && added)
            break;
        if (!add_period(statement, payer->account, allocation, period.start, &period.end, balances))
            return false;
        added++;
    }
    return true;
}

static bool add_payer(const struct statement *statement, const struct payer *payer,
                      const struct allocation *allocation, json_t *balances)
{
    if (allocation->cycle.kind == PERIOD_AWARD)
        return add_awards(statement, payer, allocation, balances);
    return add_calendar_periods(statement, payer->account, allocation, balances);
}

bool statement_add(const struct statement *statement, const char *account, json_t *balances)
{
    const GPtrArray *allocations = policy_of(statement)->allocations;
    size_t before = json_array_size(balances);
    for (guint i = 0; i < allocations->len; i++) {
        struct payer payers[TREE_DEPTH_MAX];
        int count = allocation_payers(allocations->pdata[i], account, payers);
        for (int j = 0; j < count; j++)
            if (!add_payer(statement, &payers[j], allocations->pdata[i], balances))
                return false;
    }
    if (json_array_size(balances) > before)
        return true;
    return add_calendar_periods(statement, account, NULL, balances);
}
