/* Copies Slurm's accounts from its associations. There may be very many, so under Slurm's lock they
 * are only appended to one buffer, which is also quick to compare with the last. */
#ifndef PLUGINS_CONTROLLER_SLURM_ACCOUNTS_H
#define PLUGINS_CONTROLLER_SLURM_ACCOUNTS_H

#include "lib/policy/slurm_tree.h"

bool associations_are_enforced(void);

/* NULL if the controller has no associations: it has yet to read them, or is a backup in standby.
 * Takes a lock of Slurm's, so hold none. */
GBytes *accounts_copy(bool with_members);

/* The same as a tree. */
json_t *accounts_as_tree(GBytes *copy);

#endif
