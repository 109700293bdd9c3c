/* Follows Slurm's tree of accounts for the policy, and saves it for the commands and for the next
 * start. Only the thread that loads the policy calls these. */
#ifndef PLUGINS_CONTROLLER_POLICY_TREE_WATCH_H
#define PLUGINS_CONTROLLER_POLICY_TREE_WATCH_H

#include "lib/policy/slurm_tree.h"

/* Looks at Slurm's associations again. Hold no lock. */
void tree_watch_refresh(void);

/* The tree at the last refresh that found one. Until then it is the saved tree, or else an empty
 * one. It is borrowed, and NULL without slurmdbd. */
json_t *tree_watch_current(void);

/* Whether a refresh has found one. Any thread may ask this. */
bool tree_watch_is_live(void);

/* Keeps the saved tree like `in_force`, which is NULL if the policy uses none. */
void tree_watch_save(json_t *in_force);

#endif
