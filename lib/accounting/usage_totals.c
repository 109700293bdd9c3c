/* The figures that are enforced: the grants, and a table for each allocation and for priority. */
#include "lib/accounting/usage_totals.h"

/* A policy has a table for each allocation, and a last one, of all runs, for priority. */
static const struct allocation *subject_at(const struct policy *policy, guint index)
{
    if (index == policy->allocations->len)
        return NULL;
    return policy->allocations->pdata[index];
}

static struct usage_table *find(const GPtrArray *tables, const struct policy *policy, guint index)
{
    for (guint i = 0; i < tables->len; i++)
        if (usage_table_is(tables->pdata[i], policy, subject_at(policy, index)))
            return tables->pdata[i];
    return NULL;
}

/* Gives each subject the first table that fits it, and drops the rest. */
static void assign(struct usage_totals *totals)
{
    guint count = totals->policy->allocations->len;
    totals->of_allocation = g_renew(struct usage_table *, totals->of_allocation, count + 1);
    for (guint i = 0; i <= count; i++)
        totals->of_allocation[i] = find(totals->tables, totals->policy, i);
    totals->overall = totals->of_allocation[count];

    for (guint table = totals->tables->len; table-- > 0;) {
        guint i = 0;
        while (i <= count && totals->of_allocation[i] != totals->tables->pdata[table])
            i++;
        if (i > count)
            g_ptr_array_remove_index(totals->tables, table);
    }
}

struct usage_totals *usage_totals_create(void)
{
    struct usage_totals *totals = g_new0(struct usage_totals, 1);
    totals->tables = g_ptr_array_new_with_free_func((GDestroyNotify)usage_table_destroy);
    totals->grants = grants_create(NULL);
    return totals;
}

void usage_totals_destroy(struct usage_totals *totals)
{
    if (!totals)
        return;
    g_ptr_array_unref(totals->tables);
    grants_destroy(totals->grants);
    g_free(totals->of_allocation);
    g_clear_pointer(&totals->policy, policy_unref);
    g_free(totals);
}

void usage_totals_follow(struct usage_totals *totals, const struct policy *policy)
{
    struct policy *old = totals->policy;
    totals->policy = policy_ref(policy);
    g_clear_pointer(&old, policy_unref);
    assign(totals);
}

GPtrArray *usage_totals_wanted(const struct usage_totals *totals, time_t now, bool all)
{
    GPtrArray *wanted = g_ptr_array_new_with_free_func((GDestroyNotify)usage_table_destroy);
    for (guint i = 0; i <= totals->policy->allocations->len; i++) {
        const struct usage_table *held = totals->of_allocation[i];
        if ((held && !all && usage_table_is_current(held, now)) || find(wanted, totals->policy, i))
            continue;
        g_ptr_array_add(wanted,
                        usage_table_create(totals->policy, subject_at(totals->policy, i), now));
    }
    return wanted;
}

void usage_totals_install(struct usage_totals *totals, GPtrArray *tables)
{
    for (guint i = 0; i < tables->len; i++)
        g_ptr_array_insert(totals->tables, 0, g_steal_pointer(&tables->pdata[i]));
    assign(totals);
}

void usage_totals_keep_history(struct usage_totals *totals)
{
    g_autoptr(GPtrArray) tables = usage_totals_wanted(totals, INSTANT_MAX / 2, true);
    usage_totals_install(totals, tables);
    for (guint i = 0; i < totals->tables->len; i++)
        usage_table_keep_all_periods(totals->tables->pdata[i]);
    for (guint i = 0; i < totals->policy->allocations->len; i++)
        usage_table_keep_charges(totals->of_allocation[i]);
}

void usage_totals_set_grants(struct usage_totals *totals, struct grants *grants)
{
    grants_destroy(totals->grants);
    totals->grants = grants;
}

const struct usage_table *usage_totals_table(const struct usage_totals *totals,
                                             const struct allocation *allocation)
{
    const GPtrArray *allocations = totals->policy->allocations;
    for (guint i = 0; i < allocations->len; i++)
        if (allocations->pdata[i] == allocation)
            return totals->of_allocation[i];
    return NULL;
}

bool account_totals_in(const struct usage_table *table, const struct grants *grants,
                       const struct allocation *allocation, const char *account, const char *member,
                       time_t at, struct account_totals *totals)
{
    if (!table || !usage_table_of_account(table, account, member, at, totals))
        return false;
    if (!member)
        totals->adjusted = grants_sum(grants, allocation, account, totals->period);
    return true;
}
