/* Converts the tree of accounts, with their members, coordinators, descriptions and shares. */
#include <string.h>

#include "lib/policy/parse.h"
#include "tools/sitepolicy/convert/parts.h"

#define STAYS_IN_SLURM "with --limits-only, accounts and their members stay in Slurm."

static json_t *entry_of(struct conversion *conversion, const struct dump_record *account)
{
    return open_object(open_object(conversion->policy, "accounts"), account->name);
}

/* sacctmgr gives an account its name as its description, and its own or its parent's as its
 * organization, unless it is told others. */
static bool is_default_text(const struct dump_setting *setting)
{
    const struct dump_record *account = setting->record;
    return !g_ascii_strcasecmp(setting->value, account->name) ||
           (setting->key == SETTING_ORGANIZATION && account->parent &&
            !g_ascii_strcasecmp(setting->value, account->parent->name));
}

static void convert_texts(struct conversion *conversion, const struct dump_record *account)
{
    static const enum setting_key keys[] = {SETTING_DESCRIPTION, SETTING_ORGANIZATION,
                                            SETTING_COMMENT};
    g_autoptr(GString) comment = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const struct dump_setting *setting = dump_setting(account, keys[i], NULL);
        if (!setting)
            continue;
        mark_converted(conversion, setting);
        if (is_default_text(setting))
            continue;
        if (conversion->request->limits_only)
            mark_left_out(conversion, setting, STAYS_IN_SLURM);
        else
            append_separated(comment, "; ", setting->value);
    }
    if (comment->len)
        json_object_set_new(entry_of(conversion, account), "comment",
                            json_text(g_strdelimit(comment->str, "\n\t", ' ')));
}

static void convert_shares(struct conversion *conversion, const struct dump_record *record)
{
    const struct dump_setting *setting = dump_setting(record, SETTING_FAIRSHARE, NULL);
    if (!setting)
        return;
    mark_converted(conversion, setting);
    if (setting->number == 1)
        return;
    if (record->kind == RECORD_USER || conversion->request->limits_only ||
        setting->number < SHARES_MIN || setting->number > SHARES_MAX) {
        mark_left_out(conversion, setting,
                      "it stays with Slurm's own fairshare, which goes on working.");
        return;
    }
    json_object_set_new(entry_of(conversion, record), "shares", json_figure(setting->number));
    add_note(conversion, "the accounts' shares count only once \"priority\" has the weight "
                         "\"account_fairshare\". Slurm's own fairshare goes on working.");
}

static void convert_account(struct conversion *conversion, const struct dump_record *account)
{
    convert_texts(conversion, account);
    if (!conversion->request->limits_only) {
        json_t *entry = entry_of(conversion, account);
        if (account->parent)
            json_object_set_new(entry, "parent", json_string(account->parent->name));
        g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
        for (guint i = 0; i < account->users->len; i++) {
            const struct dump_record *user = account->users->pdata[i];
            if (g_hash_table_add(listed, (char *)user->name))
                json_array_append_new(open_list(entry, "users"), json_string(user->name));
        }
    }
    convert_shares(conversion, account);
}

/* The user's association with the account for all partitions, or else any; or NULL. */
static const struct dump_record *association_with(const struct conversion *conversion,
                                                  const char *user,
                                                  const struct dump_record *account)
{
    const GPtrArray *own = g_hash_table_lookup(conversion->associations, user);
    const struct dump_record *found = NULL;
    for (guint i = 0; i < own->len; i++) {
        const struct dump_record *record = own->pdata[i];
        if (record->parent == account && (!found || !record->partition))
            found = record;
    }
    return found;
}

static void convert_default_account(struct conversion *conversion,
                                    const struct dump_setting *setting)
{
    const char *user = setting->record->name;
    const struct dump_record *account = dump_account(conversion->dump, setting->value);
    json_t *defaults = open_object(conversion->policy, "default_accounts");
    const char *earlier = json_string_value(json_object_get(defaults, user));
    if (earlier && account && !strcmp(earlier, account->name))
        return;
    if (!account || !association_with(conversion, user, account))
        mark_left_out(conversion, setting, "the user is not in that account on this cluster.");
    else if (earlier)
        mark_left_out(conversion, setting, "an earlier line gives the user another default.");
    else
        json_object_set_new(defaults, user, json_string(account->name));
}

static void add_manager(json_t *entry, const char *user)
{
    json_t *managers = open_list(entry, "managers");
    for (size_t i = 0; i < json_array_size(managers); i++)
        if (!strcmp(json_string_value(json_array_get(managers, i)), user))
            return;
    json_array_append_new(managers, json_string(user));
}

static void convert_coordinator(struct conversion *conversion, const struct dump_setting *setting)
{
    const char *user = setting->record->name;
    if (!can_be_mailed(user)) {
        mark_left_out(conversion, setting, "a manager needs a plain login name.");
        return;
    }
    g_auto(GStrv) names = g_strsplit(setting->value, ",", -1);
    for (GStrv name = names; *name; name++) {
        const struct dump_record *account = dump_account(conversion->dump, g_strstrip(*name));
        if (account)
            add_manager(entry_of(conversion, account), user);
        else if (**name)
            mark_changed(conversion, setting,
                         "the user manages only those of these accounts that this cluster has.");
    }
}

static void convert_user_setting(struct conversion *conversion, const struct dump_setting *setting)
{
    const struct dump_record *user = setting->record;
    if (setting->replaced ||
        (setting->key != SETTING_PARTITION && setting->key != SETTING_DEFAULT_ACCOUNT &&
         setting->key != SETTING_COORDINATOR && setting->key != SETTING_COMMENT))
        return;
    mark_converted(conversion, setting);
    if (setting->key == SETTING_COMMENT)
        mark_left_out(conversion, setting, "a policy has no place for this text.");
    else if (conversion->request->limits_only)
        return; /* the controller reads the rest from Slurm */
    else if (setting->key == SETTING_DEFAULT_ACCOUNT)
        convert_default_account(conversion, setting);
    else if (setting->key == SETTING_COORDINATOR)
        convert_coordinator(conversion, setting);
    else if (association_with(conversion, user->name, user->parent)->partition)
        mark_left_out(conversion, setting,
                      "in the policy, a member may use the account in any partition. Keep Slurm's "
                      "associations enforced, or write a rule.");
}

void convert_accounts(struct conversion *conversion)
{
    const GPtrArray *records = conversion->dump->records;
    for (guint i = 0; i < records->len; i++) {
        const struct dump_record *record = records->pdata[i];
        if (record->kind == RECORD_ACCOUNT)
            convert_account(conversion, record);
    }
    for (guint i = 0; i < records->len; i++) {
        const struct dump_record *record = records->pdata[i];
        if (record->kind != RECORD_USER)
            continue;
        convert_shares(conversion, record);
        for (guint j = 0; j < record->settings->len; j++)
            convert_user_setting(conversion, record->settings->pdata[j]);
    }
    if (!conversion->request->limits_only && conversion->conf && conversion->conf->associations)
        add_note(conversion, "while Slurm enforces associations, the tree and the members are "
                             "Slurm's, and the policy's are not read. --limits-only omits them.");
}
