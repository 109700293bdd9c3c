/* Asks the running cluster for what its files do not say. */
#ifndef TOOLS_SITEPOLICY_CHECK_LIVE_H
#define TOOLS_SITEPOLICY_CHECK_LIVE_H

#include "lib/check/check.h"
#include "tools/formats/slurm_conf.h"

/* If `conf` describes this machine's cluster, adds to `facts` what its controller and its ledger
 * know. Otherwise, or if they do not answer, `findings` gets a note on that where it matters. */
void check_ask_cluster(const struct slurm_conf *conf, const struct policy *policy,
                       struct cluster_facts *facts, struct check_findings *findings);

#endif
