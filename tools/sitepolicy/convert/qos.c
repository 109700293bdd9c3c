/* Which jobs a QOS's limits apply to, and its usage factor. */
#include <string.h>

#include "lib/policy/parse.h"
#include "tools/sitepolicy/convert/parts.h"

static void add_partitions_of(const struct conversion *conversion, const struct dump_record *qos,
                              json_t *names)
{
    const struct slurm_conf *conf = conversion->conf;
    for (guint i = 0; conf && i < conf->cluster->partitions->len; i++) {
        const struct partition *partition = conf->cluster->partitions->pdata[i];
        const char *own = g_hash_table_lookup(conf->partition_qos, partition->name);
        if (own && !g_ascii_strcasecmp(own, qos->name))
            json_array_append_new(names, json_text(partition->name));
    }
}

static bool is_a_partitions(const struct conversion *conversion, const struct dump_record *qos)
{
    g_autoptr(json_t) partitions = json_array();
    add_partitions_of(conversion, qos, partitions);
    return json_array_size(partitions) > 0;
}

static json_t *either_of(json_t *qoses, json_t *partitions)
{
    json_t *conditions = json_array();
    if (json_array_size(qoses))
        json_array_append_new(conditions, json_pack("{s:O}", "qos", qoses));
    if (json_array_size(partitions))
        json_array_append_new(conditions, json_pack("{s:O}", "partition", partitions));
    return conditions;
}

json_t *qos_conditions(const struct conversion *conversion, const struct dump_record *qos)
{
    g_autoptr(json_t) qoses = json_pack("[s]", qos->name);
    g_autoptr(json_t) partitions = json_array();
    add_partitions_of(conversion, qos, partitions);
    return either_of(qoses, partitions);
}

static bool overrides_partitions(const struct dump_record *qos)
{
    const struct dump_setting *flags = dump_setting(qos, SETTING_OF_QOS_FLAGS, NULL);
    return flags && list_has(flags->value, "OverPartQOS");
}

bool qos_can_lead(const struct conversion *conversion, const struct dump_record *qos)
{
    return overrides_partitions(qos) || is_a_partitions(conversion, qos);
}

/* Slurm drops an association's MaxJobs for a QOS's limit on each account too. */
static bool has_rival(const struct dump_record *qos, const struct dump_setting *limit)
{
    if (dump_setting(qos, limit->key, limit->tres))
        return true;
    if (limit->record->kind == RECORD_QOS)
        return false;
    if (limit->key == SETTING_MAX_JOBS)
        return dump_setting(qos, SETTING_MAX_JOBS_PER_ACCOUNT, NULL);
    return limit->key == SETTING_MAX_SUBMIT_JOBS &&
           dump_setting(qos, SETTING_MAX_SUBMIT_JOBS_PER_ACCOUNT, NULL);
}

/* Slurm takes each limit from the first that sets it, of the partition's QOS, the job's QOS and
 * the associations. With the flag OverPartQOS, the job's QOS comes first. */
json_t *overriding_conditions(const struct conversion *conversion, const struct dump_setting *limit)
{
    const struct dump_record *own = limit->record;
    bool of_association = own->kind != RECORD_QOS;
    g_autoptr(json_t) qoses = json_array();
    g_autoptr(json_t) partitions = json_array();
    for (guint i = 0; of_association && i < conversion->qoses->len; i++) {
        const struct dump_record *qos = conversion->qoses->pdata[i];
        if (has_rival(qos, limit))
            json_array_append_new(qoses, json_string(qos->name));
    }
    for (guint i = 0; i < conversion->leading_qoses->len; i++) {
        const struct dump_record *other = conversion->leading_qoses->pdata[i];
        if (other == own || !has_rival(other, limit))
            continue;
        if (!of_association && overrides_partitions(other) && is_a_partitions(conversion, own))
            json_array_append_new(qoses, json_string(other->name));
        if (of_association || !overrides_partitions(own))
            add_partitions_of(conversion, other, partitions);
    }
    return either_of(qoses, partitions);
}

/* Whether each list of QOSs that the record has is just this one. */
static bool lists_no_other(const struct dump_record *record, const char *qos)
{
    for (guint i = 0; i < record->settings->len; i++) {
        const struct dump_setting *setting = record->settings->pdata[i];
        if (setting->key == SETTING_OF_QOS_LIST &&
            (g_ascii_strcasecmp(setting->value, qos) != 0 || strstr(setting->text, "+=") ||
             strstr(setting->text, "-=")))
            return false;
    }
    return true;
}

static bool has_only(const struct dump_record *account, const char *qos)
{
    if (account->has_subaccounts || !dump_setting(account, SETTING_OF_QOS_LIST, NULL) ||
        !lists_no_other(account, qos))
        return false;
    for (guint i = 0; i < account->users->len; i++)
        if (!lists_no_other(account->users->pdata[i], qos))
            return false;
    return true;
}

/* `users` has for each QOS the one account that lists it, or NULL if several do. */
static void count_users_of(GHashTable *users, const struct dump_setting *list)
{
    const struct dump_record *account = list->record;
    if (account->kind == RECORD_USER)
        account = account->parent;
    g_auto(GStrv) names = g_strsplit(list->value, ",", -1);
    for (GStrv item = names; *item; item++) {
        char *name = g_ascii_strdown(g_strchomp(*item + strspn(*item, " +-")), -1);
        void *known;
        bool is_shared =
            g_hash_table_lookup_extended(users, name, NULL, &known) && known != account;
        g_hash_table_insert(users, name, is_shared ? NULL : (void *)account);
    }
}

GHashTable *find_qos_owners(const struct conversion *conversion)
{
    g_autoptr(GHashTable) users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < conversion->dump->records->len; i++) {
        const struct dump_record *record = conversion->dump->records->pdata[i];
        for (guint j = 0; record->kind != RECORD_QOS && j < record->settings->len; j++) {
            const struct dump_setting *setting = record->settings->pdata[j];
            if (setting->key == SETTING_OF_QOS_LIST)
                count_users_of(users, setting);
        }
    }
    GHashTable *owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < conversion->qoses->len; i++) {
        const struct dump_record *qos = conversion->qoses->pdata[i];
        struct dump_record *account = g_hash_table_lookup(users, qos->name);
        if (account && has_only(account, qos->name) && !is_a_partitions(conversion, qos))
            g_hash_table_insert(owners, (char *)qos->name, account);
    }
    return owners;
}

static void convert_usage_factor(struct conversion *conversion, const struct dump_setting *factor)
{
    mark_converted(conversion, factor);
    if (factor->number == 1)
        return;
    json_t *rates = open_list(conversion->policy, "rates");
    const char *name = factor->record->name;
    for (size_t i = 0; i < json_array_size(rates); i++) {
        json_t *rate = json_array_get(rates, i);
        if (json_number_value(json_object_get(rate, "factor")) == factor->number) {
            json_array_append_new(open_list(open_object(rate, "when"), "qos"), json_string(name));
            return;
        }
    }
    if (json_array_size(rates) == RATES_MAX || factor->number > FACTOR_MAX)
        mark_left_out(conversion, factor,
                      "a policy may have " G_STRINGIFY(RATES_MAX) " rates, of up to a million.");
    else
        json_array_append_new(rates, json_pack("{s:{s:[s]}, s:o}", "when", "qos", name, "factor",
                                               json_figure(factor->number)));
}

void convert_rates(struct conversion *conversion)
{
    for (guint i = 0; i < conversion->qoses->len; i++) {
        const struct dump_record *qos = conversion->qoses->pdata[i];
        const struct dump_setting *factor = dump_setting(qos, SETTING_USAGE_FACTOR, NULL);
        const struct dump_setting *text = dump_setting(qos, SETTING_DESCRIPTION, NULL);
        const struct dump_setting *flags = dump_setting(qos, SETTING_OF_QOS_FLAGS, NULL);
        if (factor)
            convert_usage_factor(conversion, factor);
        if (text)
            mark_left_out(conversion, text, "a policy has no place for this text.");
        if (flags && !g_ascii_strcasecmp(flags->value, "OverPartQOS"))
            mark_converted(conversion, flags);
    }
}
