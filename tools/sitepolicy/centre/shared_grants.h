/* The centre's copy of each cluster's grants. All of this needs a transaction. `names` is from
 * names_read. */
#ifndef TOOLS_SITEPOLICY_CENTRE_SHARED_GRANTS_H
#define TOOLS_SITEPOLICY_CENTRE_SHARED_GRANTS_H

#include "lib/centre/plan.h"
#include "tools/sitepolicy/centre/clusters.h"

/* Makes the copy of the cluster's own equal to those among `grants` (struct ledger_grant) that are
 * for a shared allocation. */
void shared_grants_write(struct centre *centre, const struct policy *policy, GHashTable *names,
                         const struct centre_cluster *own, const GPtrArray *grants);

/* Those (struct shared_grant) that bear on a plan at `now`, the earliest made first. */
GArray *shared_grants_read(struct centre *centre, const struct policy *policy, GHashTable *names,
                           const GArray *clusters, time_t now);

/* Adds a line (char *) to `losses` for each that the cluster has sent, and `grants` lack. */
void shared_grants_find_lost(struct centre *centre, const struct policy *policy,
                             const struct centre_cluster *own, const GPtrArray *grants,
                             GPtrArray *losses);

#endif
