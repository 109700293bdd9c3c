/* The centre's copy of each cluster's grants. */
#include "tools/sitepolicy/centre/shared_grants.h"

#include <string.h>

#include "lib/accounting/slices.h"
#include "lib/util/text.h"

/* A ledger only adds grants, so their number tells whether there are new ones. The policy says
 * which of the old ones are shared, and on what day each falls. */
static struct shown digest_of_grants(const struct policy *policy, const GPtrArray *grants)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        for (char **name = allocation->was; *name; name++)
            g_string_append_printf(names, "%s was %s\n", allocation->name, *name);
    }
    struct shown count;
    g_snprintf(count.text, sizeof count.text, "%u", grants->len);
    return digest_of(count.text, shared_scope(policy), names->str, or_empty(policy->zone_name),
                     NULL);
}

static void add_grant(struct centre_list *list, const struct policy *policy, int64_t cluster,
                      int64_t number, const char *allocation, const struct ledger_grant *grant)
{
    int64_t day = day_number(policy->zone, ledger_grant_moment(grant));
    int64_t end = MAX(grant->period_end, ledger_grant_moment(grant) + 1);
    for (int unit = 0; unit < policy->units.count; unit++)
        if (grant->hours.of[unit] != 0)
            centre_list_add(list, "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", "iittttiiiditt",
                            cluster, number, policy->units.of[unit].key, allocation, grant->account,
                            grant->id, (int64_t)grant->period_start, end, day,
                            grant->hours.of[unit], (int64_t)grant->made, grant->by, grant->reason);
}

void shared_grants_write(struct centre *centre, const struct policy *policy, GHashTable *names,
                         const struct centre_cluster *own, const GPtrArray *grants)
{
    struct shown digest = digest_of_grants(policy, grants);
    if (!strcmp(digest.text, own->grants))
        return;
    centre_run(centre, "UPDATE sitepolicy_clusters SET grants = ? WHERE id = ?", "ti", digest.text,
               own->id);
    centre_run(centre, "DELETE FROM sitepolicy_grants WHERE cluster = ?", "i", own->id);
    struct centre_list list = {centre, .head = "INSERT INTO sitepolicy_grants VALUES "};
    for (guint i = 0; i < grants->len; i++) {
        const struct ledger_grant *grant = grants->pdata[i];
        const struct allocation *allocation = policy_shared_allocation(policy, grant->allocation);
        if (allocation)
            add_grant(&list, policy, own->id, i, g_hash_table_lookup(names, allocation->name),
                      grant);
    }
    centre_list_finish(&list);
}

GArray *shared_grants_read(struct centre *centre, const struct policy *policy, GHashTable *names,
                           const GArray *clusters, time_t now)
{
    GArray *grants = g_array_new(FALSE, FALSE, sizeof(struct shared_grant));
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!allocation->shared)
            continue;
        centre_run(centre,
                   "SELECT account, unit, given_id, cluster, period_start, period_end, day, hours"
                   " FROM sitepolicy_grants WHERE allocation = ? AND day >= ?"
                   " ORDER BY made, cluster, number",
                   "ti", g_hash_table_lookup(names, allocation->name),
                   (int64_t)plan_first_day(allocation, now));
        for (char **row; (row = centre_next(centre));) {
            struct shared_grant grant = {
                .allocation = g_intern_string(allocation->name),
                .account = g_intern_string(row[0]),
                .unit = g_intern_string(row[1]),
                .id = g_intern_string(row[2]),
                .cluster = cluster_name_of(clusters, whole_in(row[3])),
                .period = {whole_in(row[4]), whole_in(row[5])},
                .day = (int)whole_in(row[6]),
                .hours = real_in(row[7]),
            };
            g_array_append_val(grants, grant);
        }
    }
    return grants;
}

/* Takes it out of `left`. A grant that has been made again has a later time, and may have another
 * reason. */
static bool take_like(GPtrArray *left, char **row, int unit)
{
    for (guint i = 0; i < left->len; i++) {
        const struct ledger_grant *grant = left->pdata[i];
        if (!strcmp(grant->account, row[0]) && grant->hours.of[unit] == real_in(row[1]) &&
            grant->period_start == whole_in(row[2])) {
            g_ptr_array_remove_index(left, i);
            return true;
        }
    }
    return false;
}

void shared_grants_find_lost(struct centre *centre, const struct policy *policy,
                             const struct centre_cluster *own, const GPtrArray *grants,
                             GPtrArray *losses)
{
    for (int unit = 0; unit < policy->units.count; unit++) {
        g_autoptr(GPtrArray) left = g_ptr_array_new();
        for (guint i = 0; i < grants->len; i++)
            g_ptr_array_add(left, grants->pdata[i]);
        const char *key = policy->units.of[unit].key;
        centre_run(centre,
                   "SELECT account, hours, period_start, allocation, reason FROM sitepolicy_grants"
                   " WHERE cluster = ? AND unit = ? ORDER BY number",
                   "it", own->id, key);
        for (char **row; (row = centre_next(centre));)
            if (!take_like(left, row, unit))
                add_line(losses, "the ledger lacks a grant of %s=%s to %s in '%s' from %s (%s).",
                         key, row[1], row[0], row[3],
                         show_date(policy->zone, whole_in(row[2])).text, row[4]);
    }
}
