/* Copies what a check of the policy needs from slurmctld's own records. */
#ifndef PLUGINS_CONTROLLER_POLICY_CHECK_FACTS_H
#define PLUGINS_CONTROLLER_POLICY_CHECK_FACTS_H

#include "lib/check/facts.h"

/* Fills in zeroed facts, under Slurm's read locks. False while slurmctld has no records to read:
 * as it starts or stops, and on a backup that has never taken over. */
bool check_facts_gather(struct cluster_facts *facts);

/* Frees all that they hold, and leaves the flags. */
void check_facts_clear(struct cluster_facts *facts);

#endif
