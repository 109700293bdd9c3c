/* Builds a cluster from the nodes and partitions of a slurm.conf. */
#include "tools/formats/slurm_conf.h"

#include <slurm/slurm.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/formats/conf_builder.h"

const char *slurm_conf_setting(const struct slurm_conf *conf, const char *key)
{
    return or_empty(g_hash_table_lookup(conf->settings, key));
}

static int64_t read_minutes(struct conf_builder *builder, const char *key)
{
    const char *value = conf_value(builder, key);
    if (conf_says(builder, key, "-1"))
        return UNLIMITED;
    int64_t minutes = UNSET;
    if (value && g_ascii_strcasecmp(value, "none") != 0 && !parse_time(value, &minutes))
        conf_bad_value(builder, key, value);
    return minutes;
}

static int64_t inherited(struct conf_builder *builder, const char *key)
{
    return conf_figure(
        builder, key, FIGURE_MAX,
        conf_to_figure(builder, key, slurm_conf_setting(builder->conf, key), FIGURE_MAX));
}

/* A partition's figure, in either form, hides the cluster's in both. */
static void read_memory(struct conf_builder *builder, const char *node_key, const char *cpu_key,
                        int64_t *per_node, int64_t *per_cpu)
{
    *per_node = conf_figure(builder, node_key, FIGURE_MAX, UNSET);
    *per_cpu = conf_figure(builder, cpu_key, FIGURE_MAX, UNSET);
    if (*per_node == UNSET && *per_cpu == UNSET) {
        *per_node = inherited(builder, node_key);
        *per_cpu = inherited(builder, cpu_key);
    }
}

static bool is_limited(const struct conf_builder *builder, const char *key)
{
    const char *allowed = conf_value(builder, key);
    return allowed && *allowed && !conf_says(builder, key, "all");
}

/* Whether some users cannot submit to it. The controller takes such a partition for hidden. */
static bool is_closed(const struct conf_builder *builder)
{
    return conf_is_true(builder, "rootonly") || conf_says(builder, "state", "drain") ||
           conf_says(builder, "state", "inactive") || is_limited(builder, "allowgroups") ||
           is_limited(builder, "allowaccounts");
}

/* Whether the plugin is select/linear, which was the default before Slurm 23.11. */
static bool selects_whole_nodes(const struct slurm_conf *conf)
{
    const char *plugin = slurm_conf_setting(conf, "selecttype");
    if (*plugin)
        return strcasestr(plugin, "linear") != NULL;
    return conf->whole && SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0);
}

static void keep_partition_value(const struct conf_builder *builder, const char *key,
                                 GHashTable *by_partition)
{
    const char *value = conf_value(builder, key);
    if (value && *value)
        g_hash_table_insert(by_partition, g_strdup(conf_value(builder, "partitionname")),
                            g_strdup(value));
}

static void read_partition_line(struct conf_builder *builder)
{
    struct cluster *cluster = builder->conf->cluster;
    struct partition *partition =
        cluster_add_partition(cluster, conf_value(builder, "partitionname"));
    conf_read_members(builder, partition);
    partition->min_nodes = conf_figure(builder, "minnodes", FIGURE_MAX, UNSET);
    partition->max_nodes = conf_figure(builder, "maxnodes", FIGURE_MAX, UNSET);
    partition->default_time = read_minutes(builder, "defaulttime");
    partition->max_time = read_minutes(builder, "maxtime");
    if (partition->max_time == UNLIMITED)
        partition->max_time = UNSET;
    read_memory(builder, "defmempernode", "defmempercpu", &partition->default_memory_per_node,
                &partition->default_memory_per_cpu);
    read_memory(builder, "maxmempernode", "maxmempercpu", &partition->max_memory_per_node,
                &partition->max_memory_per_cpu);
    partition->default_memory_per_gpu = inherited(builder, "defmempergpu");
    partition->default_cpus_per_gpu = inherited(builder, "defcpupergpu");
    partition->exclusive = conf_says(builder, "oversubscribe", "exclusive") ||
                           conf_says(builder, "shared", "exclusive") ||
                           conf_says(builder, "exclusive", "node") ||
                           selects_whole_nodes(builder->conf);
    const char *over = conf_value(builder, "overtimelimit");
    if (!over)
        over = slurm_conf_setting(builder->conf, "overtimelimit");
    partition->overruns = over[strspn(over, "0")] != '\0';
    partition->hidden = conf_is_true(builder, "hidden") || is_closed(builder);
    if (!conf_is_true(builder, "hidden"))
        g_ptr_array_add(builder->conf->listed, partition);
    if (conf_is_true(builder, "default"))
        cluster->default_partition = partition;
    keep_partition_value(builder, "tresbillingweights", builder->conf->billing_weights);
    keep_partition_value(builder, "qos", builder->conf->partition_qos);
}

static void copy_entry(void *key, void *value, void *table)
{
    g_hash_table_insert(table, g_strdup(key), g_strdup(value));
}

static GHashTable *text_table(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

/* Calls `read` for each line whose first key is `first`, or for all if that is NULL. */
static void read_lines(struct conf_builder *builder, const GPtrArray *lines, const char *first,
                       void (*read)(struct conf_builder *))
{
    g_autoptr(GHashTable) defaults = g_hash_table_new(g_str_hash, g_str_equal);
    builder->defaults = defaults;
    for (guint i = 0; i < lines->len; i++) {
        builder->line = lines->pdata[i];
        if (first && strcmp(builder->line->first, first) != 0)
            continue;
        if (!first || !conf_says(builder, first, "default")) {
            read(builder);
            continue;
        }
        GHashTableIter each;
        void *key;
        void *value;
        g_hash_table_iter_init(&each, builder->line->values);
        while (g_hash_table_iter_next(&each, &key, &value))
            g_hash_table_insert(defaults, key, value);
    }
    builder->defaults = NULL;
}

static void read_setting_line(struct conf_builder *builder)
{
    /* Partitions inherit these, but a mistake in one belongs to this line. */
    static const char *const figures[] = {"defmempernode", "defmempercpu", "defmempergpu",
                                          "maxmempernode", "maxmempercpu", "defcpupergpu"};
    const struct conf_line *line = builder->line;
    if (!strcmp(line->first, "nodeset")) {
        g_hash_table_insert(builder->sets, (char *)conf_value(builder, "nodeset"), (void *)line);
    } else if (strcmp(line->first, "nodename") != 0 && strcmp(line->first, "partitionname") != 0) {
        g_hash_table_foreach(line->values, copy_entry, builder->conf->settings);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            conf_figure(builder, figures[i], FIGURE_MAX, UNSET);
    }
}

static void read_accounting(struct slurm_conf *conf)
{
    static const char *const implying[] = {"associations", "limits", "qos", "safe",
                                           "wckeys",       "all",    "1",   "2"};
    const char *enforce = slurm_conf_setting(conf, "accountingstorageenforce");
    const char *storage = slurm_conf_setting(conf, "accountingstoragetype");
    for (size_t i = 0; i < G_N_ELEMENTS(implying); i++)
        if (strcasestr(enforce, implying[i]))
            conf->associations = true;
    conf->slurmdbd = strcasestr(storage, "slurmdbd") != NULL;
    /* slurmctld enforces nothing without slurmdbd. A part of a file may leave that line out. */
    if (*storage || conf->whole)
        conf->associations = conf->associations && conf->slurmdbd;
    else
        conf->slurmdbd = conf->associations;
}

static void read_settings(struct slurm_conf *conf)
{
    conf->whole =
        *slurm_conf_setting(conf, "slurmctldhost") || *slurm_conf_setting(conf, "controlmachine");
    g_autofree char *name = g_ascii_strdown(slurm_conf_setting(conf, "clustername"), -1);
    conf->cluster = cluster_create(name);
    const char *select = slurm_conf_setting(conf, "selecttypeparameters");
    if (!*select && !selects_whole_nodes(conf))
        select = "CR_Core_Memory";
    conf->cluster->whole_sockets = strcasestr(select, "CR_Socket");
    conf->cluster->one_task_per_core = strcasestr(select, "CR_One_Task_Per_Core");
    conf->cluster->ignores_memory = !strcasestr(select, "_Memory");
    g_auto(GStrv) words = g_strsplit(select, ",", -1);
    for (GStrv word = words; *word; word++)
        if (!g_ascii_strcasecmp(*word, "CR_Core") || !g_ascii_strcasecmp(*word, "CR_Core_Memory"))
            conf->cluster->whole_cores = true;
    conf->cluster->whole_cores |= conf->cluster->whole_sockets;
    const char *core_spec = slurm_conf_setting(conf, "allowspecresourcesusage");
    conf->cluster->allows_core_spec =
        !g_ascii_strcasecmp(core_spec, "yes") || !strcmp(core_spec, "1");
    read_accounting(conf);
}

/* The lines of the gres.conf beside a slurm.conf. It is no mistake if there is none. */
static GPtrArray *read_gres_conf(const char *slurm_conf_path, GPtrArray *errors)
{
    g_autofree char *folder = g_path_get_dirname(slurm_conf_path);
    g_autofree char *path = g_build_filename(folder, "gres.conf", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_ptr_array_new();
    return conf_file_read(path, errors);
}

struct slurm_conf *slurm_conf_load(const char *path, GPtrArray *errors)
{
    guint earlier = errors->len;
    g_autoptr(GPtrArray) lines = conf_file_read(path, errors);
    g_autoptr(GPtrArray) gres_lines = read_gres_conf(path, errors);
    if (!lines || !gres_lines)
        return NULL;

    struct slurm_conf *conf = g_new0(struct slurm_conf, 1);
    conf->path = g_strdup(path);
    conf->settings = text_table();
    conf->listed = g_ptr_array_new();
    conf->billing_weights = text_table();
    conf->partition_qos = text_table();
    conf->node_entries = g_ptr_array_new_with_free_func(conf_entry_destroy);
    conf->partition_entries = g_ptr_array_new_with_free_func(conf_entry_destroy);
    conf->ignored_gpu_types = text_table();
    conf->caveats = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) gres =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new();
    struct conf_builder builder = {conf, errors, NULL, NULL, gres, sets, nodes};
    read_lines(&builder, lines, NULL, read_setting_line);
    read_settings(conf);
    read_lines(&builder, gres_lines, NULL, conf_read_gres_line);
    read_lines(&builder, lines, "nodename", conf_read_node_line);
    if (errors->len == earlier) /* or each partition would repeat the mistake */
        read_lines(&builder, lines, "partitionname", read_partition_line);
    if (errors->len > earlier)
        g_clear_pointer(&conf, slurm_conf_free);
    return conf;
}

void slurm_conf_free(struct slurm_conf *conf)
{
    if (!conf)
        return;
    g_free(conf->path);
    g_hash_table_unref(conf->settings);
    g_ptr_array_unref(conf->listed);
    g_hash_table_unref(conf->billing_weights);
    g_hash_table_unref(conf->partition_qos);
    g_ptr_array_unref(conf->node_entries);
    g_ptr_array_unref(conf->partition_entries);
    g_hash_table_unref(conf->ignored_gpu_types);
    g_ptr_array_unref(conf->caveats);
    cluster_destroy(conf->cluster);
    g_free(conf);
}
