/* Names the settings of a slurm.conf that bear on waits, and that the model leaves out. */
#include <string.h>

#include "lib/util/text.h"
#include "tools/formats/conf_machine.h"

#define NAMES_SHOWN 5

/* A setting, and the values with which it changes nothing. Those are matched in any letter case. */
struct gap {
    const char *key;
    const char *harmless; /* a regular expression for the whole value */
    const char *meaning;
};

#define OFF "|0+|no|false|off|none|.*/none"
#define EACH_OF(words) "((" words "),?)*"

static const struct gap settings[] = {
    {"PreemptType", OFF, "Preemption is not modelled: no job is stopped for another"},
    {"PreemptMode", "(?!.*gang).*", "Gang scheduling is not modelled: no jobs take turns"},
    {"TopologyPlugin", OFF "|.*/(flat|default)",
     "The topology is not modelled: nodes are picked in the order of their names"},
    {"PriorityWeightFairshare", OFF, "Slurm's own fairshare, such as Fair Tree, counts as 0"},
    {"PriorityWeightQOS", OFF, "The QOS's priority counts as 0"},
    {"PriorityWeightAssoc", OFF, "The association's priority counts as 0"},
    {"PriorityWeightTRES", OFF, "The priority from TRES counts as 0"},
    {"PrioritySiteFactorPlugin", OFF, "Another plugin's points count as 0"},
    {"PriorityType", "|.*/(sitepolicy|multifactor)",
     "Jobs are ranked as under priority/sitepolicy, with multifactor's weights"},
    {"AccountingStorageEnforce", OFF "|1|" EACH_OF("associations|wckeys|nojobs|nosteps"),
     "Slurm's own limits on associations and QOSs are not modelled"},
    {"SelectType", "|.*/(cons_tres|cons_res)",
     "Nodes are picked as by select/cons_tres, with each job exclusive under select/linear"},
    {"SelectTypeParameters",
     EACH_OF("CR_(CPU|Core|Socket)(_Memory)?|CR_Memory|CR_ONE_TASK_PER_CORE|"
             "CR_CORE_DEFAULT_DIST_BLOCK"),
     "Nodes are picked in Slurm's default way, and a job is spread over them evenly"},
    {"GresTypes", EACH_OF("gpu"), "Jobs never wait for any generic resource but whole GPUs"},
    {"Licenses", "", "Jobs never wait for licences"},
    {"SuspendProgram", "", "Power saving is not modelled: every node is always ready"},
    {"CompleteWait", OFF, "A job's nodes are free as soon as it ends"},
    {"Epilog", "", "An epilog takes no time"},
    {"JobSubmitPlugins", EACH_OF("(job_submit/)?sitepolicy"),
     "Other submit plugins are not run, though past jobs show what they changed"},
    {"BurstBufferType", OFF "|.*/sitepolicy", "Jobs never wait for a burst buffer"},
    {"FederationParameters", "", "Other clusters take no jobs"},
    {"MCSPlugin", OFF, "Jobs share nodes whatever their labels"},
};

static const struct gap partition_values[] = {
    {"OverSubscribe", "|no|exclusive", "No CPU is given to two jobs"},
    {"Shared", "|no|exclusive", "No CPU is given to two jobs"},
    {"ExclusiveUser", OFF, "Different users' jobs share nodes"},
    {"Exclusive", OFF "|node", "Different users' jobs share nodes"},
    {"LLN", OFF, "The least loaded node is not preferred"},
    {"MaxCPUsPerNode", "|unlimited|infinite", "Jobs may take all of a node's CPUs"},
    {"MaxCPUsPerSocket", "|unlimited|infinite", "Jobs may take all of a socket's CPUs"},
    {"QOS", "|n/a", "The limits of a partition's QOS are not modelled"},
    {"SelectTypeParameters", "", "The cluster's SelectTypeParameters are used instead"},
    {"State", "|up", "Every partition is taken to be up"},
    {"AllowAccounts", "|all", "Every job may use every partition"},
    {"AllowGroups", "|all", "Every job may use every partition"},
    {"AllowQos", "|all", "Every job may use every partition"},
    {"DenyAccounts", "", "Every job may use every partition"},
    {"DenyQos", "", "Every job may use every partition"},
};

static const struct gap node_values[] = {
    {"State", "|unknown|idle", "Every node is taken to be up, but for the outages that are given"},
};

static GRegex *harmless_values(const struct gap *gap)
{
    g_autofree char *pattern = g_strconcat("^(", gap->harmless, ")$", NULL);
    return g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

static void check_setting(const struct slurm_conf *conf, const struct gap *gap, GPtrArray *lines)
{
    g_autofree char *key = g_ascii_strdown(gap->key, -1);
    g_autoptr(GRegex) harmless = harmless_values(gap);
    const char *value = slurm_conf_setting(conf, key);
    if (!g_regex_match(harmless, value, 0, NULL))
        add_line(lines, "%s=%.80s: %s.", gap->key, value, gap->meaning);
}

/* One line names all the entries that have the setting. They go by the value of `name_key`. */
static void check_entries(const GPtrArray *entries, const char *name_key, const struct gap *gap,
                          GPtrArray *lines)
{
    g_autofree char *key = g_ascii_strdown(gap->key, -1);
    g_autoptr(GRegex) harmless = harmless_values(gap);
    g_autoptr(GString) names = g_string_new(NULL);
    guint count = 0;
    for (guint i = 0; i < entries->len; i++) {
        const struct conf_entry *entry = entries->pdata[i];
        if (g_regex_match(harmless, or_empty(g_hash_table_lookup(entry->values, key)), 0, NULL))
            continue;
        if (count++ < NAMES_SHOWN)
            append_separated(names, ", ", g_hash_table_lookup(entry->values, name_key));
    }
    if (count > NAMES_SHOWN)
        g_string_append_printf(names, " and %u more", count - NAMES_SHOWN);
    if (count)
        add_line(lines, "%s of %s: %s.", gap->key, names->str, gap->meaning);
}

void conf_list_unmodelled(const struct slurm_conf *conf, GPtrArray *unmodelled)
{
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        check_setting(conf, &settings[i], unmodelled);
    for (size_t i = 0; i < G_N_ELEMENTS(partition_values); i++)
        check_entries(conf->partition_entries, "partitionname", &partition_values[i], unmodelled);
    for (size_t i = 0; i < G_N_ELEMENTS(node_values); i++)
        check_entries(conf->node_entries, "nodename", &node_values[i], unmodelled);
    for (guint i = 0; i < conf->caveats->len; i++)
        g_ptr_array_add(unmodelled, g_strdup(conf->caveats->pdata[i]));
}
