/* A policy's lifetime, and looking up its GPU types. */
#include "lib/policy/policy.h"

#include <string.h>

#include "lib/policy/parse.h"

const char *const currency_keys[UNIT_COUNT + 1] = {"core_hours", "gpu_hours", NULL};

const char *const factor_names[FACTORS + 1] = {
    [FACTOR_FAIRSHARE] = "fairshare",
    [FACTOR_JOB_COUNT] = "job_count",
    [FACTOR_ALLOCATION] = "allocation",
    [FACTOR_AGE] = "age",
    [FACTOR_SIZE] = "size",
    [FACTOR_TIME] = "time",
};

static void gpu_type_destroy(void *data)
{
    struct gpu_type *type = data;
    g_free(type->name);
    g_strfreev(type->aliases);
    g_free(type->slice_of);
    g_free(type);
}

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

static void cap_destroy(void *data)
{
    struct cap *cap = data;
    g_free(cap->name);
    selector_clear(&cap->selector);
    g_free(cap->message);
    g_strfreev(cap->gpu_types);
    g_free(cap);
}

static void allocation_destroy(void *data)
{
    struct allocation *allocation = data;
    g_free(allocation->name);
    selector_clear(&allocation->selector);
    g_free(allocation->message);
    g_hash_table_unref(allocation->demote_to);
    g_free(allocation->fallback);
    g_hash_table_unref(allocation->accounts);
    g_free(allocation);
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
    account_index_destroy(policy->account_index);
    g_ptr_array_unref(policy->accounts);
    g_hash_table_unref(policy->default_accounts);
    g_hash_table_unref(policy->priority.shares);
    g_free(policy);
}

const struct gpu_type *policy_gpu_type(const struct policy *policy, const char *name)
{
    for (guint i = 0; name && i < policy->gpu_types->len; i++) {
        const struct gpu_type *type = policy->gpu_types->pdata[i];
        if (!g_ascii_strcasecmp(type->name, name))
            return type;
        for (GStrv alias = type->aliases; *alias; alias++)
            if (!g_ascii_strcasecmp(*alias, name))
                return type;
    }
    return NULL;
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

bool policy_is_alias(const struct policy *policy, const char *name)
{
    const struct gpu_type *type = policy_gpu_type(policy, name);
    return type && g_ascii_strcasecmp(type->name, name) != 0;
}

/* NVIDIA's profiles: 3g.71gb, and with a suffix for media engines, 1g.10gb+me. */
static bool is_mig_profile(const char *name)
{
    const char *dot = strrchr(name, '.');
    if (!dot || dot - name < 2 || g_ascii_tolower(dot[-1]) != 'g' || !g_ascii_isdigit(dot[-2]))
        return false;
    size_t digits = strspn(dot + 1, "0123456789");
    const char *unit = dot + 1 + digits;
    return digits && !g_ascii_strncasecmp(unit, "gb", 2) && strchr("+-_", unit[2]);
}

bool policy_is_slice(const struct policy *policy, const char *type)
{
    const struct gpu_type *known = policy_gpu_type(policy, type);
    if (known && (known->slice_of || is_mig_profile(known->name)))
        return true;
    return type && is_mig_profile(type);
}

static bool conditions_use_accounts(const GPtrArray *conditions)
{
    for (guint i = 0; conditions && i < conditions->len; i++)
        if (condition_clause(conditions->pdata[i], FIELD_ACCOUNT))
            return true;
    return false;
}

static bool selector_uses_accounts(const struct selector *selector)
{
    return conditions_use_accounts(selector->when) || conditions_use_accounts(selector->unless);
}

bool policy_uses_accounts(const struct policy *policy)
{
    for (guint i = 0; i < policy->rules->len; i++)
        if (selector_uses_accounts(&((const struct rule *)policy->rules->pdata[i])->selector))
            return true;
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (cap->per_account || selector_uses_accounts(&cap->selector))
            return true;
    }
    for (guint i = 0; i < policy->rates->len; i++)
        if (selector_uses_accounts(&((const struct rate *)policy->rates->pdata[i])->selector))
            return true;
    return policy->allocations->len > 0;
}
