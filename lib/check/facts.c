/* What is known of the cluster that a policy is checked against. */
#include "lib/check/facts.h"

#include "lib/util/text.h"

static void account_destroy(void *data)
{
    struct slurm_account *account = data;
    g_ptr_array_unref(account->children);
    g_free(account);
}

static struct slurm_account *account_named(struct cluster_facts *facts, const char *name)
{
    if (!facts->accounts)
        facts->accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, account_destroy);
    g_autofree char *key = g_ascii_strdown(name, -1);
    struct slurm_account *account = g_hash_table_lookup(facts->accounts, key);
    if (!account) {
        account = g_new0(struct slurm_account, 1);
        account->children = g_ptr_array_new_with_free_func(g_free);
        g_hash_table_insert(facts->accounts, g_steal_pointer(&key), account);
    }
    return account;
}

void facts_add_association(struct cluster_facts *facts, const char *account, const char *parent,
                           bool of_user)
{
    struct slurm_account *own = account_named(facts, account);
    if (of_user)
        own->has_users = true;
    else if (parent && *parent)
        g_ptr_array_add(account_named(facts, parent)->children, g_ascii_strdown(account, -1));
}

void facts_read_earlier_policy(struct cluster_facts *facts, const struct source *file)
{
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct policy *policy = policy_parse("", file->text, file->length, errors);
    if (!policy)
        return;
    facts->earlier_periods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        enum period_kind *period = g_new(enum period_kind, 1);
        *period = allocation->cycle.kind;
        g_hash_table_insert(facts->earlier_periods, g_strdup(allocation->name), period);
    }
    policy_unref(policy);
}

const char *facts_setting(const struct cluster_facts *facts, const char *key)
{
    return or_empty(g_hash_table_lookup(facts->settings, key));
}

void facts_clear(struct cluster_facts *facts)
{
    g_clear_pointer(&facts->accounts, g_hash_table_unref);
    g_clear_pointer(&facts->qos, g_ptr_array_unref);
    g_clear_pointer(&facts->reservations, g_ptr_array_unref);
    g_clear_pointer(&facts->live_gpu_types, g_ptr_array_unref);
    g_clear_pointer(&facts->grants, g_ptr_array_unref);
    g_clear_pointer(&facts->earlier_periods, g_hash_table_unref);
}
