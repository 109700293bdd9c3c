/* Walks over every name and glob in a policy. */
#include <string.h>

#include "lib/check/parts.h"
#include "lib/util/text.h"

struct mention_walk {
    struct check *check;
    mention_visitor *visit;
    void *user_data;
    bool reaches_below;
};

G_GNUC_PRINTF(5, 6)
static void mention(const struct mention_walk *walk, enum field field, enum mention_use use,
                    GStrv globs, const char *format, ...)
{
    if (!globs || !*globs)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *path = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    walk->visit(walk->check, &(struct mention){path, field, use, globs, walk->reaches_below},
                walk->user_data);
}

/* `key` is "when" or "unless". `conditions` may be NULL. */
static void walk_conditions(const struct mention_walk *walk, const char *list, guint index,
                            const char *key, enum mention_use use, const GPtrArray *conditions)
{
    for (guint i = 0; conditions && i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        for (guint j = 0; j < clauses->len; j++) {
            const struct clause *clause = &g_array_index(clauses, struct clause, j);
            struct mention_walk own = *walk;
            own.reaches_below = clause->tree != NULL;
            mention(&own, clause->field, use, clause->globs, "%s[%u].%s.%s", list, index, key,
                    clause_key(clause));
        }
    }
}

static void walk_selector(const struct mention_walk *walk, const char *list, guint index,
                          const struct selector *selector)
{
    walk_conditions(walk, list, index, "when", MENTION_WHEN, selector->when);
    walk_conditions(walk, list, index, "unless", MENTION_UNLESS, selector->unless);
}

static void walk_values(const struct mention_walk *walk, guint rule, const char *key,
                        const GArray *values)
{
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        g_auto(GStrv) names = g_strsplit(or_empty(value->text), ",", -1);
        mention(walk, value->field, MENTION_VALUE, names, "rules[%u].%s.%s", rule, key,
                fields[value->field].name);
    }
}

static void walk_keys(const struct mention_walk *walk, const char *path, enum field field,
                      GHashTable *table)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        mention(walk, field, MENTION_FIGURES, (char *[]){key->data, NULL}, "%s", path);
        if (field == FIELD_PARTITION)
            mention(walk, field, MENTION_VALUE,
                    (char *[]){g_hash_table_lookup(table, key->data), NULL}, "%s", path);
    }
}

static void walk_members(struct check *check G_GNUC_UNUSED, const char *path,
                         const struct allocation *allocation, const struct budget *budget,
                         const void *walk)
{
    if (!budget->members || has_default_members(allocation, budget))
        return;
    for (guint i = 0; i < budget->members->len; i++) {
        const struct member_limit *member = budget->members->pdata[i];
        mention(walk, FIELD_USER, MENTION_WHEN, (char *[]){member->name, NULL}, "%s.members", path);
    }
}

static void walk_units(const struct mention_walk *walk, const struct units *units)
{
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++) {
        g_autofree char *list = g_strdup_printf("units.%s.charge", units->of[unit].key);
        const GPtrArray *tariffs = units->of[unit].tariffs;
        for (guint i = 0; i < tariffs->len; i++)
            walk_selector(walk, list, i, &((const struct tariff *)tariffs->pdata[i])->selector);
    }
}

/* The members that Slurm gives are none of the policy's. */
static void walk_accounts(const struct mention_walk *walk, const struct policy *policy)
{
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        if (account->listed)
            mention(walk, FIELD_USER, MENTION_WHEN, account->managers, "accounts.%s.managers",
                    account->name);
        if (policy->has_slurms_tree)
            continue;
        mention(walk, FIELD_USER, MENTION_WHEN, account->users, "accounts.%s", account->name);
        mention(walk, FIELD_GROUP, MENTION_WHEN, account->groups, "accounts.%s", account->name);
    }
    if (!policy->has_slurms_tree)
        walk_keys(walk, "default_accounts", FIELD_USER, policy->default_accounts);
}

void check_each_mention(struct check *check, mention_visitor *visit, void *user_data)
{
    const struct mention_walk walk = {check, visit, user_data, false};
    const struct mention_walk subtrees = {check, visit, user_data, true};
    const struct policy *policy = check->policy;
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        walk_selector(&walk, "rules", i, &rule->selector);
        walk_values(&walk, i, "default", rule->defaults);
        walk_values(&walk, i, "set", rule->sets);
        g_auto(GStrv) route = g_strsplit(or_empty(rule->route), ",", -1);
        mention(&walk, FIELD_PARTITION, MENTION_VALUE, route, "rules[%u].route", i);
    }
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        walk_selector(&walk, "caps", i, &cap->selector);
        mention(&walk, FIELD_GPU_TYPE, MENTION_WHEN, cap->gpu_types, "caps[%u].gpu_type", i);
        g_autofree char *holders = g_strdup_printf("caps[%u].max_for", i);
        if (cap->max_for)
            walk_keys(&walk, holders, cap->per == PER_ACCOUNT ? FIELD_ACCOUNT : FIELD_USER,
                      cap->max_for);
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        walk_selector(&walk, "allocations", i, &allocation->selector);
        g_autofree char *accounts = g_strdup_printf("allocations[%u].accounts", i);
        walk_keys(&subtrees, accounts, FIELD_ACCOUNT, allocation->accounts);
        check_each_budget(check, i, walk_members, &walk);
        g_autofree char *demote_to = g_strdup_printf("allocations[%u].demote_to", i);
        walk_keys(&walk, demote_to, FIELD_PARTITION, allocation->demote_to);
    }
    for (guint i = 0; i < policy->rates->len; i++)
        walk_selector(&walk, "rates", i, &((const struct rate *)policy->rates->pdata[i])->selector);
    walk_units(&walk, &policy->units);
    walk_accounts(&walk, policy);
    walk_keys(&walk, "priority.shares", FIELD_USER, policy->priority.shares);
}
