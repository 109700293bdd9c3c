/* Finds partitions, GPU types, users, groups and accounts that a policy names in vain. */
#include <grp.h>
#include <pwd.h>
#include <string.h>

#include "lib/util/suggest.h"
#include "lib/util/text.h"
#include "tools/offline/review.h"

/* `known` holds names (char *). */
static void report_unknown(GPtrArray *lines, const struct review *review, const char *path,
                           const char *what, const char *name, GPtrArray *known)
{
    g_autofree const char **names = g_new0(const char *, known->len + 1);
    for (guint i = 0; i < known->len; i++)
        names[i] = known->pdata[i];
    g_autofree char *advice =
        *names ? g_strdup_printf(" Did you mean \"%s\"?", nearest_name(name, names)) : g_strdup("");
    add_line(lines, "%s: %s: there is no %s %s\"%s\".%s", review->file, path, what,
             glob_is_literal(name) ? "" : "that matches ", name, advice);
}

static bool matches_any(const char *glob, const GPtrArray *names, bool ignore_case)
{
    for (guint i = 0; i < names->len; i++)
        if (globs_match((char *[]){(char *)glob, NULL}, names->pdata[i], ignore_case))
            return true;
    return false;
}

static void review_partition(struct review *review, const char *path, const char *glob)
{
    const GPtrArray *partitions = review->conf->cluster->partitions;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < partitions->len; i++)
        g_ptr_array_add(names, ((struct partition *)partitions->pdata[i])->name);
    if (names->len && !matches_any(glob, names, false))
        report_unknown(glob_is_literal(glob) ? review->errors : review->warnings, review, path,
                       "partition", glob, names);
}

static bool has_untyped_gpus(const struct cluster *cluster)
{
    for (guint i = 0; i < cluster->kinds->len; i++) {
        const struct gpu_list *gpus = &((struct node_kind *)cluster->kinds->pdata[i])->gpus;
        for (size_t j = 0; j < gpus->length; j++)
            if (!*gpus->of[j].type)
                return true;
    }
    return false;
}

static void review_gpu_type(struct review *review, const char *path, const char *glob, bool used)
{
    const struct cluster *cluster = review->conf->cluster;
    const struct policy *policy = review->site->policy;
    const struct gpu_type *type = policy_gpu_type(policy, glob);
    for (guint i = 0; type && i < cluster->gpu_types->len; i++)
        if (policy_gpu_type(policy, cluster->gpu_types->pdata[i]) == type)
            return;
    if (!cluster->kinds->len || matches_any(glob, cluster->gpu_types, true))
        return;
    /* A node may tell the controller of types that the files do not have. */
    bool sure = used && glob_is_literal(glob) && !has_untyped_gpus(cluster);
    report_unknown(sure ? review->errors : review->warnings, review, path, "GPU type", glob,
                   cluster->gpu_types);
}

static void review_account(struct review *review, const char *path, const char *glob)
{
    const struct policy *policy = review->site->policy;
    if (!policy->has_accounts || (review->conf && review->conf->associations))
        return;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < policy->accounts->len; i++)
        g_ptr_array_add(names, ((struct account *)policy->accounts->pdata[i])->name);
    if (!matches_any(glob, names, true))
        report_unknown(review->warnings, review, path, "account", glob, names);
}

static void review_name(struct review *review, const char *path, enum field field, const char *name)
{
    if (field == FIELD_ACCOUNT)
        review_account(review, path, name);
    if (!review->conf)
        return;
    if (field == FIELD_PARTITION)
        review_partition(review, path, name);
    else if (field == FIELD_GPU_TYPE)
        review_gpu_type(review, path, name, true);
    else if (glob_is_literal(name) && ((field == FIELD_USER && !getpwnam(name)) ||
                                       (field == FIELD_GROUP && !getgrnam(name))))
        add_line(review->warnings, "%s: %s: this machine knows no %s \"%s\".", review->file, path,
                 fields[field].name, name);
}

static void review_globs(struct review *review, const char *path, enum field field, GStrv globs)
{
    for (; globs && *globs; globs++)
        if (field != FIELD_GPU_TYPE || !policy_is_alias(review->site->policy, *globs))
            review_name(review, path, field, *globs);
}

static void review_conditions(struct review *review, const char *path, const char *key,
                              const GPtrArray *conditions)
{
    for (guint i = 0; conditions && i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        for (guint j = 0; j < clauses->len; j++) {
            const struct clause *clause = &g_array_index(clauses, struct clause, j);
            g_autofree char *place =
                g_strdup_printf("%s.%s.%s", path, key, fields[clause->field].name);
            review_globs(review, place, clause->field, clause->globs);
        }
    }
}

static void review_selector(struct review *review, const char *path,
                            const struct selector *selector)
{
    review_conditions(review, path, "when", selector->when);
    review_conditions(review, path, "unless", selector->unless);
}

static void review_list(struct review *review, const char *path, enum field field, const char *list)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (GStrv name = names; *name; name++)
        review_name(review, path, field, *name);
}

static void review_values(struct review *review, guint rule, const char *key, const GArray *values)
{
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        g_autofree char *path =
            g_strdup_printf("rules[%u].%s.%s", rule, key, fields[value->field].name);
        review_list(review, path, value->field, value->text);
    }
}

static void review_keys(struct review *review, const char *path, enum field field,
                        GHashTable *table)
{
    g_autoptr(GList) keys = g_list_sort(g_hash_table_get_keys(table), (GCompareFunc)strcmp);
    for (const GList *key = keys; key; key = key->next) {
        review_name(review, path, field, key->data);
        if (field == FIELD_PARTITION)
            review_name(review, path, field, g_hash_table_lookup(table, key->data));
    }
}

static void review_accounts(struct review *review)
{
    const struct policy *policy = review->site->policy;
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        g_autofree char *path = g_strconcat("accounts.", account->name, NULL);
        review_globs(review, path, FIELD_USER, account->users);
        review_globs(review, path, FIELD_GROUP, account->groups);
        const char *user;
        const char *chosen;
        GHashTableIter each;
        g_hash_table_iter_init(&each, policy->default_accounts);
        while (!*account->groups && g_hash_table_iter_next(&each, (void **)&user, (void **)&chosen))
            if (!strcmp(chosen, account->name) && !globs_match(account->users, user, false))
                add_line(review->errors,
                         "%s: default_accounts.%s: that user is not in the account \"%s\".",
                         review->file, user, chosen);
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        g_autofree char *accounts = g_strdup_printf("allocations[%u].accounts", i);
        review_keys(review, accounts, FIELD_ACCOUNT, allocation->accounts);
        g_autofree char *demote_to = g_strdup_printf("allocations[%u].demote_to", i);
        review_keys(review, demote_to, FIELD_PARTITION, allocation->demote_to);
    }
}

void review_names(struct review *review)
{
    const struct policy *policy = review->site->policy;
    for (guint i = 0; review->conf && i < policy->gpu_types->len; i++)
        review_gpu_type(review, "gpus", ((struct gpu_type *)policy->gpu_types->pdata[i])->name,
                        false);
    review_selectors(review, review_selector);
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        review_values(review, i, "default", rule->defaults);
        review_values(review, i, "set", rule->sets);
        g_autofree char *path = g_strdup_printf("rules[%u].route", i);
        review_list(review, path, FIELD_PARTITION, rule->route);
    }
    for (guint i = 0; i < policy->caps->len; i++) {
        g_autofree char *path = g_strdup_printf("caps[%u].gpu_type", i);
        review_globs(review, path, FIELD_GPU_TYPE,
                     ((struct cap *)policy->caps->pdata[i])->gpu_types);
    }
    review_accounts(review);
    review_keys(review, "default_accounts", FIELD_USER, policy->default_accounts);
    review_keys(review, "priority.shares", FIELD_USER, policy->priority.shares);
}
