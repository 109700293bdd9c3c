/* A policy's lifetime, and some questions about it as a whole. */
#include "lib/policy/policy.h"

#include <string.h>

#include "lib/policy/parse.h"

const char *const factor_names[FACTORS + 1] = {
    [FACTOR_FAIRSHARE] = "fairshare",
    [FACTOR_JOB_COUNT] = "job_count",
    [FACTOR_ALLOCATION] = "allocation",
    [FACTOR_AGE] = "age",
    [FACTOR_SIZE] = "size",
    [FACTOR_TIME] = "time",
    [FACTOR_ACCOUNT_FAIRSHARE] = "account_fairshare",
    [FACTOR_PACE] = "pace",
};

static void rule_destroy(void *data)
{
    struct rule *rule = data;
    g_free(rule->name);
    selector_clear(&rule->selector);
    g_free(rule->message);
    g_array_unref(rule->defaults);
    g_array_unref(rule->sets);
    g_array_unref(rule->appends);
    g_free(rule->route);
    g_array_unref(rule->required);
    g_array_unref(rule->forbidden);
    g_array_unref(rule->minima);
    g_array_unref(rule->maxima);
    g_free(rule->warn);
    g_free(rule);
}

static void rate_destroy(void *data)
{
    struct rate *rate = data;
    selector_clear(&rate->selector);
    g_free(rate);
}

static void account_destroy(void *data)
{
    struct account *account = data;
    g_free(account->name);
    g_strfreev(account->users);
    g_strfreev(account->groups);
    g_strfreev(account->managers);
    g_free(account->email);
    g_free(account->stated_parent);
    g_free(account);
}

struct policy *policy_create(void)
{
    struct policy *policy = g_new(struct policy, 1);
    *policy = (struct policy){
        .references = 1,
        .gpu_types = g_ptr_array_new_with_free_func(gpu_type_destroy),
        .rules = g_ptr_array_new_with_free_func(rule_destroy),
        .caps = g_ptr_array_new_with_free_func(cap_destroy),
        .allocations = g_ptr_array_new_with_free_func(allocation_destroy),
        .rates = g_ptr_array_new_with_free_func(rate_destroy),
        .accounts = g_ptr_array_new_with_free_func(account_destroy),
        .warnings = g_ptr_array_new_with_free_func(g_free),
        .units = built_in_units,
        .unit_texts = g_string_chunk_new(256),
        .accounts_by_name = g_hash_table_new(g_str_hash, g_str_equal),
        .default_accounts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .priority.shares = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    return policy;
}

struct policy *policy_ref(const struct policy *policy)
{
    struct policy *shared = (struct policy *)policy;
    if (shared)
        g_atomic_int_inc(&shared->references);
    return shared;
}

void policy_unref(struct policy *policy)
{
    if (!policy || !g_atomic_int_dec_and_test(&policy->references))
        return;
    g_clear_pointer(&policy->zone, g_time_zone_unref);
    g_free(policy->zone_name);
    g_free(policy->help);
    g_free(policy->decision_log);
    g_ptr_array_unref(policy->gpu_types);
    g_ptr_array_unref(policy->rules);
    g_ptr_array_unref(policy->caps);
    g_ptr_array_unref(policy->allocations);
    g_ptr_array_unref(policy->rates);
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++)
        g_ptr_array_unref(policy->units.of[unit].tariffs);
    g_string_chunk_free(policy->unit_texts);
    g_hash_table_unref(policy->accounts_by_name);
    account_index_destroy(policy->account_index);
    g_ptr_array_unref(policy->accounts);
    g_hash_table_unref(policy->default_accounts);
    g_ptr_array_unref(policy->warnings);
    g_hash_table_unref(policy->priority.shares);
    g_free(policy);
}

const struct allocation *policy_allocation(const struct policy *policy, const char *name)
{
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!strcmp(allocation->name, name))
            return allocation;
    }
    return NULL;
}

const struct allocation *policy_allocation_ever_called(const struct policy *policy,
                                                       const char *name)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (allocation_is_called(policy->allocations->pdata[i], name))
            return policy->allocations->pdata[i];
    return NULL;
}

const struct account *policy_account(const struct policy *policy, const char *name)
{
    if (!name)
        return NULL;
    return g_hash_table_lookup(policy->accounts_by_name, name);
}

bool policy_places_account(const struct policy *policy, const char *name)
{
    const struct account *account = policy_account(policy, name);
    return !policy->has_slurms_tree || (account && account->in_slurm);
}

bool policy_limits_accounts(const struct policy *policy)
{
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (cap->per == PER_ACCOUNT && !cap->audit)
            return true;
    }
    for (guint i = 0; i < policy->allocations->len; i++)
        if (!((const struct allocation *)policy->allocations->pdata[i])->audit)
            return true;
    return false;
}

bool policy_is_ordered(const struct policy *policy)
{
    for (guint i = 0; i < policy->caps->len; i++)
        if (cap_keeps_room(policy->caps->pdata[i]))
            return true;
    for (guint i = 0; i < policy->allocations->len; i++)
        if (allocation_keeps_hours(policy->allocations->pdata[i]))
            return true;
    return false;
}

static bool gives_account(const GArray *values)
{
    for (guint i = 0; i < values->len; i++)
        if (g_array_index(values, struct field_value, i).field == FIELD_ACCOUNT)
            return true;
    return false;
}

static bool rules_give_account(const struct policy *policy)
{
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        if (gives_account(rule->defaults) || gives_account(rule->sets))
            return true;
    }
    return false;
}

bool policy_takes_tree(const struct policy *policy, bool enforced)
{
    if (policy->accounts_from_slurm)
        return true;
    return enforced &&
           (policy->has_accounts || policy_uses_accounts(policy) || rules_give_account(policy) ||
            policy->priority.weights[FACTOR_ACCOUNT_FAIRSHARE] > 0);
}

bool policy_uses_tree(const struct policy *policy)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (g_hash_table_size(((const struct allocation *)policy->allocations->pdata[i])->accounts))
            return true;
    return policy->uses_account_under || policy->accounts_from_slurm;
}

bool policy_uses_accounts(const struct policy *policy)
{
    for (guint i = 0; i < policy->rules->len; i++)
        if (selector_uses(&((const struct rule *)policy->rules->pdata[i])->selector, FIELD_ACCOUNT))
            return true;
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (cap->per == PER_ACCOUNT || selector_uses(&cap->selector, FIELD_ACCOUNT))
            return true;
    }
    for (guint i = 0; i < policy->rates->len; i++)
        if (selector_uses(&((const struct rate *)policy->rates->pdata[i])->selector, FIELD_ACCOUNT))
            return true;
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++) {
        const GPtrArray *tariffs = policy->units.of[unit].tariffs;
        for (guint i = 0; i < tariffs->len; i++)
            if (selector_uses(&((const struct tariff *)tariffs->pdata[i])->selector, FIELD_ACCOUNT))
                return true;
    }
    return policy->allocations->len > 0;
}
