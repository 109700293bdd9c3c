/* Whose waiting jobs need another look. */
#include "lib/gate/dirty.h"

static bool has(GHashTable *set, const char *name)
{
    return set && name && g_hash_table_contains(set, name);
}

static void add(GHashTable **set, const char *name)
{
    if (!name || has(*set, name))
        return;
    if (!*set)
        *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_hash_table_add(*set, g_strdup(name));
}

void dirty_mark(struct dirty *dirty, const char *user, const char *account)
{
    if (dirty->everyone)
        return;
    add(&dirty->users, user);
    add(&dirty->accounts, account);
}

static void add_all(GHashTable **set, GHashTable *names)
{
    if (!names)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, names);
    for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
        add(set, name);
}

void dirty_take(struct dirty *dirty, struct dirty *other)
{
    if (other->everyone)
        dirty->everyone = true;
    add_all(&dirty->users, other->users);
    add_all(&dirty->accounts, other->accounts);
    dirty_clear(other);
}

bool dirty_is_empty(const struct dirty *dirty)
{
    return !dirty->everyone && !dirty->users && !dirty->accounts;
}

bool dirty_has(const struct dirty *dirty, const char *user, const char *account)
{
    return dirty->everyone || has(dirty->users, user) || has(dirty->accounts, account);
}

bool dirty_has_above(const struct dirty *dirty, const struct policy *policy, const char *account)
{
    for (guint i = 0; account && dirty->accounts && i < policy->allocations->len; i++) {
        const struct budget *above =
            allocation_budget_above(policy->allocations->pdata[i], account);
        for (; above; above = above->above)
            if (has(dirty->accounts, above->account))
                return true;
    }
    return false;
}

void dirty_clear(struct dirty *dirty)
{
    g_clear_pointer(&dirty->users, g_hash_table_unref);
    g_clear_pointer(&dirty->accounts, g_hash_table_unref);
    dirty->everyone = false;
}
