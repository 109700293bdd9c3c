/* Slurm's accounts at one moment. Slurm does not promise that names are UTF-8, so jansson is not
 * asked to check them. */
#include "lib/policy/slurm_tree.h"

#include "lib/policy/sources.h"

json_t *slurm_tree_create(bool enforced)
{
    return json_pack("{s:b, s:{}, s:{}, s:{}, s:{}}", "enforced", enforced, "parents",
                     "coordinators", "members", "default_accounts");
}

static json_t *account_name(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(or_empty(name), -1);
    return json_string_nocheck(lower);
}

void slurm_tree_add_account(json_t *tree, const char *account, const char *parent)
{
    g_autofree char *name = g_ascii_strdown(account, -1);
    json_object_set_new_nocheck(slurm_tree_parents(tree), name, account_name(parent));
}

static void add_user(json_t *by_account, const char *account, const char *user)
{
    g_autofree char *name = g_ascii_strdown(account, -1);
    if (!json_object_get(by_account, name))
        json_object_set_new_nocheck(by_account, name, json_object());
    json_object_set_new_nocheck(json_object_get(by_account, name), user, json_true());
}

void slurm_tree_add_member(json_t *tree, const char *account, const char *user)
{
    add_user(json_object_get(tree, "members"), account, user);
}

void slurm_tree_set_default(json_t *tree, const char *account, const char *user)
{
    json_object_set_new_nocheck(slurm_tree_default_accounts(tree), user, account_name(account));
}

void slurm_tree_add_coordinator(json_t *tree, const char *account, const char *user)
{
    add_user(json_object_get(tree, "coordinators"), account, user);
}

bool slurm_tree_is_enforced(const json_t *tree)
{
    return json_is_true(json_object_get(tree, "enforced"));
}

json_t *slurm_tree_parents(const json_t *tree)
{
    return json_object_get(tree, "parents");
}

json_t *slurm_tree_default_accounts(const json_t *tree)
{
    return json_object_get(tree, "default_accounts");
}

json_t *slurm_tree_members(const json_t *tree, const char *account)
{
    return json_object_get(json_object_get(tree, "members"), account);
}

json_t *slurm_tree_coordinators(const json_t *tree, const char *account)
{
    return json_object_get(json_object_get(tree, "coordinators"), account);
}

json_t *slurm_tree_restore(const char *path, bool enforced, GPtrArray *errors)
{
    g_autoptr(json_t) tree = state_file_read(path, errors);
    if (!tree)
        return NULL;
    if (json_is_object(slurm_tree_parents(tree)) && slurm_tree_is_enforced(tree) == enforced)
        return g_steal_pointer(&tree);
    add_line(errors, "%s: it is not a list of accounts for this AccountingStorageEnforce.", path);
    return NULL;
}
