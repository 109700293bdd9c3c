/* When each account and member would have run out, in usage totals that keep their history. */
#include "lib/accounting/exhaustion.h"

#include <string.h>

#include "lib/accounting/balance.h"

#define ROUNDING_HOURS 1e-6

/* One account's period, in which to look. */
struct search {
    const struct usage_source *source;
    const struct allocation *allocation;
    const char *account;
    const struct account_usage *usage;
    GArray *found;
};

/* What had been used so many seconds into the period, in seconds. */
static double used_by(const GPtrArray *charges, int unit, uint32_t moment)
{
    double seconds = 0;
    for (guint i = 0; i < charges->len; i++) {
        const struct charge *charge = charges->pdata[i];
        if (charge->from < moment)
            seconds += (double)charge->per_hour[unit] * (MIN(charge->to, moment) - charge->from);
    }
    return seconds;
}

/* The first second of the period by which `hours` had been used. A run that outlasts an award is
 * still charged to it, so that may be after its end. */
static uint32_t time_of_use(const GPtrArray *charges, int unit, double hours)
{
    uint32_t early = 0;
    uint32_t late = 0;
    for (guint i = 0; i < charges->len; i++)
        late = MAX(late, ((const struct charge *)charges->pdata[i])->to);
    while (early < late) {
        uint32_t middle = early + (late - early) / 2;
        double seconds = used_by(charges, unit, middle);
        if (seconds > 0 && seconds >= hours * 3600)
            late = middle;
        else
            early = middle + 1;
    }
    return early;
}

/* The charges (const struct charge *) of that member, or for NULL all. */
static GPtrArray *charges_of(const struct account_usage *usage, const char *member)
{
    GQuark user = g_quark_try_string(member);
    GPtrArray *charges = g_ptr_array_new();
    for (guint i = 0; i < usage->charges->len; i++) {
        const struct charge *charge = account_usage_charge(usage, i);
        if (!member || charge->user == user)
            g_ptr_array_add(charges, (void *)charge);
    }
    return charges;
}

static void add_if_exhausted(const struct search *search, const char *member,
                             const struct balance *balance)
{
    const struct units *units = search->allocation->units;
    g_autoptr(GPtrArray) charges = NULL;
    struct exhaustion first = {.allocation = search->allocation->name,
                               .account = search->account,
                               .member = member,
                               .period = search->usage->period};
    for (int unit = 0; unit < units->count; unit++) {
        double granted = balance->granted.of[unit] + balance->borrowable.of[unit];
        if (balance->used.of[unit] <= granted + ROUNDING_HOURS)
            continue;
        if (!charges)
            charges = charges_of(search->usage, member);
        time_t at = first.period.start + time_of_use(charges, unit, granted);
        if (first.unit && first.at <= at)
            continue;
        first.unit = &units->of[unit];
        first.at = at;
        first.granted = granted;
        first.used = balance->used.of[unit];
    }
    if (first.unit)
        g_array_append_val(search->found, first);
}

static void search_period(const struct search *search, const struct budget *budget)
{
    struct balance whole;
    if (!search->usage->charges ||
        !allocation_balance(search->source, search->allocation, search->account,
                            search->usage->period.start, &whole))
        return;
    add_if_exhausted(search, NULL, &whole);
    GHashTableIter each;
    g_hash_table_iter_init(&each, search->usage->users);
    for (const char *user; g_hash_table_iter_next(&each, (void **)&user, NULL);) {
        const struct member_limit *limit = budget_member(budget, user);
        struct balance own;
        if (limit && member_balance(search->source, search->allocation, search->account, user,
                                    limit, &whole, &own))
            add_if_exhausted(search, user, &own);
    }
}

static int by_time(const void *left, const void *right)
{
    const struct exhaustion *a = left;
    const struct exhaustion *b = right;
    if (a->at != b->at)
        return COMPARE(a->at, b->at);
    int order = strcmp(a->account, b->account);
    if (!order)
        order = strcmp(a->allocation, b->allocation);
    if (!order)
        order = g_strcmp0(a->member, b->member);
    return order;
}

GArray *exhaustions_find(const struct meter *meter)
{
    const struct usage_totals *totals = meter->totals;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(struct exhaustion));
    for (guint i = 0; i < totals->policy->allocations->len; i++) {
        const struct allocation *allocation = totals->policy->allocations->pdata[i];
        const struct usage_table *table = totals->of_allocation[i];
        g_autoptr(GList) accounts = usage_table_accounts(table);
        for (const GList *account = accounts; account; account = account->next) {
            const struct budget *budget = allocation_budget(allocation, account->data);
            const GArray *periods = usage_table_periods_of(table, account->data);
            struct search search = {&meter->usage_source, allocation, account->data, NULL, found};
            for (guint p = 0; budget && p < periods->len; p++) {
                search.usage = &g_array_index(periods, struct account_usage, p);
                search_period(&search, budget);
            }
        }
    }
    g_array_sort(found, by_time);
    return found;
}
