/* Divides a workload's jobs by partition, account, user or size. A job goes by what it asked for,
 * so it is in the same group whatever a policy does to it. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_GROUPS_H
#define TOOLS_SITEPOLICY_SIMULATE_GROUPS_H

#include "lib/simulate/workload.h"

enum grouping {
    GROUPING_PARTITION,
    GROUPING_ACCOUNT,
    GROUPING_USER,
    GROUPING_SIZE,
    GROUPINGS,
};

extern const char *const grouping_names[GROUPINGS];

struct group {
    char *name;
    GArray *members; /* of guint: the jobs' places in the workload */
};

/* Of struct group. Sizes are in rising order; of the others, those with the most jobs come first. */
GPtrArray *groups_of(const struct workload *workload, const struct cluster *cluster,
                     enum grouping grouping);

#endif
