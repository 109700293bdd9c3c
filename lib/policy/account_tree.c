/* Links the policy's accounts into a tree: by their `parent`, or as Slurm has them.
 *
 * Slurm's tree can change at any time, so nothing in it is ever a mistake in the policy. */
#include <string.h>

#include "lib/policy/parse.h"
#include "lib/policy/slurm_tree.h"
#include "lib/util/suggest.h"

#define ROOT "root" /* the top of Slurm's tree, which a policy may name without listing it */

struct account *policy_add_account(struct policy *policy, char *name)
{
    struct account *account = g_new(struct account, 1);
    *account = (struct account){.name = name,
                                .users = g_new0(char *, 1),
                                .groups = g_new0(char *, 1),
                                .managers = g_new0(char *, 1),
                                .shares = 1};
    g_ptr_array_add(policy->accounts, account);
    g_hash_table_insert(policy->accounts_by_name, name, account);
    return account;
}

static struct account *find_or_add(struct policy *policy, const char *name)
{
    struct account *account = g_hash_table_lookup(policy->accounts_by_name, name);
    if (account)
        return account;
    return policy_add_account(policy, g_strdup(name));
}

static bool is_above_itself(const struct account *account)
{
    const struct account *above = account->parent;
    for (int depth = 1; above && above != account && depth < TREE_DEPTH_MAX; depth++)
        above = above->parent;
    return above == account;
}

static bool is_too_deep(const struct account *account)
{
    for (int depth = 0; account && depth < TREE_DEPTH_MAX; depth++)
        account = account->parent;
    return account != NULL;
}

static void link_parent(struct place place, struct account *account, struct policy *policy)
{
    if (!strcmp(account->stated_parent, ROOT))
        find_or_add(policy, ROOT);
    account->parent = policy_account(policy, account->stated_parent);
    if (account->parent || place.document->mistakes > MISTAKES_SHOWN)
        return;
    g_autofree const char **names =
        (const char **)g_hash_table_get_keys_as_array(policy->accounts_by_name, NULL);
    g_autofree char *advice = did_you_mean(account->stated_parent, names);
    place_error(place, "there is no account \"%s\".%s", account->stated_parent,
                *advice ? advice : " Add it: it needs no members.");
}

static void cut_loop(struct place place, struct account *account,
                     struct policy *policy G_GNUC_UNUSED)
{
    if (!is_above_itself(account))
        return;
    g_autoptr(GString) loop = g_string_new(account->name);
    for (const struct account *above = account->parent; above != account; above = above->parent)
        append_separated(loop, " under ", above->name);
    place_error(place, "makes a loop: %s under %s. Leave one of them without a parent.", loop->str,
                account->name);
    account->parent = NULL;
}

static void cut_long_branch(struct place place, struct account *account,
                            struct policy *policy G_GNUC_UNUSED)
{
    if (!is_too_deep(account))
        return;
    place_error(place, "puts \"%s\" more than %d levels deep, or in a loop. Flatten the tree.",
                account->name, TREE_DEPTH_MAX);
    account->parent = NULL;
}

static void each_parent(const struct place *accounts, struct policy *policy,
                        void (*visit)(struct place, struct account *, struct policy *))
{
    for (struct place entry = {0}; place_next_entry(accounts, &entry);) {
        g_autofree char *name = g_ascii_strdown(entry.key, -1);
        struct account *account = g_hash_table_lookup(policy->accounts_by_name, name);
        if (account && account->stated_parent)
            visit(place_member(&entry, "parent"), account, policy);
    }
}

void parse_parents(const struct place *accounts, struct policy *policy)
{
    each_parent(accounts, policy, link_parent);
    each_parent(accounts, policy, cut_loop);
    each_parent(accounts, policy, cut_long_branch);
}

/* Slurm's order depends on the history of its database, and ours must not. */
static GList *sorted_keys(json_t *object)
{
    GList *keys = NULL;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys = g_list_prepend(keys, (char *)json_object_iter_key(at));
    return g_list_sort(keys, (GCompareFunc)strcmp);
}

/* Appends the keys of `users` that `*names` does not have. */
static void add_names(GStrv *names, json_t *users)
{
    g_autoptr(GList) keys = sorted_keys(users);
    guint count = g_strv_length(*names);
    GStrv all = g_new0(char *, count + json_object_size(users) + 1);
    memcpy(all, *names, count * sizeof *all);
    for (const GList *key = keys; key; key = key->next)
        if (!g_strv_contains((const char *const *)*names, key->data))
            all[count++] = g_strdup(key->data);
    g_free(*names);
    *names = all;
}

static void forget_own_tree(struct policy *policy)
{
    for (guint i = 0; i < policy->accounts->len; i++) {
        struct account *account = policy->accounts->pdata[i];
        account->parent = NULL;
        g_strfreev(account->users);
        g_strfreev(account->groups);
        account->users = g_new0(char *, 1);
        account->groups = g_new0(char *, 1);
    }
    g_hash_table_remove_all(policy->default_accounts);
}

static void take_members(struct policy *policy, const json_t *tree)
{
    policy->has_accounts = true;
    for (guint i = 0; i < policy->accounts->len; i++) {
        struct account *account = policy->accounts->pdata[i];
        add_names(&account->users, slurm_tree_members(tree, account->name));
    }
    json_t *defaults = slurm_tree_default_accounts(tree);
    for (void *at = json_object_iter(defaults); at; at = json_object_iter_next(defaults, at))
        g_hash_table_insert(policy->default_accounts, g_strdup(json_object_iter_key(at)),
                            g_strdup(or_empty(json_string_value(json_object_iter_value(at)))));
}

void policy_take_slurms_tree(struct policy *policy, const json_t *tree, const char *file)
{
    policy->has_slurms_tree = true;
    forget_own_tree(policy);
    json_t *parents = slurm_tree_parents(tree);
    g_autoptr(GList) names = sorted_keys(parents);
    for (const GList *name = names; name; name = name->next) {
        struct account *account = find_or_add(policy, name->data);
        account->in_slurm = true;
        const char *parent = json_string_value(json_object_get(parents, account->name));
        if (parent && *parent)
            account->parent = find_or_add(policy, parent);
        add_names(&account->managers, slurm_tree_coordinators(tree, account->name));
    }
    for (guint i = 0; i < policy->accounts->len; i++) {
        struct account *account = policy->accounts->pdata[i];
        if (!is_too_deep(account))
            continue;
        origin_warn(policy->warnings, &(struct origin){.file = file},
                    "Slurm has the account \"%s\" more than %d levels deep, so what names those "
                    "above it does not reach it. Flatten the tree.",
                    account->name, TREE_DEPTH_MAX);
        account->parent = NULL;
    }
    if (!slurm_tree_is_enforced(tree))
        take_members(policy, tree);
}

static uint64_t name_digest(const char *name)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    g_checksum_update(checksum, (const guchar *)name, -1);
    uint64_t digest[2];
    gsize size = sizeof digest;
    g_checksum_get_digest(checksum, (guint8 *)digest, &size);
    return GUINT64_FROM_LE(digest[0]);
}

void policy_digest_tree(struct policy *policy)
{
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (!account->parent)
            continue;
        uint64_t digest = name_digest(account->name);
        for (const struct account *above = account->parent; above; above = above->parent)
            ((struct account *)above)->digest_below += digest;
    }
}

uint64_t policy_digest_under(const struct policy *policy, GStrv globs)
{
    uint64_t digest = 0;
    for (; *globs; globs++) {
        if (glob_is_literal(*globs)) {
            g_autofree char *name = g_ascii_strdown(*globs, -1);
            const struct account *account = policy_account(policy, name);
            if (account)
                digest += account->digest_below;
            continue;
        }
        for (guint i = 0; i < policy->accounts->len; i++) {
            const struct account *account = policy->accounts->pdata[i];
            if (account->digest_below && globs_match((char *[]){*globs, NULL}, account->name, true))
                digest += account->digest_below;
        }
    }
    return digest;
}
