/* Puts caps, allocations and rates into words. Each is an item of a Markdown list. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_LIMITS_H
#define TOOLS_SITEPOLICY_DESCRIBE_LIMITS_H

#include "lib/policy/policy.h"

void describe_cap(GString *out, const struct policy *policy, const struct cap *cap);
void describe_allocation(GString *out, const struct policy *policy,
                         const struct allocation *allocation);
void describe_rate(GString *out, const struct policy *policy, const struct rate *rate);

#endif
