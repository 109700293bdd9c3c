/* Says what a job is charged, in Markdown. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_UNITS_H
#define TOOLS_SITEPOLICY_DESCRIBE_UNITS_H

#include "lib/policy/policy.h"

/* Each appends whole paragraphs, or nothing if the policy has no units of its own, or no refunds.
 */
void describe_units(GString *out, const struct policy *policy);
void describe_refunds(GString *out, const struct policy *policy);

#endif
