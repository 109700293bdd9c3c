/* Holds a job with a range of nodes to as many as its caps allow. Slurm picks the nodes only after
 * the gate has let the job through, so the job's largest size must be known to fit. */
#ifndef LIB_GATE_NODE_LIMIT_H
#define LIB_GATE_NODE_LIMIT_H

#include "lib/accounting/load.h"

/* The fewest nodes to which a job can be held. With no range, that allows for a constraint that
 * leaves it only the smallest nodes. */
int64_t node_limit_lowest(const struct estimate *estimate);

/* The most nodes that the caps let the job have, and the cap that says so; UNSET if more nodes make
 * no difference, or its own range fits. `smallest` holds a range to its lower end. */
int64_t caps_node_limit(const struct context *context, const struct estimate *estimate,
                        bool smallest, const struct cap **tightest);

#endif
