/* Caps, as they bear on one job: what it counts for, and whether it could ever fit. */
#ifndef LIB_CAPS_CAPS_H
#define LIB_CAPS_CAPS_H

#include "lib/rules/setting.h"
#include "lib/rules/verdict.h"

/* What a job counts for against one cap. */
struct load {
    double of[CAP_RESOURCES];
};

/* `reading` is NULL for a running job, as in job_weigh_gpus. */
struct load cap_load(const struct policy *policy, const struct cap *cap,
                     const struct reading *reading, const struct job_size *size);

/* The first resource of which `load` is more than the cap allows; CAP_RESOURCES if none. */
enum cap_resource cap_exceeded(const struct cap *cap, const struct load *load);

/* "8 GPUs", "1 node" */
struct shown show_load(enum cap_resource resource, double amount);

/* A rewrite: gives a job under a cap a known upper size, by setting or lowering `max_nodes`. */
void caps_bound(const struct setting *setting, struct job *job, struct verdict *verdict);

/* A check: refuses a job that exceeds a cap alone, or with the `earlier` components (struct job;
 * may be NULL) of its heterogeneous job. */
void caps_admit(const struct setting *setting, const GPtrArray *earlier,
                const struct reading *reading, struct verdict *verdict);

#endif
