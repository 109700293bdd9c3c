/* Parses the sections accounts, accounts_from and default_accounts. */
#include <string.h>

#include "lib/policy/parse.h"
#include "lib/policy/slurm_tree.h"
#include "lib/util/suggest.h"

#define SHARES_MIN 1e-3
#define SHARES_MAX 1e9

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

/* Several rows of a table may name the same person. */
static void drop_repeats(GStrv names)
{
    if (!names[0] || !names[1])
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    GStrv kept = names;
    for (; *names; names++) {
        if (g_hash_table_contains(seen, *names)) {
            g_free(*names);
            continue;
        }
        g_hash_table_add(seen, *names);
        *kept++ = *names;
    }
    *kept = NULL;
}

/* Replaces `*names`, unless the list is empty: an account may have no members yet. */
static void parse_people(struct place list, const struct policy *policy, GStrv *names)
{
    if (!list.value || (json_is_array(list.value) && !json_array_size(list.value)))
        return;
    g_strfreev(*names);
    *names = parse_globs(list, FIELD_USER, policy);
    drop_repeats(*names);
}

bool can_be_mailed(const char *name)
{
    return *name && *name != '-' && !strpbrk(name, " |/\\<>()[]*?;:`\"");
}

bool account_has_recipient(const struct account *account)
{
    for (GStrv manager = account->managers; *manager; manager++)
        if (can_be_mailed(*manager))
            return true;
    return account->email != NULL;
}

static void parse_managers(struct place list, const struct policy *policy, struct account *account)
{
    parse_people(list, policy, &account->managers);
    for (struct place item = {0}; place_next_item(&list, &item);) {
        const char *name = json_string_value(item.value);
        if (name && *name && !can_be_mailed(name))
            place_wrong(item, "one user's login name");
    }
}

static char *parse_email(struct place place)
{
    const char *text = place_name(place, TEXT_SIZE_MAX);
    if (!text)
        return NULL;
    g_auto(GStrv) addresses = g_strsplit_set(text, ",;", -1);
    for (GStrv address = addresses; *address; address++) {
        if (!can_be_mailed(g_strstrip(*address))) {
            place_wrong(place, "an address alone, such as \"pi@example.edu\", or several with "
                               "commas between them");
            return NULL;
        }
    }
    return g_strjoinv(",", addresses);
}

static void parse_account(struct place entry, struct policy *policy)
{
    char *name = parse_account_name(entry, policy->accounts_by_name);
    if (!name)
        return;
    struct account *account = policy_add_account(policy, name);
    place_object(entry, NAMES("users", "groups", "parent", "managers", "email", "shares"));
    parse_people(place_member(&entry, "users"), policy, &account->users);
    parse_people(place_member(&entry, "groups"), policy, &account->groups);
    if (*account->groups)
        entry.document->names_groups = true;
    if (*account->users || *account->groups)
        policy->states_members = true;
    const char *parent = place_name(place_member(&entry, "parent"), NAME_SIZE_MAX);
    if (parent)
        account->stated_parent = g_ascii_strdown(parent, -1);
    parse_managers(place_member(&entry, "managers"), policy, account);
    account->email = parse_email(place_member(&entry, "email"));
    account->shares = place_number(place_member(&entry, "shares"), SHARES_MIN, SHARES_MAX, 1);
    account->listed = true;
}

static void parse_default_accounts(struct place defaults, struct policy *policy)
{
    if (!place_object(defaults, NULL))
        return;
    GHashTable *known = policy->accounts_by_name;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(known, NULL);
    for (struct place entry = {0}; place_next_entry(&defaults, &entry);) {
        const char *account = place_text(entry, NAME_SIZE_MAX);
        if (!account || !place_key_is_name(entry, NAME_SIZE_MAX))
            continue;
        policy->states_members = true;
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

void parse_accounts(const struct place *top, const json_t *slurm_tree, struct policy *policy)
{
    struct place accounts = place_member(top, "accounts");
    policy->has_accounts = place_object(accounts, NULL);
    policy->accounts_from_slurm =
        place_choice(place_member(top, "accounts_from"), NAMES("policy", "slurm"), 0) == 1;
    for (struct place entry = {0}; place_next_entry(&accounts, &entry);)
        parse_account(entry, policy);
    parse_parents(&accounts, policy);
    parse_default_accounts(place_member(top, "default_accounts"), policy);
    if (slurm_tree && (policy->accounts_from_slurm || slurm_tree_is_enforced(slurm_tree)))
        policy_take_slurms_tree(policy, slurm_tree, top->document->file);
    policy_digest_tree(policy);
    policy->account_index = account_index_create(policy->accounts);
}
