/* Slurm's tree of accounts, for a command on one of the cluster's machines. */
#ifndef TOOLS_SITEPOLICY_SLURM_ACCOUNTS_H
#define TOOLS_SITEPOLICY_SLURM_ACCOUNTS_H

#include "lib/policy/slurm_tree.h"

/* Each returns NULL, in silence, if the tree cannot be had. `enforced` says whether Slurm is taken
 * to enforce associations. */

/* From the running controller. PrivateData can keep it from a user. */
json_t *slurm_accounts_ask(bool enforced);

/* As the controller last saved it, for root and SlurmUser. It saves it only for a policy that has
 * a use for it. */
json_t *slurm_accounts_saved(bool enforced);

#endif
