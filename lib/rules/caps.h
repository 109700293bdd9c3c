/* Caps at submission: giving a job a known size, and refusing one that could never fit. */
#ifndef LIB_RULES_CAPS_H
#define LIB_RULES_CAPS_H

#include "lib/job/estimates.h"
#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* A rewrite: gives a job under a cap a known upper size, by setting or lowering `max_nodes`. */
void caps_bound(const struct context *context, struct job *job, struct estimates *estimates,
                struct verdict *verdict);

/* A check: refuses a job that exceeds a cap alone, or with the `earlier` components (struct job;
 * may be NULL) of its heterogeneous job. */
void caps_admit(const struct context *context, const GPtrArray *earlier,
                const struct estimate *estimate, struct verdict *verdict);

#endif
