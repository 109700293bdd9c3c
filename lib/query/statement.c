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

json_t *cost_to_json(const struct amounts *cost)
{
    json_t *object = json_object();
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        json_object_set_new(object, units[unit].key, hours_to_json(cost->of[unit]));
    return object;
}

/* With no allocation, usage is reported as priority counts it. */
static const struct selector *selector_of(const struct allocation *allocation)
{
    if (!allocation)
        return NULL;
    return &allocation->selector;
}

static enum period_kind kind_of(const struct policy *policy, const struct allocation *allocation)
{
    if (!allocation)
        return policy->priority.period;
    return allocation->period;
}

static const struct usage_table *find_past(const GPtrArray *past, const struct policy *policy,
                                           const struct allocation *allocation, time_t at)
{
    for (guint i = 0; past && i < past->len; i++)
        if (usage_table_is_current(past->pdata[i], at) &&
            usage_table_is(past->pdata[i], policy->zone, selector_of(allocation),
                           kind_of(policy, allocation)))
            return past->pdata[i];
    return NULL;
}

GPtrArray *statement_past_tables(const struct policy *policy, struct period span, time_t now)
{
    GPtrArray *past = g_ptr_array_new_with_free_func((GDestroyNotify)usage_table_destroy);
    for (guint i = 0; i <= policy->allocations->len; i++) {
        const struct allocation *allocation = NULL; /* the last round is for priority's table */
        if (i < policy->allocations->len)
            allocation = policy->allocations->pdata[i];
        enum period_kind kind = kind_of(policy, allocation);
        for (time_t at = span.start; at < span.end;) {
            time_t end = period_at(policy->zone, kind, at).end;
            if (end <= now && !find_past(past, policy, allocation, at))
                g_ptr_array_add(past,
                                usage_table_create(policy, selector_of(allocation), kind, at));
            at = end;
        }
    }
    return past;
}

/* When the hours will be gone, at the period's average rate so far; null if they will last. */
static json_t *runs_out(const struct statement *statement, const struct balance *balance,
                        enum unit unit)
{
    double used = balance->used.of[unit];
    double elapsed = (double)(statement->now - balance->period.start);
    if (used <= 0 || statement->now >= balance->period.end)
        return json_null();
    double at = (double)statement->now +
                fmax(0, balance->granted.of[unit] - used) / used * fmax(elapsed, 1);
    if (at < (double)balance->period.end)
        return json_string(show_instant(statement->totals->policy->zone, (time_t)at).text);
    return json_null();
}

static json_t *users_to_json(const struct statement *statement, GHashTable *users)
{
    json_t *list = json_array();
    if (!users)
        return list;
    g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(users), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        if (statement->only_user && strcmp(name->data, statement->only_user) != 0)
            continue;
        const struct amounts *seconds = g_hash_table_lookup(users, name->data);
        json_t *user = json_pack("{s:o}", "user", json_text(name->data));
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
            json_object_set_new(user, units[unit].key, hours_to_json(seconds->of[unit] / 3600));
        json_array_append_new(list, user);
    }
    return list;
}

static bool refuses(const struct allocation *allocation, const char *account)
{
    return !allocation->audit && !allocation_figures(allocation, account);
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
    GTimeZone *zone = statement->totals->policy->zone;
    const char *name = NULL;
    if (allocation)
        name = allocation->name;
    json_t *object =
        json_pack("{s:o, s:o, s:b, s:s, s:s}", "account", json_text(account), "allocation",
                  json_text(name), "enforced", allocation && !allocation->audit, "start",
                  show_instant(zone, balance->period.start).text, "end",
                  show_instant(zone, balance->period.end).text);
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        json_object_set_new(object, units[unit].key,
                            json_pack("{s:o, s:o, s:o, s:o, s:o}", "granted",
                                      hours_to_json(balance->granted.of[unit]), "used",
                                      hours_to_json(balance->used.of[unit]), "committed",
                                      hours_to_json(balance->committed.of[unit]), "available",
                                      hours_to_json(balance->available.of[unit]), "runs_out",
                                      runs_out(statement, balance, unit)));
    return object;
}

/* The table with the figures for `at`; NULL if it has not been read. `allocation` may be NULL. */
static const struct usage_table *table_for(const struct statement *statement,
                                           const struct allocation *allocation, time_t at)
{
    const struct usage_totals *totals = statement->totals;
    const struct usage_table *past = find_past(statement->past, totals->policy, allocation, at);
    if (past)
        return past;
    if (allocation)
        return usage_totals_table(totals, allocation);
    return totals->overall;
}

static bool add_periods(const struct statement *statement, const char *account,
                        const struct allocation *allocation, const struct amounts *figures,
                        json_t *refusers, json_t *balances)
{
    for (time_t at = statement->span.start; at < statement->span.end;) {
        const struct usage_table *table = table_for(statement, allocation, at);
        if (!table)
            return false;
        struct account_totals account_totals;
        bool known;
        if (allocation)
            known = usage_totals_of_account(statement->totals, table, allocation, account, at,
                                            &account_totals);
        else
            known = usage_table_of_account(table, account, at, &account_totals);
        if (!known)
            return false;
        struct balance balance = balance_of(figures, &account_totals);
        json_t *object = balance_to_json(statement, account, allocation, &balance);
        json_object_set_new(object, "users",
                            users_to_json(statement, usage_table_users(table, account, at)));
        json_object_set(object, "refused_by", refusers);
        json_array_append_new(balances, object);
        at = account_totals.period.end;
    }
    return true;
}

bool statement_add(const struct statement *statement, const char *account, json_t *balances)
{
    const GPtrArray *allocations = statement->totals->policy->allocations;
    g_autoptr(json_t) refusers = refusers_to_json(statement->totals->policy, account);
    bool any = false;
    for (guint i = 0; i < allocations->len; i++) {
        const struct amounts *figures = allocation_figures(allocations->pdata[i], account);
        if (!figures)
            continue;
        if (!add_periods(statement, account, allocations->pdata[i], figures, refusers, balances))
            return false;
        any = true;
    }
    if (any)
        return true;
    struct amounts figures = figures_without_allocation(statement->totals->policy, account);
    return add_periods(statement, account, NULL, &figures, refusers, balances);
}
