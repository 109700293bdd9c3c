/* The policy as a Markdown page for a site's users. */
#ifndef TOOLS_OFFLINE_PAGE_H
#define TOOLS_OFFLINE_PAGE_H

#include "lib/policy/site.h"
#include "tools/offline/slurm_conf.h"

/* `conf` may be NULL. */
char *page_write(const struct site *site, const struct slurm_conf *conf);

/* The parts of the page share these. */

/* Appends text so that Markdown shows it as it is: plain, or as code. Both suit a table's cell. */
void page_text(GString *page, const char *text);
void page_code(GString *page, const char *text);

/* Starts a list's item about a rule, cap or allocation. */
void page_item(GString *page, const char *name, bool audit);

/* Appends "all jobs", or such as "jobs in partition `gpu` that are interactive". */
void page_selector(GString *page, const struct policy *policy, const struct selector *selector);

/* Appends "`a`, `b` or `c`". */
void page_globs(GString *page, const struct policy *policy, enum field field, GStrv globs);

void page_rule(GString *page, const struct policy *policy, const struct rule *rule);

#endif
