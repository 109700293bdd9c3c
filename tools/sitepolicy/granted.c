/* What accounts have been given, by the policy and by grants. */
#include "tools/sitepolicy/granted.h"

#include <string.h>

#include "lib/util/text.h"
#include "tools/common/command.h"

const struct allocation *allocation_named(const struct policy *policy, const char *name)
{
    const struct allocation *found = policy_allocation(policy, name);
    if (found)
        return found;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation_is_called(allocation, name))
            return allocation;
        append_separated(names, ", ", allocation->name);
    }
    if (!names->len)
        g_string_append(names, "none");
    notice("the policy has no allocation '%s'. It has: %s.", name, names->str);
    return NULL;
}

GPtrArray *policy_account_names(const struct policy *policy)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < policy->accounts->len; i++)
        g_ptr_array_add(names, ((const struct account *)policy->accounts->pdata[i])->name);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        GHashTableIter each;
        g_hash_table_iter_init(&each, allocation->accounts);
        for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
            g_ptr_array_add(names, name);
    }
    return names;
}

struct period grant_period(const struct policy *policy, const struct ledger_grant *grant)
{
    time_t moment = ledger_grant_moment(grant);
    struct period period;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation_is_called(allocation, grant->allocation) &&
            allocation_period(allocation, grant->account, moment, &period))
            return period;
    }
    if (grant->period_end)
        return (struct period){grant->period_start, grant->period_end};
    return period_at(policy->zone, PERIOD_MONTH, moment);
}

static bool is_calendar(GTimeZone *zone, enum period_kind kind, struct period period)
{
    struct period whole = period_at(zone, kind, period.start);
    return whole.start == period.start && whole.end == period.end;
}

char *period_label(GTimeZone *zone, struct period period)
{
    struct shown last = show_date(zone, period.end - 1);
    int month = (int)g_ascii_strtoll(last.text + strlen("2027-"), NULL, 10);
    if (is_calendar(zone, PERIOD_MONTH, period))
        return g_strdup_printf("%.7s", last.text);
    if (is_calendar(zone, PERIOD_QUARTER, period))
        return g_strdup_printf("%.4s-Q%d", last.text, month / PERIOD_QUARTER);
    if (is_calendar(zone, PERIOD_YEAR, period))
        return g_strdup_printf("%.4s", last.text);
    return g_strdup(show_date(zone, period.start).text);
}

json_t *grant_json(const struct policy *policy, const struct ledger_grant *grant)
{
    struct period period = grant_period(policy, grant);
    g_autofree char *label = period_label(policy->zone, period);
    json_t *object = json_pack("{so so ss ss ss}", "account", json_text(grant->account),
                               "allocation", json_text(grant->allocation), "period", label, "start",
                               show_instant(policy->zone, period.start).text, "end",
                               show_instant(policy->zone, period.end).text);
    for (int unit = 0; unit < policy->units.count; unit++)
        json_object_set_new(object, policy->units.of[unit].key, json_real(grant->hours.of[unit]));
    json_object_set_new(object, "made", json_string(show_instant(policy->zone, grant->made).text));
    json_object_set_new(object, "by", json_text(grant->by));
    json_object_set_new(object, "reason", json_text(grant->reason));
    json_object_set_new(object, "id", json_text(grant->id));
    return object;
}
