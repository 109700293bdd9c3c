/* Finds accounts that a policy names in vain, and jobs that would be charged to the wrong one. */
#include <string.h>

#include "lib/check/parts.h"

struct known_accounts {
    struct name_set accounts; /* zeroed if there is no list */
    GHashTable *children;     /* name -> GPtrArray of names */
    bool unchecked;           /* the policy names some, and Slurm's list is missing */
};

static bool slurm_has_the_accounts(const struct check *check)
{
    return check->facts->associations || check->policy->accounts_from_slurm;
}

/* A sub-account of `parent` that the mention leaves out, or NULL. */
static const char *child_left_out(struct check *check, const struct mention *mention,
                                  const GPtrArray *children)
{
    guint globs = g_strv_length(mention->globs);
    for (guint i = 0; children && i < children->len && check->effort >= 0; i++) {
        check->effort -= globs;
        if (!globs_match(mention->globs, children->pdata[i], true))
            return children->pdata[i];
    }
    return NULL;
}

static void check_parent(struct check *check, const struct known_accounts *known,
                         const struct mention *mention, const char *name)
{
    if (mention->use == MENTION_VALUE || mention->reaches_below)
        return;
    const char *child = child_left_out(check, mention, g_hash_table_lookup(known->children, name));
    if (child)
        check_add(check, check->warnings,
                  "%s: \"%s\" is a parent account, and this does not reach the jobs of its "
                  "sub-accounts, such as \"%s\". Name those, or use the condition account_under.",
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
            if (slurm_has_the_accounts(check))
                known->unchecked = true;
            else if (mention->reaches_below && mention->use != MENTION_FIGURES &&
                     check->facts->accounting_known)
                check_add(check, check->warnings,
                          "%s: no account is under \"%s\", as each user has a personal account. "
                          "Add an \"accounts\" section.",
                          mention->path, *glob);
            continue;
        }
        const char *match = name_set_match(&known->accounts, *glob, &check->effort);
        if (!match)
            check_unknown(check, check->warnings, mention->path, "account", *glob, &known->accounts,
                          "");
        else
            check_parent(check, known, mention, match);
    }
}

static struct known_accounts list_accounts(const struct check *check)
{
    const struct policy *policy = check->policy;
    struct known_accounts known = {.children =
                                       g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                             (GDestroyNotify)g_ptr_array_unref)};
    if (!policy->has_slurms_tree && (slurm_has_the_accounts(check) || !policy->has_accounts))
        return known;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (policy_places_account(policy, account->name))
            g_ptr_array_add(names, account->name);
        if (!account->parent)
            continue;
        if (!g_hash_table_contains(known.children, account->parent->name))
            g_hash_table_insert(known.children, account->parent->name, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(known.children, account->parent->name), account->name);
    }
    /* Slurm has root at least, so an empty tree is one that it has yet to read. */
    if (names->len || !policy->has_slurms_tree)
        known.accounts = name_set_create(names, true);
    return known;
}

static void compare_with_slurm(struct check *check, const struct known_accounts *known,
                               const struct account *account)
{
    if (!account->in_slurm) {
        check_unknown(check, check->warnings, "accounts", "account in Slurm", account->name,
                      &known->accounts, "");
        return;
    }
    const char *parent = account->parent ? account->parent->name : "no account";
    if (account->stated_parent && strcmp(account->stated_parent, parent) != 0)
        check_add(check, check->warnings,
                  "accounts.%s.parent: is ignored: Slurm has the account under %s, not under %s. "
                  "Move it with sacctmgr, or remove this.",
                  account->name, parent, account->stated_parent);
}

static void check_entries(struct check *check, const struct known_accounts *known)
{
    const struct policy *policy = check->policy;
    const char *with_shares = NULL;
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (account->listed && policy->has_slurms_tree && known->accounts.names)
            compare_with_slurm(check, known, account);
        if (!with_shares && account->shares != 1)
            with_shares = account->name;
    }
    if (with_shares && policy->priority.weights[FACTOR_ACCOUNT_FAIRSHARE] <= 0)
        check_add(check, check->warnings,
                  "accounts.%s.shares: has no effect, as account_fairshare has no weight.",
                  with_shares);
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
    bool has_members = policy->has_accounts || policy->accounts_from_slurm;
    if (policy->audit)
        return has_members || policy->allocations->len;
    return !has_members && policy->allocations->len && !policy_limits_accounts(policy);
}

static void check_who_decides(struct check *check)
{
    const struct policy *policy = check->policy;
    const struct cluster_facts *facts = check->facts;
    if (policy->accounts_from_slurm && facts->accounting_known && !facts->slurmdbd) {
        check_add(check, check->errors,
                  "accounts_from: Slurm has no accounts without slurmdbd. Remove this, or set "
                  "AccountingStorageType=accounting_storage/slurmdbd.");
        return;
    }
    if (slurm_has_the_accounts(check) && policy->states_members)
        check_add(check, check->warnings,
                  "accounts: its users and groups, and default_accounts, are ignored, as %s leaves "
                  "them to Slurm. Remove them, and add members with sacctmgr.",
                  facts->associations ? "AccountingStorageEnforce" : "accounts_from");
    if (facts->associations)
        return;
    if (charges_any_account(policy))
        check_add(check, check->warnings,
                  "mode: under audit, a job is charged to the account that it names, even if its "
                  "owner is no member. Those hours still count once the policy is enforced.");
    if (policy->accounts_from_slurm)
        return;
    if (policy->has_accounts && !policy->states_members && !policy->audit &&
        facts->accounting_known)
        check_add(check, check->warnings,
                  "accounts: no account has users or groups, so every job is refused. Add them%s.",
                  facts->slurmdbd ? ", or set \"accounts_from\": \"slurm\"" : "");
    if (policy->has_accounts)
        return;
    if (facts->slurmdbd && policy_uses_accounts(policy)) {
        check_add(check, check->warnings,
                  "jobs are charged to each user's personal account, not to slurmdbd's accounts, "
                  "as Slurm does not enforce those. Set AccountingStorageEnforce=associations, or "
                  "\"accounts_from\": \"slurm\", or add an \"accounts\" section.");
        return;
    }
    if (facts->accounting_known && policy->priority.weights[FACTOR_ACCOUNT_FAIRSHARE] > 0)
        check_add(check, check->warnings,
                  "priority.weights.account_fairshare: acts as fairshare, as each user has a "
                  "personal account. Add an \"accounts\" section.");
    for (guint i = 0; facts->accounting_known && i < policy->caps->len; i++)
        if (((const struct cap *)policy->caps->pdata[i])->per == PER_ACCOUNT)
            check_add(check, check->warnings,
                      "caps[%u].per: acts as a cap per user, as each user has a personal account. "
                      "Add an \"accounts\" section.",
                      i);
}

void check_accounts(struct check *check)
{
    struct known_accounts known = list_accounts(check);
    check_each_mention(check, check_mention, &known);
    check_entries(check, &known);
    name_set_clear(&known.accounts);
    g_hash_table_unref(known.children);
    if (known.unchecked)
        check_add(check, check->notes,
                  "not checked: its accounts, which only the running controller can list.");
    if (!slurm_has_the_accounts(check))
        check_default_accounts(check);
    check_who_decides(check);
}
