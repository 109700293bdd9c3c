/* Allocations at submission. */
#ifndef LIB_RULES_ALLOCATIONS_H
#define LIB_RULES_ALLOCATIONS_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* A check: refuses a job that its account cannot pay for, and remarks on the cost. */
void allocations_admit(const struct context *context, const struct estimate *estimate,
                       struct verdict *verdict);

#endif
