/* Runs the parts of a conversion, and checks the policy that they make. */
#include <math.h>
#include <string.h>

#include "lib/policy/document.h"
#include "lib/policy/policy.h"
#include "tools/sitepolicy/convert/parts.h"

#define GPU_TRES "gres/gpu"
#define NAME_STEM_MAX 60

json_t *open_object(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

json_t *open_list(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    return json_object_get(object, key);
}

json_t *json_figure(double figure)
{
    if (figure == floor(figure))
        return json_integer((json_int_t)figure);
    return json_real(figure);
}

json_t *json_conditions(json_t *list)
{
    if (json_array_size(list) == 1)
        return json_incref(json_array_get(list, 0));
    return json_incref(list);
}

json_t *unique_name(struct conversion *conversion, const char *wanted)
{
    g_autofree char *stem = g_strndup(wanted, NAME_STEM_MAX);
    g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_.", '-');
    char *name = g_strdup(stem);
    for (int count = 2; g_hash_table_contains(conversion->names, name); count++) {
        g_free(name);
        name = g_strdup_printf("%s-%d", stem, count);
    }
    g_hash_table_add(conversion->names, name);
    return json_string(name);
}

const char *partition_named(const struct conversion *conversion, const char *name)
{
    if (!name || !conversion->conf || !conversion->conf->cluster->partitions->len)
        return name;
    const GPtrArray *partitions = conversion->conf->cluster->partitions;
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (!g_ascii_strcasecmp(partition->name, name))
            return partition->name;
    }
    return NULL;
}

bool is_for_lost_partition(struct conversion *conversion, const struct dump_setting *setting)
{
    const char *partition = setting->record->partition;
    if (!partition || partition_named(conversion, partition))
        return false;
    mark_left_out(conversion, setting, "it is for a partition that slurm.conf does not have.");
    return true;
}

const char *tres_gpu_type(const char *tres)
{
    if (tres && g_str_has_prefix(tres, GPU_TRES ":"))
        return tres + strlen(GPU_TRES ":");
    return NULL;
}

static bool may_have_gpu_type(const struct slurm_conf *conf, const char *type)
{
    if (!*type || *type == ' ' || strlen(type) >= GPU_TYPE_SIZE)
        return false;
    if (!conf || !conf->cluster->kinds->len)
        return true;
    for (guint i = 0; i < conf->cluster->gpu_types->len; i++)
        if (!g_ascii_strcasecmp(conf->cluster->gpu_types->pdata[i], type))
            return true;
    return false;
}

static bool shares_gpus(const struct slurm_conf *conf)
{
    return conf_lists(conf, "grestypes", "shard") || conf_lists(conf, "grestypes", "mps");
}

bool can_limit_gpus(struct conversion *conversion, const struct dump_setting *setting)
{
    const char *type = tres_gpu_type(setting->tres);
    if (type && !may_have_gpu_type(conversion->conf, type)) {
        mark_left_out(conversion, setting, "no node in slurm.conf has GPUs of this type.");
        return false;
    }
    if (shares_gpus(conversion->conf))
        mark_changed(conversion, setting,
                     "the policy counts a shard or an MPS share as its part of a GPU, which Slurm "
                     "does not.");
    return true;
}

bool counts_memory(const struct slurm_conf *conf)
{
    return !conf || !conf->cluster->ignores_memory;
}

bool list_has(const char *list, const char *word)
{
    g_auto(GStrv) items = g_strsplit(list, ",", -1);
    for (GStrv item = items; *item; item++)
        if (!g_ascii_strcasecmp(g_strstrip(*item), word))
            return true;
    return false;
}

bool conf_lists(const struct slurm_conf *conf, const char *key, const char *word)
{
    return conf && list_has(slurm_conf_setting(conf, key), word);
}

static void index_records(struct conversion *conversion)
{
    for (guint i = 0; i < conversion->dump->records->len; i++) {
        struct dump_record *record = conversion->dump->records->pdata[i];
        if (record->kind == RECORD_QOS)
            g_ptr_array_add(conversion->qoses, record);
        if (record->kind == RECORD_QOS && qos_can_lead(conversion, record))
            g_ptr_array_add(conversion->leading_qoses, record);
        if (record->kind != RECORD_USER)
            continue;
        GPtrArray *own = g_hash_table_lookup(conversion->associations, record->name);
        if (!own) {
            own = g_ptr_array_new();
            g_hash_table_insert(conversion->associations, (char *)record->name, own);
        }
        g_ptr_array_add(own, record);
    }
}

static bool enforces_limits(const struct slurm_conf *conf)
{
    static const char *const words[] = {"limits", "safe", "all", "2"};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (conf_lists(conf, "accountingstorageenforce", words[i]))
            return true;
    return false;
}

static void note_what_is_missing(struct conversion *conversion)
{
    const struct slurm_conf *conf = conversion->conf;
    if (!conversion->qoses->len)
        add_note(conversion, "the dump does not have the QOSs' own limits and usage factors. To "
                             "convert them, save the output of sacctmgr --parsable2 show qos, and "
                             "name it with --qos.");
    if (!conf) {
        add_note(conversion, "with no slurm.conf, billing is taken to count CPUs, and no partition "
                             "to have a QOS. Give --slurm-conf to convert TRESBillingWeights.");
        return;
    }
    if (*conf->cluster->name && strcmp(conf->cluster->name, conversion->dump->cluster) != 0)
        add_note(conversion,
                 "the dump is of the cluster %s, but %s is that of %s. If that is a mistake, give "
                 "--slurm-conf.",
                 conversion->dump->cluster, conf->path, conf->cluster->name);
    for (guint i = 0; i < conf->caveats->len; i++)
        add_note(conversion, "%s", (const char *)conf->caveats->pdata[i]);
    if (conf->whole && !enforces_limits(conf))
        add_note(conversion, "AccountingStorageEnforce lacks \"limits\", so Slurm enforces none of "
                             "these limits now. The policy will.");
}

/* The sections that have anything in them, in the order in which a person would write them. */
static char *policy_text(const struct conversion *conversion)
{
    static const char *const sections[] = {"gpus", "units",    "rates",           "allocations",
                                           "caps", "accounts", "default_accounts"};
    g_autofree char *comment = g_strdup_printf("Converted from Slurm's limits on the cluster %s.",
                                               conversion->dump->cluster);
    g_autoptr(json_t) policy = json_pack("{s:i, s:s}", "version", 1, "comment", comment);
    if (conversion->request->limits_only && conversion->conf && !conversion->conf->associations)
        json_object_set_new(policy, "accounts_from", json_string("slurm"));
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        json_t *section = json_object_get(conversion->policy, sections[i]);
        if (json_object_size(section) || json_array_size(section))
            json_object_set(policy, sections[i], section);
    }
    return lay_out_json(policy);
}

static bool is_valid(const char *text, GPtrArray *errors)
{
    if (strlen(text) > DOCUMENT_SIZE_MAX) {
        add_line(errors,
                 "the policy would be over its limit of %d MB. With --limits-only, it leaves the "
                 "accounts and their members to Slurm.",
                 DOCUMENT_SIZE_MAX >> 20);
        return false;
    }
    struct policy *policy = policy_parse("the converted policy", text, strlen(text), errors);
    if (!policy)
        return false;
    policy_unref(policy);
    return true;
}

char *convert_policy(const struct convert_request *request, GPtrArray *report, GPtrArray *errors)
{
    g_autoptr(GPtrArray) qoses = g_ptr_array_new();
    g_autoptr(GPtrArray) leading_qoses = g_ptr_array_new();
    g_autoptr(GHashTable) associations =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(json_t) policy = json_object();
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct conversion conversion = {.request = request,
                                    .dump = request->dump,
                                    .conf = request->conf,
                                    .qoses = qoses,
                                    .leading_qoses = leading_qoses,
                                    .associations = associations,
                                    .policy = policy,
                                    .names = names,
                                    .outcomes = outcomes_create(),
                                    .errors = errors};
    guint earlier = errors->len;
    index_records(&conversion);
    note_what_is_missing(&conversion);
    convert_accounts(&conversion);
    convert_allocations(&conversion);
    convert_billing(&conversion);
    convert_rates(&conversion);
    convert_caps(&conversion);

    char *text = policy_text(&conversion);
    if (errors->len == earlier && is_valid(text, errors))
        write_report(&conversion, report);
    else
        g_clear_pointer(&text, g_free);
    outcomes_destroy(conversion.outcomes);
    return text;
}
