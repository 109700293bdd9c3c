/* The checks that need Slurm's own files and the plugins that are installed on this machine. */
#ifndef TOOLS_SITEPOLICY_CHECK_INSTALLATION_H
#define TOOLS_SITEPOLICY_CHECK_INSTALLATION_H

#include "lib/check/check.h"
#include "tools/formats/slurm_conf.h"

/* The facts borrow from `conf`, which may be NULL. */
struct cluster_facts facts_from_conf(const struct slurm_conf *conf);

/* Plugins that are missing or built for another Slurm, and lines that Slurm would ignore. */
void check_installation(const struct site *site, const struct slurm_conf *conf,
                        struct check_findings *findings);

#endif
