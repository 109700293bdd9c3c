/* Finds the accounts that the policy gives a user, in a time that does not grow with the number of
 * users. */
#include "lib/policy/parse.h"

/* Each GArray holds indices (guint) of accounts. */
struct account_index {
    GHashTable *users, *groups; /* name -> GArray */
    GArray *patterned;          /* the accounts with a wildcard among their members */
};

/* Returns whether some of `globs` have wildcards, which no table can find. */
static bool index_members(GHashTable *table, GStrv globs, guint account)
{
    bool patterned = false;
    for (; *globs; globs++) {
        if (!glob_is_literal(*globs)) {
            patterned = true;
            continue;
        }
        GArray *accounts = g_hash_table_lookup(table, *globs);
        if (!accounts) {
            accounts = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(table, *globs, accounts);
        }
        g_array_append_val(accounts, account);
    }
    return patterned;
}

struct account_index *account_index_create(const GPtrArray *accounts)
{
    struct account_index *account_index = g_new(struct account_index, 1);
    GDestroyNotify unref = (GDestroyNotify)g_array_unref;
    account_index->users = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref);
    account_index->groups = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, unref);
    account_index->patterned = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        bool users = index_members(account_index->users, account->users, i);
        bool groups = index_members(account_index->groups, account->groups, i);
        if (users || groups)
            g_array_append_val(account_index->patterned, i);
    }
    return account_index;
}

void account_index_destroy(struct account_index *account_index)
{
    g_hash_table_unref(account_index->users);
    g_hash_table_unref(account_index->groups);
    g_array_unref(account_index->patterned);
    g_free(account_index);
}

static void add_listed(GArray *found, GHashTable *table, const char *name)
{
    if (!name)
        return;
    const GArray *accounts = g_hash_table_lookup(table, name);
    if (accounts)
        g_array_append_vals(found, accounts->data, accounts->len);
}

static int by_index(const void *a, const void *b)
{
    return (int)*(const guint *)a - (int)*(const guint *)b;
}

GPtrArray *policy_accounts_of(const struct policy *policy, const char *user,
                              const char *const *groups)
{
    const struct account_index *account_index = policy->account_index;
    g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(guint));
    add_listed(found, account_index->users, user);
    for (const char *const *group = groups; group && *group; group++)
        add_listed(found, account_index->groups, *group);
    for (guint i = 0; i < account_index->patterned->len; i++) {
        guint index = g_array_index(account_index->patterned, guint, i);
        const struct account *account = policy->accounts->pdata[index];
        if (globs_match(account->users, user, false) || globs_match_group(account->groups, groups))
            g_array_append_val(found, index);
    }
    g_array_sort(found, by_index);

    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < found->len; i++) {
        const struct account *account = policy->accounts->pdata[g_array_index(found, guint, i)];
        if (!names->len || names->pdata[names->len - 1] != account->name)
            g_ptr_array_add(names, account->name);
    }
    return names;
}

char *policy_default_account(const struct policy *policy, const char *user,
                             const char *const *groups)
{
    if (!user)
        return NULL;
    if (!policy->has_accounts)
        return g_ascii_strdown(user, -1);
    g_autoptr(GPtrArray) own = policy_accounts_of(policy, user, groups);
    const char *chosen = g_hash_table_lookup(policy->default_accounts, user);
    if (chosen && g_ptr_array_find_with_equal_func(own, chosen, g_str_equal, NULL))
        return g_strdup(chosen);
    if (own->len != 1)
        return NULL;
    return g_strdup(own->pdata[0]);
}
