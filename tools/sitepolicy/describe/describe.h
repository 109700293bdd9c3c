/* The policy as a Markdown page for a site's users. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_DESCRIBE_H
#define TOOLS_SITEPOLICY_DESCRIBE_DESCRIBE_H

#include "lib/rules/site.h"
#include "tools/formats/slurm_conf.h"

/* `conf` may be NULL. */
char *describe_policy(const struct site *site, const struct slurm_conf *conf);

/* The parts of the page share these. */

/* Appends text so that Markdown shows it as it is: plain, or as code. Both suit a table's cell. */
void markdown_text(GString *page, const char *text);
void markdown_code(GString *page, const char *text);

/* Starts a list's item about a rule, cap or allocation. */
void describe_item(GString *page, const char *name, bool audit);

/* Appends "all jobs", or such as "jobs in partition `gpu` that are interactive". */
void describe_selector(GString *page, const struct policy *policy, const struct selector *selector);

/* Appends "`a`, `b` or `c`". */
void describe_globs(GString *page, const struct policy *policy, enum field field, GStrv globs);

void describe_rule(GString *page, const struct policy *policy, const struct rule *rule);

#endif
