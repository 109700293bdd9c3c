/* Slurm limits a user in each account apart, and a cap that is per user adds up all the jobs that
 * it selects. So each account needs a cap of its own. Where that would make too many, accounts
 * that have the same limits and no user in common share one. */
#include "lib/policy/parse.h"
#include "tools/sitepolicy/convert/parts.h"

#define UNSHARED_MAX 32 /* accounts, each of which may need a cap for each partition too */

const struct dump_setting *inherited_setting(const struct dump_record *account,
                                             enum setting_key key)
{
    const struct dump_setting *setting = NULL;
    for (; account && !setting; account = account->parent)
        setting = dump_setting(account, key, NULL);
    return setting;
}

json_t *partition_conditions(const struct conversion *conversion,
                             const struct dump_record *const *accounts, guint count)
{
    json_t *conditions = json_array();
    g_autoptr(GHashTable) by_partition = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        for (guint j = 0; j < accounts[i]->users->len; j++) {
            const struct dump_record *user = accounts[i]->users->pdata[j];
            const char *partition = partition_named(conversion, user->partition);
            if (!partition)
                continue;
            json_t *condition = g_hash_table_lookup(by_partition, partition);
            if (!condition) {
                condition = json_pack("{s:[s]}", "partition", partition);
                json_array_append_new(conditions, condition);
                g_hash_table_insert(by_partition, (char *)partition, condition);
            }
            json_array_append_new(open_list(condition, "user"), json_string(user->name));
        }
    }
    return conditions;
}

static bool has_own_limit(const struct dump_record *user)
{
    for (guint i = 0; i < user->settings->len; i++) {
        enum setting_key key = ((const struct dump_setting *)user->settings->pdata[i])->key;
        if (key >= SETTING_GRP_TRES && key <= SETTING_MAX_SUBMIT_JOBS)
            return true;
    }
    return false;
}

static bool limits_users(const struct dump_record *account)
{
    if (!account->users->len && account->has_subaccounts)
        return false;
    for (guint i = 0; i < account->users->len; i++)
        if (has_own_limit(account->users->pdata[i]))
            return true;
    return inherited_setting(account, SETTING_MAX_JOBS) ||
           inherited_setting(account, SETTING_MAX_SUBMIT_JOBS);
}

static double inherited_figure(const struct dump_record *account, enum setting_key key)
{
    const struct dump_setting *setting = inherited_setting(account, key);
    if (!setting)
        return -1;
    return setting->number;
}

static bool may_join(const struct user_set *set, const struct dump_record *account)
{
    static const enum setting_key keys[] = {SETTING_MAX_JOBS, SETTING_MAX_SUBMIT_JOBS};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (inherited_figure(account, keys[i]) !=
            inherited_figure(set->accounts->pdata[0], keys[i]))
            return false;
    for (guint i = 0; i < account->users->len; i++)
        if (g_hash_table_contains(set->users,
                                  ((const struct dump_record *)account->users->pdata[i])->name))
            return false;
    return true;
}

static void user_set_destroy(void *data)
{
    struct user_set *set = data;
    g_ptr_array_unref(set->accounts);
    g_hash_table_unref(set->users);
    g_free(set);
}

static void place_account(GPtrArray *sets, struct dump_record *account, bool may_share)
{
    struct user_set *set = NULL;
    for (guint i = 0; may_share && !set && i < MIN(sets->len, CAPS_MAX); i++)
        if (may_join(sets->pdata[i], account))
            set = sets->pdata[i];
    if (!set) {
        set = g_new(struct user_set, 1);
        *set = (struct user_set){g_ptr_array_new(), g_hash_table_new(g_str_hash, g_str_equal)};
        g_ptr_array_add(sets, set);
    }
    g_ptr_array_add(set->accounts, account);
    for (guint i = 0; i < account->users->len; i++)
        g_hash_table_add(set->users,
                         (char *)((const struct dump_record *)account->users->pdata[i])->name);
}

GPtrArray *find_user_sets(const struct conversion *conversion)
{
    g_autoptr(GPtrArray) accounts = g_ptr_array_new();
    for (guint i = 0; i < conversion->dump->records->len; i++) {
        struct dump_record *record = conversion->dump->records->pdata[i];
        if (record->kind == RECORD_ACCOUNT && limits_users(record))
            g_ptr_array_add(accounts, record);
    }
    GPtrArray *sets = g_ptr_array_new_with_free_func(user_set_destroy);
    for (guint i = 0; i < accounts->len; i++)
        place_account(sets, accounts->pdata[i], accounts->len > UNSHARED_MAX);
    return sets;
}
