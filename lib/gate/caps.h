/* Caps, as they bear on one job: what it counts for, and whether it could ever fit. */
#ifndef LIB_GATE_CAPS_H
#define LIB_GATE_CAPS_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* What a job counts for against one cap. */
struct load {
    double of[CAP_RESOURCES];
};

/* `estimate` is NULL for a running job, as in job_weigh_gpus. GPUs count only if it limits them. */
struct load cap_load(const struct policy *policy, const struct cap *cap,
                     const struct estimate *estimate, const struct job_size *size);

void load_add(struct load *sum, const struct load *load, double sign);

/* The first resource in which `load`, on top of `held` (which may be NULL), would pass the cap;
 * CAP_RESOURCES if none. A resource that `load` does not use is never the cause. */
enum cap_resource cap_exceeded(const struct cap *cap, const struct load *held,
                               const struct load *load);

/* The user or account against whom the cap counts the job; NULL if it does not apply. */
const char *cap_holder(const struct cap *cap, const struct job_facts *facts);

/* "8 GPUs", "1 node" */
struct shown show_load(enum cap_resource resource, double amount);

/* The most nodes that the caps let the job have, and the cap that says so; UNSET if more nodes make
 * no difference, or its own range fits. `smallest` holds a range to its lower end. */
int64_t caps_node_limit(const struct context *context, const struct estimate *estimate,
                        bool smallest, const struct cap **tightest);

/* A rewrite: gives a job under a cap a known upper size, by setting or lowering `max_nodes`. */
void caps_bound(const struct context *context, struct job *job, struct verdict *verdict);

/* A check: refuses a job that exceeds a cap alone, or with the `earlier` components (struct job;
 * may be NULL) of its heterogeneous job. */
void caps_admit(const struct context *context, const GPtrArray *earlier,
                const struct estimate *estimate, struct verdict *verdict);

#endif
