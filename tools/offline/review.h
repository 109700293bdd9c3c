/* The part of `sitepolicy check` that only a command can do: what the files and this machine say.
 */
#ifndef TOOLS_OFFLINE_REVIEW_H
#define TOOLS_OFFLINE_REVIEW_H

#include "lib/review/review.h"
#include "tools/offline/slurm_conf.h"

/* They borrow from `conf`, which may be NULL. */
struct cluster_facts facts_from_conf(const struct slurm_conf *conf);

/* Plugins that are missing or built for another Slurm, and lines that Slurm would ignore. */
void review_installation(const struct site *site, const struct slurm_conf *conf,
                         struct review_findings *findings);

#endif
