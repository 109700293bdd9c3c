/* Checks a job against each rule's `require`, `forbid`, `min`, `max` and `warn`. It is the last
 * pass over a submission, and the gate repeats it after an update. */
#ifndef LIB_POLICY_RULE_CHECK_H
#define LIB_POLICY_RULE_CHECK_H

#include "lib/policy/policy.h"
#include "lib/policy/verdict.h"

/* Adds to the verdict what the rules find in the job, in the partition of the estimate. */
void rules_check(const struct policy *policy, const struct estimate *estimate,
                 struct verdict *verdict);

#endif
