/* Finds accounts that a policy names in vain, and jobs that would be charged to the wrong one. */
#include <string.h>

#include "lib/check/parts.h"

struct known_accounts {
    struct name_set accounts; /* zeroed if there is no list */
    bool unchecked;           /* the policy names some, and Slurm's list is missing */
};

/* A sub-account of `parent` that the mention leaves out, or NULL. */
static const char *child_left_out(struct check *check, const struct mention *mention,
                                  const struct slurm_account *parent)
{
    guint globs = g_strv_length(mention->globs);
    for (guint i = 0; i < parent->children->len && check->effort >= 0; i++) {
        check->effort -= globs;
        if (!globs_match(mention->globs, parent->children->pdata[i], true))
            return parent->children->pdata[i];
    }
    return NULL;
}

static void check_parent(struct check *check, const struct mention *mention, const char *name)
{
    const struct slurm_account *account = g_hash_table_lookup(check->facts->accounts, name);
    if (mention->use == MENTION_VALUE && account->has_users)
        return;
    const char *child = child_left_out(check, mention, account);
    if (child)
        check_add(check, check->warnings,
                  "%s: \"%s\" is a parent account, and this does not reach the jobs of its "
                  "sub-accounts, such as \"%s\". Name those.",
                  mention->path, name, child);
}

static void check_mention(struct check *check, const struct mention *mention, void *user_data)
{
    struct known_accounts *known = user_data;
    if (mention->field != FIELD_ACCOUNT)
        return;
    for (GStrv glob = mention->globs; *glob; glob++) {
        if (mention->use == MENTION_FIGURES && !glob_is_literal(*glob)) {
            check_add(check, check->warnings,
                      "%s: \"%s\" is taken for one account's name, not a glob. Use \"default\", "
                      "with \"when\": {\"account\": \"%s\"}.",
                      mention->path, *glob, *glob);
            continue;
        }
        if (!known->accounts.names) {
            if (check->facts->associations)
                known->unchecked = true;
            continue;
        }
        const char *match = name_set_match(&known->accounts, *glob, &check->effort);
        if (!match)
            check_unknown(check, check->warnings, mention->path, "account", *glob, &known->accounts,
                          "");
        else if (check->facts->associations)
            check_parent(check, mention, match);
    }
}

static struct name_set list_accounts(const struct check *check)
{
    const struct policy *policy = check->policy;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    if (check->facts->associations && check->facts->accounts) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, check->facts->accounts);
        for (void *name; g_hash_table_iter_next(&each, &name, NULL);)
            g_ptr_array_add(names, name);
    } else if (!check->facts->associations && policy->has_accounts) {
        for (guint i = 0; i < policy->accounts->len; i++)
            g_ptr_array_add(names, ((struct account *)policy->accounts->pdata[i])->name);
    } else {
        return (struct name_set){0};
    }
    return name_set_create(names, true);
}

static void check_default_accounts(struct check *check)
{
    const struct policy *policy = check->policy;
    g_autoptr(GHashTable) with_groups = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (*account->groups)
            g_hash_table_add(with_groups, account->name);
    }
    g_autoptr(GList) users =
        g_list_sort(g_hash_table_get_keys(policy->default_accounts), (GCompareFunc)strcmp);
    for (const GList *user = users; user && check->effort >= 0; user = user->next) {
        const char *chosen = g_hash_table_lookup(policy->default_accounts, user->data);
        if (g_hash_table_contains(with_groups, chosen))
            continue;
        g_autoptr(GPtrArray) own = policy_accounts_of(policy, user->data, NULL);
        if (!g_ptr_array_find_with_equal_func(own, chosen, g_str_equal, NULL))
            check_add(check, check->errors,
                      "default_accounts.%s: that user is not in the account \"%s\".",
                      (const char *)user->data, chosen);
    }
}

/* Whether hours are counted by account, and yet nothing keeps a user from naming another's. */
static bool charges_any_account(const struct policy *policy)
{
    if (policy->audit)
        return policy->has_accounts || policy->allocations->len;
    return !policy->has_accounts && policy->allocations->len && !policy_limits_accounts(policy);
}

static void check_who_decides(struct check *check)
{
    const struct policy *policy = check->policy;
    const struct cluster_facts *facts = check->facts;
    if (facts->associations) {
        if (policy->has_accounts)
            check_add(
                check, check->warnings,
                "accounts: is ignored, as AccountingStorageEnforce leaves accounts to Slurm.");
        return;
    }
    if (charges_any_account(policy))
        check_add(check, check->warnings,
                  "mode: under audit, a job is charged to the account that it names, even if its "
                  "owner is no member. Those hours still count once the policy is enforced.");
    if (policy->has_accounts)
        return;
    if (facts->slurmdbd && policy_uses_accounts(policy)) {
        check_add(check, check->warnings,
                  "jobs are charged to each user's personal account, not to slurmdbd's accounts, "
                  "as Slurm does not enforce those. Set AccountingStorageEnforce=associations, or "
                  "add an \"accounts\" section.");
        return;
    }
    for (guint i = 0; facts->accounting_known && i < policy->caps->len; i++)
        if (((const struct cap *)policy->caps->pdata[i])->per == PER_ACCOUNT)
            check_add(check, check->warnings,
                      "caps[%u].per: acts as a cap per user, as each user has a personal account. "
                      "Add an \"accounts\" section.",
                      i);
}

void check_accounts(struct check *check)
{
    struct known_accounts known = {list_accounts(check), false};
    check_each_mention(check, check_mention, &known);
    name_set_clear(&known.accounts);
    if (known.unchecked)
        check_add(check, check->notes,
                  "not checked: its accounts, which only the running controller can list.");
    check_default_accounts(check);
    check_who_decides(check);
}
