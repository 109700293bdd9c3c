/* Gets Slurm's tree of accounts from the controller, or from the file in which it is saved. */
#include "tools/sitepolicy/slurm_accounts.h"

#include <slurm/slurmdb.h>

#include "tools/common/installation.h"
#include "tools/sitepolicy/child.h"
#include "tools/sitepolicy/ledger_file.h"

static void add_user(json_t *tree, const slurmdb_user_rec_t *user)
{
    if (!user->name)
        return;
    if (user->default_acct && !slurm_tree_is_enforced(tree))
        slurm_tree_set_default(tree, user->default_acct, user->name);
    for (slurmdb_coord_rec_t *account;
         user->coord_accts && (account = slurm_list_pop(user->coord_accts));)
        if (account->direct && account->name)
            slurm_tree_add_coordinator(tree, account->name, user->name);
}

static json_t *ask_tree(const slurm_conf_t *running G_GNUC_UNUSED, const void *enforced)
{
    assoc_mgr_info_request_msg_t request = {.flags = ASSOC_MGR_INFO_FLAG_ASSOC |
                                                     ASSOC_MGR_INFO_FLAG_USERS};
    assoc_mgr_info_msg_t *info;
    if (slurm_load_assoc_mgr_info(&request, &info) != SLURM_SUCCESS)
        return NULL;
    json_t *tree = slurm_tree_create(*(const bool *)enforced);
    for (slurmdb_assoc_rec_t *each;
         info->assoc_list && (each = slurm_list_pop(info->assoc_list));) {
        if (each->acct && !each->user)
            slurm_tree_add_account(tree, each->acct, each->parent_acct);
        else if (each->acct && !slurm_tree_is_enforced(tree))
            slurm_tree_add_member(tree, each->acct, each->user);
    }
    for (slurmdb_user_rec_t *user; info->user_list && (user = slurm_list_pop(info->user_list));)
        add_user(tree, user);
    /* Under PrivateData a user is shown only a part of the tree, without its root. */
    if (!json_object_get(slurm_tree_parents(tree), "root"))
        return NULL;
    return tree;
}

json_t *slurm_accounts_ask(bool enforced)
{
    return ask_controller_in_child(ask_tree, &enforced);
}

static json_t *read_saved(const void *enforced)
{
    const struct installation *cluster = installation_require();
    if (!act_as_slurm_user(cluster->slurm_user))
        return NULL;
    g_autofree char *path = g_build_filename(cluster->state_path, SLURM_TREE_FILE, NULL);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    return slurm_tree_restore(path, *(const bool *)enforced, errors);
}

json_t *slurm_accounts_saved(bool enforced)
{
    return ask_in_child(read_saved, &enforced);
}
