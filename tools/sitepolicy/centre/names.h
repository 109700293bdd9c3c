/* The allocations as the centre knows them. It keeps each under the first name that it heard for
 * it, so that the clusters need not all rename one at the same moment. All of this needs a
 * transaction.
 */
#ifndef TOOLS_SITEPOLICY_CENTRE_NAMES_H
#define TOOLS_SITEPOLICY_CENTRE_NAMES_H

#include "lib/policy/policy.h"
#include "tools/sitepolicy/centre/clusters.h"

/* Returns a table from each of the policy's names for an allocation, with its earlier ones, to the
 * centre's, which is interned. With `record`, the centre learns the names that it lacks. */
GHashTable *names_read(struct centre *centre, const struct policy *policy, bool record);

/* Says which of its allocations the cluster shares, and adds a line (char *) to `disagreements` for
 * each that another cluster treats otherwise. */
void names_compare(struct centre *centre, const struct policy *policy, GHashTable *names,
                   const GArray *clusters, const struct centre_cluster *own,
                   GPtrArray *disagreements);

#endif
