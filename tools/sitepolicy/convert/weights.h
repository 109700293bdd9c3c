/* The partitions' TRESBillingWeights. */
#ifndef TOOLS_SITEPOLICY_CONVERT_WEIGHTS_H
#define TOOLS_SITEPOLICY_CONVERT_WEIGHTS_H

#include "tools/sitepolicy/convert/parts.h"

struct weights {
    const char *partition;
    const char *text; /* as slurm.conf has it */
    double cpu, memory_gb, node, gpu;
    /* Each type of GPU that its jobs can get, in lower case -> the weight that it has beside `gpu`.
     * "" stands for GPUs with no type. */
    json_t *gpu_types;
};

/* One struct weights for each partition that has any. Reports the weights that it cannot keep. */
GPtrArray *read_weights(struct conversion *conversion);

/* The largest weight of a type of GPU that is less than `limit`, or -1. */
double next_type_weight(const struct weights *weights, double limit);
bool type_weights_differ(const struct weights *weights);
bool weighs_gpus(const struct weights *weights);

#endif
