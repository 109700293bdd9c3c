/* Slurm's accounts at one moment: their tree, their coordinators and their members. It is plain
 * JSON, so that it can be compared, saved, and passed between processes. The names of accounts are
 * in lower case. */
#ifndef LIB_POLICY_SLURM_TREE_H
#define LIB_POLICY_SLURM_TREE_H

#include <stdbool.h>

#include "lib/util/text.h"

#define SLURM_TREE_FILE "sitepolicy.accounts" /* in StateSaveLocation */

/* `enforced` says whether Slurm enforces associations. */
json_t *slurm_tree_create(bool enforced);

/* `parent` is NULL or "" for the root. */
void slurm_tree_add_account(json_t *tree, const char *account, const char *parent);
void slurm_tree_add_member(json_t *tree, const char *account, const char *user);
void slurm_tree_set_default(json_t *tree, const char *account, const char *user);
void slurm_tree_add_coordinator(json_t *tree, const char *account, const char *user);

bool slurm_tree_is_enforced(const json_t *tree);

/* An object: account -> its parent, or "". */
json_t *slurm_tree_parents(const json_t *tree);

/* An object: user -> account. */
json_t *slurm_tree_default_accounts(const json_t *tree);

/* Each is an object whose keys are the users, or NULL if there are none. */
json_t *slurm_tree_members(const json_t *tree, const char *account);
json_t *slurm_tree_coordinators(const json_t *tree, const char *account);

/* Reads the tree that the controller saved. Returns NULL, and adds a line to `errors`, if there is
 * none, or if it is from before a change in whether associations are `enforced`. */
json_t *slurm_tree_restore(const char *path, bool enforced, GPtrArray *errors);

#endif
