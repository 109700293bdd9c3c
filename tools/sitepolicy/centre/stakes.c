/* Each cluster's rows for the shared figures. */
#include "tools/sitepolicy/centre/stakes.h"

#include <inttypes.h>
#include <string.h>

#include "lib/accounting/slices.h"

#define COLUMNS                                                                                    \
    "cluster, account, `member`, unit, period_start, period_end, first_day, last_day, stated,"     \
    " takes, is_share, limits_members, figure, above, held, used, committed, wanted"

static struct stake stake_in(char **row, const char *allocation, const GArray *clusters)
{
    return (struct stake){
        .cluster = cluster_name_of(clusters, whole_in(row[0])),
        .id = {allocation,
               g_intern_string(row[1]),
               g_intern_string(row[2]),
               g_intern_string(row[3]),
               {whole_in(row[4]), whole_in(row[5])}},
        .first_day = (int)whole_in(row[6]),
        .last_day = (int)whole_in(row[7]),
        .terms = {.stated = whole_in(row[8]),
                  .takes = whole_in(row[9]),
                  .is_share = whole_in(row[10]),
                  .limits_members = whole_in(row[11]),
                  .figure = real_in(row[12]),
                  .above = g_intern_string(row[13])},
        .held = real_in(row[14]),
        .used = real_in(row[15]),
        .committed = real_in(row[16]),
        .wanted = real_in(row[17]),
    };
}

GArray *stakes_read(struct centre *centre, const struct policy *policy, GHashTable *names,
                    const GArray *clusters, time_t now)
{
    GArray *stakes = g_array_new(FALSE, FALSE, sizeof(struct stake));
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!allocation->shared)
            continue;
        const char *name = g_intern_string(allocation->name);
        centre_run(
            centre,
            "SELECT " COLUMNS " FROM sitepolicy_stakes WHERE allocation = ? AND last_day >= ?",
            "ti", g_hash_table_lookup(names, name), (int64_t)plan_first_day(allocation, now));
        for (char **row; (row = centre_next(centre));) {
            struct stake stake = stake_in(row, name, clusters);
            g_array_append_val(stakes, stake);
        }
    }
    return stakes;
}

static struct shown digest_of_stake(const struct stake *stake)
{
    struct shown start;
    g_snprintf(start.text, sizeof start.text, "%" PRId64, (int64_t)stake->id.period.start);
    return digest_of(stake->id.account, stake->id.member, stake->id.unit, start.text, NULL);
}

void stakes_write(struct centre *centre, GHashTable *names, const struct centre_cluster *own,
                  const struct plan *plan)
{
    struct centre_list gone = {
        centre, "DELETE FROM sitepolicy_stakes WHERE (allocation, last_day, cluster, digest) IN (",
        .tail = ")"};
    for (guint i = 0; i < plan->gone->len; i++) {
        const struct stake *stake = &g_array_index(plan->gone, struct stake, i);
        centre_list_add(&gone, "(?, ?, ?, UNHEX(?))", "tiit",
                        g_hash_table_lookup(names, stake->id.allocation), (int64_t)stake->last_day,
                        own->id, digest_of_stake(stake).text);
    }
    centre_list_finish(&gone);

    struct centre_list changed = {
        centre, .head = "REPLACE INTO sitepolicy_stakes (allocation, digest, " COLUMNS ") VALUES "};
    for (guint i = 0; i < plan->changed->len; i++) {
        const struct stake *stake = &g_array_index(plan->changed, struct stake, i);
        const struct figure_id *id = &stake->id;
        const struct terms *terms = &stake->terms;
        centre_list_add(
            &changed, "(?,UNHEX(?),?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?,?)", "ttitttiiiiiiiidtdddd",
            g_hash_table_lookup(names, id->allocation), digest_of_stake(stake).text, own->id,
            id->account, id->member, id->unit, (int64_t)id->period.start, (int64_t)id->period.end,
            (int64_t)stake->first_day, (int64_t)stake->last_day, (int64_t)terms->stated,
            (int64_t)terms->takes, (int64_t)terms->is_share, (int64_t)terms->limits_members,
            terms->figure, terms->above, stake->held, stake->used, stake->committed, stake->wanted);
    }
    centre_list_finish(&changed);
}

void stakes_free_unshared(struct centre *centre, const struct policy *policy, GHashTable *names,
                          const struct centre_cluster *own, time_t now)
{
    struct shown scope = digest_of(shared_scope(policy), NULL);
    if (!strcmp(scope.text, own->scope))
        return;
    centre_run(centre, "UPDATE sitepolicy_clusters SET scope = ? WHERE id = ?", "ti", scope.text,
               own->id);

    g_autofree char *head = g_strdup_printf(
        "UPDATE sitepolicy_stakes SET held = used + committed, wanted = 0, stated = 0, takes = 0,"
        " limits_members = 0 WHERE cluster = %" PRId64 " AND period_end > %" PRId64
        " AND (allocation, unit) NOT IN (",
        own->id, (int64_t)now);
    /* The list is never empty, and never too long for one statement. */
    struct centre_list kept = {centre, head, .tail = ")"};
    centre_list_add(&kept, "('', '')", "");
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        for (int unit = 0; allocation->shared && unit < policy->units.count; unit++)
            centre_list_add(&kept, "(?, ?)", "tt", g_hash_table_lookup(names, allocation->name),
                            policy->units.of[unit].key);
    }
    centre_list_finish(&kept);
}
