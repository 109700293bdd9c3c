/* The centre's totals of each cluster's usage by the day. */
#include "tools/sitepolicy/centre/days.h"

#include "tools/sitepolicy/centre/clusters.h"

/* A total has a row for each unit that it uses. The first unit's also has its jobs. */
static void add_total(struct centre_list *list, int64_t cluster, const struct units *units,
                      const struct day_total *total)
{
    const struct day_names *names = &total->names;
    for (int unit = 0; unit < units->count; unit++) {
        int64_t is_first = unit == 0;
        if (!is_first && total->cost.of[unit] == 0)
            continue;
        const char *key = units->of[unit].key;
        struct shown digest =
            digest_of(names->account, names->user, names->partition, names->qos, key, NULL);
        centre_list_add(list, "(?,?,?,?,UNHEX(?),?,?,?,?,?,?,?)", "iiiittttttdi", cluster,
                        (int64_t)total->open, (int64_t)total->day, (int64_t)total->start_day,
                        digest.text, names->account, names->user, names->partition, names->qos, key,
                        total->cost.of[unit], is_first * total->jobs);
    }
}

static void write_totals(struct centre *centre, int64_t cluster, const struct units *units,
                         const struct daily *daily)
{
    centre_run(centre, "UPDATE sitepolicy_clusters SET last_span = ? WHERE id = ?", "ii",
               daily->last_span, cluster);
    centre_run(centre, "DELETE FROM sitepolicy_days WHERE cluster = ? AND running = 1", "i",
               cluster);
    struct centre_list list = {centre, "INSERT INTO sitepolicy_days VALUES ",
                               .tail = " ON DUPLICATE KEY UPDATE cost = cost + VALUES(cost),"
                                       " jobs = jobs + VALUES(jobs)"};
    GHashTableIter each;
    g_hash_table_iter_init(&each, daily->totals);
    for (const struct day_total *total; g_hash_table_iter_next(&each, (void **)&total, NULL);)
        add_total(&list, cluster, units, total);
    centre_list_finish(&list);
}

/* The ledger is read between two transactions, so that a slow disk holds up no other cluster. */
static bool send_some(struct centre *centre, const char *cluster, struct ledger *ledger,
                      const struct policy *policy, bool *more, GError **error)
{
    centre_begin(centre, CENTRE_READ);
    struct centre_cluster before = cluster_read(centre, cluster);
    g_auto(daily_t) daily = {0};
    g_auto(ledger_sync_t) sync = {0};
    if (!centre_end(centre, error) ||
        !daily_read(&daily, ledger, policy, before.last_span, error) ||
        !ledger_peek_sync(ledger, &sync, error))
        return false;
    *more = daily.more;

    centre_begin(centre, CENTRE_WRITE);
    struct centre_cluster own = cluster_read(centre, cluster);
    if (own.last_span != before.last_span || own.ledger != sync.id || sync.copied)
        centre_fail(centre, "another sync has run during this round, or the ledger was replaced. "
                            "Try again.");
    write_totals(centre, own.id, &policy->units, &daily);
    return centre_end(centre, error);
}

bool days_send(struct centre *centre, const char *cluster, struct ledger *ledger,
               const struct policy *policy, GError **error)
{
    for (bool more = true; more;)
        if (!send_some(centre, cluster, ledger, policy, &more, error))
            return false;
    return true;
}
