/* Which accounts a user belongs to, by Slurm's associations or else by the policy. */
#include "plugins/controller/query/membership.h"

#include "lib/query/managed.h"
#include "plugins/controller/slurm/slurm.h"

struct association_search {
    uint32_t uid;
    GPtrArray *accounts;
    const char *account;
    bool found;
};

static int64_t held_us; /* only the query server's thread uses this */

int64_t membership_held_us(void)
{
    return held_us;
}

bool accounts_include(GPtrArray *accounts, const char *account)
{
    return account && g_ptr_array_find_with_equal_func(accounts, account, g_str_equal, NULL);
}

void accounts_add(GPtrArray *accounts, const char *account)
{
    g_autofree char *lower = g_ascii_strdown(account, -1);
    if (!accounts_include(accounts, lower))
        g_ptr_array_add(accounts, g_steal_pointer(&lower));
}

static void each_association(ListForF visit, struct association_search *search)
{
    assoc_mgr_lock_t locks = {.assoc = READ_LOCK};
    assoc_mgr_lock(&locks);
    gint64 start = g_get_monotonic_time();
    if (assoc_mgr_assoc_list)
        list_for_each_ro(assoc_mgr_assoc_list, visit, search);
    held_us += g_get_monotonic_time() - start;
    assoc_mgr_unlock(&locks);
}

static int add_if_own(void *item, void *user_data)
{
    const slurmdb_assoc_rec_t *association = item;
    struct association_search *search = user_data;
    if (association->user && association->acct && association->uid == search->uid)
        accounts_add(search->accounts, association->acct);
    return 0;
}

GPtrArray *accounts_of_member(const struct policy *policy, bool associations, uint32_t uid,
                              const struct identity *identity)
{
    GPtrArray *accounts = g_ptr_array_new_with_free_func(g_free);
    if (associations) {
        each_association(add_if_own,
                         &(struct association_search){.uid = uid, .accounts = accounts});
        return accounts;
    }
    g_autoptr(GPtrArray) listed = policy_accounts_of(policy, identity->name, identity->groups);
    for (guint i = 0; i < listed->len; i++)
        accounts_add(accounts, listed->pdata[i]);
    g_autofree char *usual = policy_default_account(policy, identity->name, identity->groups);
    if (usual)
        accounts_add(accounts, usual);
    return accounts;
}

static int add_coordinated(void *item, void *accounts)
{
    const slurmdb_coord_rec_t *account = item;
    if (account->name)
        g_ptr_array_add(accounts, g_ascii_strdown(account->name, -1));
    return 0;
}

static int add_if_coordinator(void *item, void *user_data)
{
    const slurmdb_user_rec_t *user = item;
    struct association_search *search = user_data;
    if (user->uid == search->uid && user->coord_accts)
        list_for_each_ro(user->coord_accts, add_coordinated, search->accounts);
    return 0;
}

GPtrArray *accounts_of_manager(const struct policy *policy, bool associations, uint32_t uid,
                               const struct identity *identity)
{
    GPtrArray *accounts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) listed = accounts_managed_by(policy, identity->name);
    for (guint i = 0; i < listed->len; i++)
        g_ptr_array_add(accounts, g_strdup(listed->pdata[i]));
    /* A policy that has Slurm's tree has its coordinators too. */
    if (!associations || policy->has_slurms_tree)
        return accounts;
    assoc_mgr_lock_t locks = {.user = READ_LOCK};
    assoc_mgr_lock(&locks);
    gint64 start = g_get_monotonic_time();
    if (assoc_mgr_user_list)
        list_for_each_ro(assoc_mgr_user_list, add_if_coordinator,
                         &(struct association_search){.uid = uid, .accounts = accounts});
    held_us += g_get_monotonic_time() - start;
    assoc_mgr_unlock(&locks);
    return accounts;
}

static int note_if_named(void *item, void *user_data)
{
    const slurmdb_assoc_rec_t *association = item;
    struct association_search *search = user_data;
    search->found = !xstrcasecmp(association->acct, search->account);
    if (search->found)
        return -1; /* which ends the walk */
    return 0;
}

bool account_is_listed(const struct policy *policy, bool associations, const char *account)
{
    if (associations) {
        struct association_search search = {.account = account};
        each_association(note_if_named, &search);
        return search.found;
    }
    return policy_account(policy, account) || !policy->has_accounts;
}
