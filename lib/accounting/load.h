/* What a job counts for against a cap, and against whom. */
#ifndef LIB_ACCOUNTING_LOAD_H
#define LIB_ACCOUNTING_LOAD_H

#include "lib/policy/context.h"

/* Weights such as 1/7 do not add up exactly. */
#define LOAD_TOLERANCE 1e-6

/* What a job counts for against one cap. */
struct load {
    double of[CAP_RESOURCES];
};

/* `estimate` is NULL for a running job, as in job_weigh_gpus. GPUs count only if it limits them. */
struct load cap_load(const struct policy *policy, const struct cap *cap,
                     const struct estimate *estimate, const struct job_size *size);

void load_add(struct load *sum, const struct load *load, double sign);

/* The first resource in which `load`, on top of `held` (which may be NULL), would pass `max`;
 * CAP_RESOURCES if none. A resource that `load` does not use is never the cause. */
enum cap_resource cap_exceeded(const double *max, const struct load *held, const struct load *load);

/* The user, account or HOLDER_ALL against whom the cap counts the job; NULL if it does not apply.
 */
const char *cap_holder(const struct cap *cap, const struct job_facts *facts);

/* "8", "64G" */
struct shown show_amount(enum cap_resource resource, double amount);

/* "8 GPUs", "1 node", "64G of memory" */
struct shown show_load(enum cap_resource resource, double amount);

#endif
