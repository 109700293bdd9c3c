/* When each account would have run out, in usage totals that keep their history. */
#include "lib/accounting/exhaustion.h"

#include <string.h>

#include "lib/accounting/balance.h"

#define ROUNDING_HOURS 1e-6

/* What had been used so many seconds into the period, in seconds. */
static double used_by(const struct account_usage *usage, int unit, uint32_t moment)
{
    double seconds = 0;
    for (guint i = 0; i < usage->charges->len; i++) {
        const struct charge *charge = account_usage_charge(usage, i);
        if (charge->from < moment)
            seconds += (double)charge->per_hour[unit] * (MIN(charge->to, moment) - charge->from);
    }
    return seconds;
}

/* The first second by which `hours` had been used. */
static time_t time_of_use(const struct account_usage *usage, int unit, double hours)
{
    uint32_t early = 0;
    uint32_t late = (uint32_t)(usage->period.end - usage->period.start);
    while (early < late) {
        uint32_t middle = early + (late - early) / 2;
        double seconds = used_by(usage, unit, middle);
        if (seconds > 0 && seconds >= hours * 3600)
            late = middle;
        else
            early = middle + 1;
    }
    return usage->period.start + early;
}

static void add_if_exhausted(const struct meter *meter, const struct allocation *allocation,
                             const char *account, const struct account_usage *usage, GArray *found)
{
    struct balance balance;
    if (!usage->charges || !allocation_balance(&meter->usage_source, allocation, account,
                                               usage->period.start, &balance))
        return;
    struct amounts granted = balance.granted;
    amounts_add(&granted, &balance.borrowable, 1);
    struct exhaustion first = {0};
    for (int unit = 0; unit < allocation->units->count; unit++) {
        double used = usage->used.of[unit] / 3600;
        if (used <= granted.of[unit] + ROUNDING_HOURS)
            continue;
        time_t at = time_of_use(usage, unit, granted.of[unit]);
        if (!first.at || at < first.at)
            first = (struct exhaustion){
                allocation->name, account, usage->period, &allocation->units->of[unit], at,
                granted.of[unit], used};
    }
    if (first.at)
        g_array_append_val(found, first);
}

static int by_time(const void *left, const void *right)
{
    const struct exhaustion *a = left;
    const struct exhaustion *b = right;
    if (a->at != b->at)
        return COMPARE(a->at, b->at);
    int order = strcmp(a->account, b->account);
    if (order)
        return order;
    return strcmp(a->allocation, b->allocation);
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
            if (!allocation_budget(allocation, account->data))
                continue;
            const GArray *periods = usage_table_periods_of(table, account->data);
            for (guint p = 0; p < periods->len; p++)
                add_if_exhausted(meter, allocation, account->data,
                                 &g_array_index(periods, struct account_usage, p), found);
        }
    }
    g_array_sort(found, by_time);
    return found;
}
