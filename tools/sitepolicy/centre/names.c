/* The allocations as the centre knows them. */
#include "tools/sitepolicy/centre/names.h"

#include "lib/accounting/slices.h"
#include "lib/util/text.h"

/* `known` is the centre's table. An earlier name comes first, as the others go by that. */
static const char *centres_name(GHashTable *known, const struct allocation *allocation)
{
    for (char **name = allocation->was; *name; name++)
        if (g_hash_table_contains(known, *name))
            return g_hash_table_lookup(known, *name);
    if (g_hash_table_contains(known, allocation->name))
        return g_hash_table_lookup(known, allocation->name);
    return g_intern_string(allocation->name);
}

static void record_name(struct centre *centre, GHashTable *known, const char *name,
                        const char *first)
{
    const char *recorded = g_hash_table_lookup(known, name);
    if (!recorded)
        centre_run(centre, "INSERT IGNORE INTO sitepolicy_names VALUES (?, ?)", "tt", name, first);
    else if (recorded != first)
        centre_fail(centre,
                    "the centre has shared '%s' and '%s' as two allocations, and \"was\" cannot "
                    "make one of them. Give this one a name that is new.",
                    recorded, first);
}

GHashTable *names_read(struct centre *centre, const struct policy *policy, bool record)
{
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    centre_run(centre, "SELECT name, first_name FROM sitepolicy_names", "");
    for (char **row; (row = centre_next(centre));)
        g_hash_table_insert(known, (char *)g_intern_string(row[0]),
                            (char *)g_intern_string(row[1]));

    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        char *first = (char *)centres_name(known, allocation);
        if (allocation->shared && !g_hash_table_add(taken, first))
            centre_fail(centre,
                        "two of the policy's allocations have been shared as '%s'. Give one a "
                        "name that is new.",
                        first);
        g_hash_table_insert(names, allocation->name, first);
        for (char **name = allocation->was; *name; name++)
            g_hash_table_insert(names, *name, first);
        if (!record || !allocation->shared)
            continue;
        record_name(centre, known, allocation->name, first);
        for (char **name = allocation->was; *name; name++)
            record_name(centre, known, *name, first);
    }
    return names;
}

static const char *treatment(bool shared, bool binds)
{
    if (!shared)
        return "not shared";
    if (!binds)
        return "shared, but audited or demoting";
    return "shared and enforced";
}

/* False while no other cluster has told the centre of its allocations. */
static bool all_others_lack(struct centre *centre, const struct centre_cluster *own,
                            const char *name)
{
    centre_run(centre, "SELECT SUM(allocation = ?) FROM sitepolicy_allocations WHERE cluster <> ?",
               "ti", name, own->id);
    char **row = centre_next(centre);
    return row && row[0] && whole_in(row[0]) == 0;
}

void names_compare(struct centre *centre, const struct policy *policy, GHashTable *names,
                   const GArray *clusters, const struct centre_cluster *own,
                   GPtrArray *disagreements)
{
    centre_run(centre, "DELETE FROM sitepolicy_allocations WHERE cluster = ?", "i", own->id);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        const char *name = g_hash_table_lookup(names, allocation->name);
        bool binds = allocation_needs_slices(allocation);
        centre_run(centre, "REPLACE INTO sitepolicy_allocations VALUES (?, ?, ?, ?)", "itii",
                   own->id, name, (int64_t)allocation->shared, (int64_t)binds);
        centre_run(centre,
                   "SELECT cluster, shared, binds FROM sitepolicy_allocations"
                   " WHERE allocation = ? AND (shared <> ? OR binds <> ?) ORDER BY cluster",
                   "tii", name, (int64_t)allocation->shared, (int64_t)binds);
        for (char **row; (row = centre_next(centre));)
            add_line(disagreements,
                     "the allocation '%s' is %s here, and %s on %s. The centre can overspend it.",
                     allocation->name, treatment(allocation->shared, binds),
                     treatment(whole_in(row[1]), whole_in(row[2])),
                     cluster_name_of(clusters, whole_in(row[0])));
        if (allocation->shared && all_others_lack(centre, own, name))
            add_line(disagreements,
                     "the allocation '%s' is shared, but no other cluster has one of that name, so "
                     "it binds only this cluster's jobs. Give it the same name on each.",
                     allocation->name);
    }
}
