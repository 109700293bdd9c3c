/* Divides a workload's jobs by partition, account, user or size. A job goes by what it asked for,
 * so it is in the same group whatever a policy does to it. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_GROUPS_H
#define TOOLS_SITEPOLICY_SIMULATE_GROUPS_H

#include "lib/simulate/workload.h"

enum division {
    DIVISION_PARTITION,
    DIVISION_ACCOUNT,
    DIVISION_USER,
    DIVISION_SIZE,
    DIVISIONS,
};

extern const char *const division_names[DIVISIONS];

struct group {
    char *name;
    GArray *members; /* of guint: the jobs' places in the workload */
};

/* Of struct group. Sizes are in rising order; of the others, those with the most jobs come first.
 */
GPtrArray *groups_of(const struct workload *workload, const struct cluster *cluster,
                     enum division division);

#endif
