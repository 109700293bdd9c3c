/* Each cluster's rows for the shared figures. All of this needs a transaction. `names` is from
 * names_read. */
#ifndef TOOLS_SITEPOLICY_CENTRE_STAKES_H
#define TOOLS_SITEPOLICY_CENTRE_STAKES_H

#include "lib/centre/plan.h"
#include "tools/sitepolicy/centre/clusters.h"

/* Those (struct stake) that bear on a plan at `now`. */
GArray *stakes_read(struct centre *centre, const struct policy *policy, GHashTable *names,
                    const GArray *clusters, time_t now);

void stakes_write(struct centre *centre, GHashTable *names, const struct centre_cluster *own,
                  const struct plan *plan);

/* Frees what the cluster holds of allocations that it no longer shares, and of units that it no
 * longer has. Its controller must have answered for slices among which there are none of those. */
void stakes_free_unshared(struct centre *centre, const struct policy *policy, GHashTable *names,
                          const struct centre_cluster *own, time_t now);

#endif
