/* Describes a policy in Markdown, for a site's users. */
#ifndef TOOLS_SITEPOLICY_DESCRIBE_DESCRIBE_H
#define TOOLS_SITEPOLICY_DESCRIBE_DESCRIBE_H

#include "lib/rules/site.h"
#include "tools/formats/slurm_conf.h"

/* `conf` may be NULL. */
char *describe_policy(const struct site *site, const struct slurm_conf *conf);

#endif
