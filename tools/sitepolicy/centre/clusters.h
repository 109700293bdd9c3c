/* The centre's clusters. All of this needs a transaction. */
#ifndef TOOLS_SITEPOLICY_CENTRE_CLUSTERS_H
#define TOOLS_SITEPOLICY_CENTRE_CLUSTERS_H

#include "lib/ledger/slices.h"
#include "tools/sitepolicy/centre/database.h"

/* The texts are interned. */
struct centre_cluster {
    int64_t id;
    const char *name;
    const char *ledger; /* the id of the one that it syncs; "" if that is not known yet */
    int64_t serial;     /* of the last question on which it made a move */
    time_t synced;      /* when its controller last answered; 0 if never */
    bool retired;
    bool unheard; /* the database has lost data since, so it may hold more than its rows say */
    const char *grants; /* a digest of those that the centre has from it */
    int64_t last_span;  /* that the centre's days include */
    const char *scope;  /* a digest of the shared_scope outside which it holds nothing */
};

/* All of them (struct centre_cluster), in order of name. */
GArray *clusters_read(struct centre *centre);

/* One that has synced in this round. Fails the transaction if it has no row. */
struct centre_cluster cluster_read(struct centre *centre, const char *name);

/* NULL if there is none. */
const struct centre_cluster *cluster_named(const GArray *clusters, const char *name);
const struct centre_cluster *cluster_with_ledger(const GArray *clusters, const char *ledger);

/* "" for one that is not among them. */
const char *cluster_name_of(const GArray *clusters, int64_t id);

/* Whether the ledger is the one that the cluster has been syncing, and is no older than the centre
 * remembers it. `sync` must have been read after `clusters`, or be the question of this move. */
bool cluster_may_sync(const GArray *clusters, const char *name, const struct ledger_sync *sync,
                      GError **error);

/* Gives the cluster a row if it has none, and returns all the clusters. If the ledger remembers a
 * move that the database has lost, every other cluster becomes unheard. */
GArray *clusters_join(struct centre *centre, const char *name, const struct ledger_sync *sync);

/* Frees all that it holds beyond what it has drawn, and counts its commitments as used. */
void cluster_retire(struct centre *centre, const struct centre_cluster *cluster);

/* Makes it a cluster that syncs that ledger under that name, and has sent no grants, charges or
 * days. */
void cluster_start_afresh(struct centre *centre, const struct centre_cluster *cluster,
                          const char *name, const char *ledger);

#endif
