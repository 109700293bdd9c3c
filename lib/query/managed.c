/* Finds the accounts that a user manages. */
#include "lib/query/managed.h"

#include <string.h>

/* How many levels the account is below the highest one in `named`; -1 if it is under none. */
static int depth_below(GHashTable *named, const struct account *account)
{
    int found = -1;
    for (int depth = 0; account; account = account->parent, depth++)
        if (g_hash_table_contains(named, account))
            found = depth;
    return found;
}

GPtrArray *accounts_managed_by(const struct policy *policy, const char *user)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < policy->accounts->len; i++) {
        struct account *account = policy->accounts->pdata[i];
        if (g_strv_contains((const char *const *)account->managers, user))
            g_hash_table_add(named, account);
    }
    GPtrArray *names = g_ptr_array_new();
    if (!g_hash_table_size(named))
        return names;
    GSList *levels[TREE_DEPTH_MAX] = {0};
    for (guint i = policy->accounts->len; i-- > 0;) {
        const struct account *account = policy->accounts->pdata[i];
        int depth = depth_below(named, account);
        if (depth >= 0)
            levels[depth] = g_slist_prepend(levels[depth], account->name);
    }
    for (int depth = 0; depth < TREE_DEPTH_MAX; depth++) {
        for (const GSList *name = levels[depth]; name; name = name->next)
            g_ptr_array_add(names, name->data);
        g_slist_free(levels[depth]);
    }
    return names;
}

bool account_is_within(const struct policy *policy, const char *account, const char *top)
{
    for (const struct account *each = policy_account(policy, account); each; each = each->parent)
        if (!strcmp(each->name, top))
            return true;
    return !strcmp(account, top);
}
