/* Parses the sections accounts and default_accounts. */
#include "lib/policy/parse.h"
#include "lib/util/suggest.h"

char *parse_account_name(struct place entry, GHashTable *taken)
{
    if (!place_key_is_name(entry, NAME_SIZE_MAX))
        return NULL;
    g_autofree char *name = g_ascii_strdown(entry.key, -1);
    if (!g_hash_table_contains(taken, name))
        return g_steal_pointer(&name);
    place_error(entry, "is listed twice: the names of accounts ignore letter case.");
    return NULL;
}

/* An account may have no members yet. */
static GStrv parse_members(struct place list, const struct policy *policy)
{
    if (!list.value || (json_is_array(list.value) && !json_array_size(list.value)))
        return g_new0(char *, 1);
    return parse_globs(list, FIELD_USER, policy);
}

static void parse_default_accounts(struct place defaults, GHashTable *known, struct policy *policy)
{
    if (!place_object(defaults, NULL))
        return;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    for (struct place entry = {0}; place_next_entry(&defaults, &entry);) {
        const char *account = place_text(entry, NAME_SIZE_MAX);
        if (!account || !place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        char *name = g_ascii_strdown(account, -1);
        g_hash_table_insert(policy->default_accounts, g_strdup(entry.key), name);
        if (g_hash_table_contains(known, name))
            continue;
        g_autofree char *advice = did_you_mean(name, names);
        place_error(entry, "\"accounts\" has no \"%s\".%s", account,
                    *advice ? advice : " Add it there.");
        if (defaults.document->mistakes > MISTAKES_SHOWN)
            return;
    }
}

void parse_accounts(const struct place *top, struct policy *policy)
{
    struct place accounts = place_member(top, "accounts");
    policy->has_accounts = place_object(accounts, NULL);
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        char *name = parse_account_name(entry, known);
        if (!name)
            continue;
        g_hash_table_add(known, name);
        place_object(entry, NAMES("users", "groups", "parent"));
        struct account *account = g_new0(struct account, 1);
        account->name = name;
        account->users = parse_members(place_member(&entry, "users"), policy);
        account->groups = parse_members(place_member(&entry, "groups"), policy);
        if (account->groups && *account->groups)
            top->document->names_groups = true;
        account->managers = g_new0(char *, 1);
        account->shares = 1;
        g_ptr_array_add(policy->accounts, account);
        g_hash_table_insert(policy->accounts_by_name, name, account);
    }
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);) {
        g_autofree char *name = g_ascii_strdown(entry.key, -1);
        struct account *account = g_hash_table_lookup(policy->accounts_by_name, name);
        const char *parent = place_name(place_member(&entry, "parent"), NAME_SIZE_MAX);
        if (account)
            account->parent = policy_account(policy, parent);
    }
    policy->account_index = account_index_create(policy->accounts);
    parse_default_accounts(place_member(top, "default_accounts"), known, policy);
}
