/* The centre's clusters. */
#include "tools/sitepolicy/centre/clusters.h"

#include <string.h>

GArray *clusters_read(struct centre *centre)
{
    GArray *clusters = g_array_new(FALSE, FALSE, sizeof(struct centre_cluster));
    centre_run(centre,
               "SELECT id, name, ledger, serial, synced, retired, unheard, grants, last_span, scope"
               " FROM sitepolicy_clusters ORDER BY name",
               "");
    for (char **row; (row = centre_next(centre));) {
        struct centre_cluster cluster = {
            .id = whole_in(row[0]),
            .name = g_intern_string(row[1]),
            .ledger = g_intern_string(row[2]),
            .serial = whole_in(row[3]),
            .synced = whole_in(row[4]),
            .retired = whole_in(row[5]),
            .unheard = whole_in(row[6]),
            .grants = g_intern_string(row[7]),
            .last_span = whole_in(row[8]),
            .scope = g_intern_string(row[9]),
        };
        g_array_append_val(clusters, cluster);
    }
    return clusters;
}

const struct centre_cluster *cluster_named(const GArray *clusters, const char *name)
{
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *cluster = &g_array_index(clusters, struct centre_cluster, i);
        if (!g_ascii_strcasecmp(cluster->name, name))
            return cluster;
    }
    return NULL;
}

struct centre_cluster cluster_read(struct centre *centre, const char *name)
{
    g_autoptr(GArray) clusters = clusters_read(centre);
    const struct centre_cluster *own = cluster_named(clusters, name);
    if (own)
        return *own;
    centre_fail(centre, "the centre's database has been replaced during this round. Try again.");
    return (struct centre_cluster){0};
}

const struct centre_cluster *cluster_with_ledger(const GArray *clusters, const char *ledger)
{
    for (guint i = 0; *ledger && i < clusters->len; i++) {
        const struct centre_cluster *cluster = &g_array_index(clusters, struct centre_cluster, i);
        if (!strcmp(cluster->ledger, ledger))
            return cluster;
    }
    return NULL;
}

const char *cluster_name_of(const GArray *clusters, int64_t id)
{
    for (guint i = 0; i < clusters->len; i++) {
        const struct centre_cluster *cluster = &g_array_index(clusters, struct centre_cluster, i);
        if (cluster->id == id)
            return cluster->name;
    }
    return g_intern_static_string("");
}

/* NULL if there is none. */
static char *objection_to(const GArray *clusters, const char *name, const struct ledger_sync *sync)
{
    const struct centre_cluster *own = cluster_named(clusters, name);
    const struct centre_cluster *owner = cluster_with_ledger(clusters, sync->id);
    if (owner && owner != own)
        return g_strdup_printf(
            "this is the ledger of the cluster %s, so its usage would count twice. If that cluster "
            "has been renamed to %s, run 'sitepolicy sync --recover'. If not, start a new ledger.",
            owner->name, name);
    if (own && own->retired)
        return g_strdup_printf("%s has been retired, and has no slices. To take part again, run "
                               "'sitepolicy sync --recover'.",
                               name);
    if (own && *own->ledger && own != owner)
        return g_strdup_printf(
            "the centre knows %s by another ledger. If two clusters have that ClusterName, rename "
            "one. If the ledger was lost, import the jobs that it had, and run 'sitepolicy sync "
            "--recover'.",
            name);
    if (sync->copied || (own && own->serial > sync->serial))
        return g_strdup("the ledger has been restored or moved, so this cluster has no slices. "
                        "Import any jobs that it lacks, and run 'sitepolicy sync --recover'.");
    return NULL;
}

bool cluster_may_sync(const GArray *clusters, const char *name, const struct ledger_sync *sync,
                      GError **error)
{
    g_autofree char *objection = objection_to(clusters, name, sync);
    if (objection)
        g_set_error_literal(error, CENTRE_ERROR, CENTRE_ERROR_OTHER, objection);
    return !objection;
}

GArray *clusters_join(struct centre *centre, const char *name, const struct ledger_sync *sync)
{
    g_autoptr(GArray) before = clusters_read(centre);
    const struct centre_cluster *own = cluster_named(before, name);
    if (!own)
        centre_run(centre, "INSERT INTO sitepolicy_clusters (name) VALUES (?)", "t", name);
    if (sync->agreed <= (own ? own->serial : 0))
        return clusters_read(centre);

    /* If this one is unheard, another has noticed the same loss, and some may have synced since. */
    if (!own || !own->unheard)
        centre_run(centre, "UPDATE sitepolicy_clusters SET unheard = NOT retired", "");
    for (guint i = 0; i < sync->peers->len; i++) {
        const struct ledger_peer *peer = &g_array_index(sync->peers, struct ledger_peer, i);
        if (!cluster_named(before, peer->name) && strcmp(peer->name, name) != 0)
            centre_run(centre,
                       "INSERT INTO sitepolicy_clusters (name, retired, unheard) VALUES (?, ?, ?)",
                       "tii", peer->name, (int64_t)peer->retired, (int64_t)!peer->retired);
    }
    return clusters_read(centre);
}

void cluster_retire(struct centre *centre, const struct centre_cluster *cluster)
{
    centre_run(centre, "UPDATE sitepolicy_clusters SET retired = 1, unheard = 0 WHERE id = ?", "i",
               cluster->id);
    centre_run(centre, "DELETE FROM sitepolicy_allocations WHERE cluster = ?", "i", cluster->id);
    centre_run(centre, "UPDATE sitepolicy_stakes SET used = used + committed WHERE cluster = ?",
               "i", cluster->id);
    centre_run(centre,
               "UPDATE sitepolicy_stakes SET held = used, committed = 0, wanted = 0, stated = 0,"
               " takes = 0, limits_members = 0 WHERE cluster = ?",
               "i", cluster->id);
}

void cluster_start_afresh(struct centre *centre, const struct centre_cluster *cluster,
                          const char *name, const char *ledger)
{
    centre_run(centre,
               "UPDATE sitepolicy_clusters SET name = ?, ledger = ?, retired = 0, grants = '',"
               " last_span = 0 WHERE id = ?",
               "tti", name, ledger, cluster->id);
    centre_run(centre, "DELETE FROM sitepolicy_charges WHERE cluster = ?", "i", cluster->id);
    centre_run(centre, "DELETE FROM sitepolicy_days WHERE cluster = ?", "i", cluster->id);
}
