/* Puts conditions and rules into words, in Markdown. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_RULES_H
#define TOOLS_SITEPOLICY_DESCRIBE_RULES_H

#include "lib/policy/policy.h"

/* Starts a list's item about a rule, cap or allocation. */
void describe_item(GString *out, const char *name, bool audit);

/* Appends "all jobs", or such as "jobs in partition `gpu` that are interactive". */
void describe_selector(GString *out, const struct policy *policy, const struct selector *selector);

/* Appends "`a`, `b` or `c`". */
void describe_globs(GString *out, const struct policy *policy, enum field field, GStrv globs);

void describe_rule(GString *out, const struct policy *policy, const struct rule *rule);

#endif
