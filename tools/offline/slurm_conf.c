/* Builds a cluster from the nodes and partitions of a slurm.conf. */
#include "tools/offline/slurm_conf.h"

#include <string.h>

#include "lib/job/array.h"
#include "lib/util/text.h"
#include "tools/offline/conf_file.h"

#define FIGURE_MAX (INT64_C(1) << 40)
#define CPUS_MAX 65535

struct builder {
    struct slurm_conf *conf;
    GPtrArray *errors;
    const struct conf_line *line;
    GHashTable *defaults; /* from NodeName=DEFAULT or PartitionName=DEFAULT; may be NULL */
    GHashTable *gres;     /* node, or "" for any, -> struct gpu_list, from gres.conf */
    GHashTable *features; /* node -> its comma list */
    GHashTable *sets;     /* NodeSet -> struct conf_line */
    GPtrArray *nodes;     /* names, in the file's order */
};

const char *slurm_conf_setting(const struct slurm_conf *conf, const char *key)
{
    const char *value = g_hash_table_lookup(conf->settings, key);
    return value ? value : "";
}

static const char *value_of(const struct builder *builder, const char *key)
{
    const char *value = g_hash_table_lookup(builder->line->values, key);
    return value || !builder->defaults ? value : g_hash_table_lookup(builder->defaults, key);
}

static bool says(const struct builder *builder, const char *key, const char *word)
{
    const char *value = value_of(builder, key);
    return value && !g_ascii_strcasecmp(value, word);
}

static bool is_true(const struct builder *builder, const char *key)
{
    return says(builder, key, "yes") || says(builder, key, "true") || says(builder, key, "up") ||
           says(builder, key, "1");
}

static void bad_value(struct builder *builder, const char *key, const char *value)
{
    add_line(builder->errors, "%s: cannot read %s=%.60s.", builder->line->place, key, value);
}

/* Slurm takes 0 and UNLIMITED for no figure, and k for 1024. */
static int64_t to_figure(struct builder *builder, const char *key, const char *value, int64_t most)
{
    if (!value || !*value || !g_ascii_strcasecmp(value, "unlimited") ||
        !g_ascii_strcasecmp(value, "infinite"))
        return UNSET;
    char *end;
    int64_t number = g_ascii_strtoll(value, &end, 10);
    int64_t scale = g_ascii_strcasecmp(end, "k") ? 1 : 1024;
    if (end != value && (!*end || scale > 1) && number >= 0 && number <= most / scale)
        return number ? number * scale : UNSET;
    bad_value(builder, key, value);
    return UNSET;
}

static int64_t figure(struct builder *builder, const char *key, int64_t most, int64_t fallback)
{
    int64_t number = to_figure(builder, key, value_of(builder, key), most);
    return number > 0 ? number : fallback;
}

static GPtrArray *hosts_of(struct builder *builder, const char *key)
{
    const char *list = value_of(builder, key);
    GPtrArray *hosts = expand_hosts(list ? list : "");
    if (!hosts)
        bad_value(builder, key, list);
    return hosts ? hosts : g_ptr_array_new();
}

static void read_gres_line(struct builder *builder)
{
    if (!says(builder, "name", "gpu") || !value_of(builder, "type"))
        return;
    g_autoptr(GPtrArray) files = hosts_of(builder, "file");
    int64_t count = figure(builder, "count", CPUS_MAX, MAX(files->len, 1));
    g_autoptr(GPtrArray) nodes = hosts_of(builder, "nodename");
    for (guint i = 0; i < MAX(nodes->len, 1); i++) {
        const char *node = nodes->len ? nodes->pdata[i] : "";
        if (!g_hash_table_contains(builder->gres, node))
            g_hash_table_insert(builder->gres, g_strdup(node), g_new0(struct gpu_list, 1));
        if (!gpu_list_add(g_hash_table_lookup(builder->gres, node), value_of(builder, "type"),
                          count))
            bad_value(builder, "type", value_of(builder, "type"));
    }
}

/* Each entry is name[:type][:no_consume][:count]. No job holds a GPU that it does not consume. */
static void read_gpus(struct builder *builder, struct gpu_list *gpus)
{
    const char *gres = value_of(builder, "gres");
    g_auto(GStrv) entries = g_strsplit(gres ? gres : "", ",", -1);
    for (GStrv entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, ":", -1);
        if (g_strcmp0(parts[0], "gpu") != 0 ||
            g_strv_contains((const char *const *)parts, "no_consume"))
            continue;
        const char *type = NULL;
        int64_t count = 1;
        for (GStrv part = parts + 1; *part; part++) {
            if (!part[1] && !(*part)[strspn(*part, "0123456789")])
                count = to_figure(builder, "gres", *part, CPUS_MAX);
            else
                type = *part;
        }
        if (count > 0 && !gpu_list_add(gpus, type, count))
            bad_value(builder, "gres", gres);
    }
}

static struct node_kind read_kind(struct builder *builder)
{
    int64_t threads = figure(builder, "threadspercore", CPUS_MAX, 1);
    int64_t per_socket = figure(builder, "corespersocket", CPUS_MAX, 1);
    int64_t cpus = figure(builder, "cpus", CPUS_MAX, figure(builder, "procs", CPUS_MAX, 0));
    int64_t boards = figure(builder, "boards", CPUS_MAX, 1);
    int64_t sockets = boards * figure(builder, "socketsperboard", CPUS_MAX, 0);
    bool implied = cpus && cpus % (per_socket * threads) == 0;
    if (!sockets)
        sockets =
            figure(builder, "sockets", CPUS_MAX, implied ? cpus / (per_socket * threads) : boards);
    struct node_kind kind = {.sockets = MIN(sockets, CPUS_MAX)};
    kind.cores = kind.sockets * per_socket;
    /* CPUs may count sockets, cores or threads. Slurm ignores any other figure. */
    kind.cpus = cpus == kind.sockets || cpus == kind.cores ? cpus : kind.cores * threads;

    int64_t per_core = kind.cpus > kind.cores ? threads : 1;
    int64_t listed = 0;
    const char *list = value_of(builder, "cpuspeclist");
    if (list && !array_count_tasks(list, &listed))
        bad_value(builder, "cpuspeclist", list);
    int64_t reserved = figure(builder, "corespeccount", CPUS_MAX, (listed + threads - 1) / threads);
    reserved = MIN(reserved, MIN(kind.cpus, kind.cores) - 1);
    kind.cores -= reserved;
    kind.cpus -= reserved * per_core;
    kind.memory = figure(builder, "realmemory", FIGURE_MAX, 1);
    kind.memory -= MIN(figure(builder, "memspeclimit", FIGURE_MAX, 0), kind.memory - 1);
    read_gpus(builder, &kind.gpus);
    return kind;
}

static void read_node_line(struct builder *builder)
{
    const struct node_kind stated = read_kind(builder);
    const char *features = value_of(builder, "features");
    features = features ? features : value_of(builder, "feature");
    g_autoptr(GPtrArray) names = hosts_of(builder, "nodename");
    for (guint i = 0; i < names->len; i++) {
        struct node_kind kind = stated;
        const struct gpu_list *typed = g_hash_table_lookup(builder->gres, names->pdata[i]);
        typed = typed ? typed : g_hash_table_lookup(builder->gres, "");
        if (typed && kind.gpus.length == 1 && !*kind.gpus.of[0].type &&
            gpu_list_total(typed) == kind.gpus.of[0].count)
            kind.gpus = *typed;
        if (g_hash_table_contains(builder->conf->cluster->nodes, names->pdata[i])) {
            add_line(builder->errors, "%s: the node %s is defined twice.", builder->line->place,
                     (char *)names->pdata[i]);
            return;
        }
        cluster_add_node(builder->conf->cluster, names->pdata[i], &kind);
        char *name = g_strdup(names->pdata[i]);
        g_ptr_array_add(builder->nodes, name);
        g_hash_table_insert(builder->features, name, (char *)features);
    }
}

static void add_set(struct builder *builder, const struct conf_line *set, GHashTable *members)
{
    const char *list = g_hash_table_lookup(set->values, "nodes");
    bool all = list && !g_ascii_strcasecmp(list, "all");
    g_autoptr(GPtrArray) listed = list && !all ? expand_hosts(list) : NULL;
    for (guint i = 0; listed && i < listed->len; i++)
        g_hash_table_add(members, g_strdup(listed->pdata[i]));
    const char *wanted = g_hash_table_lookup(set->values, "feature");
    for (guint i = 0; (all || wanted) && i < builder->nodes->len; i++) {
        const char *features = g_hash_table_lookup(builder->features, builder->nodes->pdata[i]);
        g_auto(GStrv) each = g_strsplit(features ? features : "", ",", -1);
        if (all || g_strv_contains((const char *const *)each, wanted))
            g_hash_table_add(members, g_strdup(builder->nodes->pdata[i]));
    }
}

static void read_members(struct builder *builder, struct partition *partition)
{
    GHashTable *known = builder->conf->cluster->nodes;
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool all = says(builder, "nodes", "all");
    g_autoptr(GPtrArray) names = hosts_of(builder, "nodes");
    for (guint i = 0; !all && i < names->len; i++) {
        const char *name = names->pdata[i];
        const struct conf_line *set = g_hash_table_lookup(builder->sets, name);
        if (set) {
            add_set(builder, set, members);
        } else if (g_hash_table_contains(known, name)) {
            g_hash_table_add(members, g_strdup(name));
        } else {
            add_line(builder->errors, "%s: no NodeName or NodeSet line defines %s.",
                     builder->line->place, name);
            return;
        }
    }
    for (guint i = 0; i < builder->nodes->len; i++)
        if (all || g_hash_table_contains(members, builder->nodes->pdata[i]))
            partition_add_node(partition, g_hash_table_lookup(known, builder->nodes->pdata[i]));
}

static int64_t read_minutes(struct builder *builder, const char *key)
{
    const char *value = value_of(builder, key);
    if (says(builder, key, "-1"))
        return UNLIMITED;
    int64_t minutes = UNSET;
    if (value && g_ascii_strcasecmp(value, "none") != 0 && !parse_time(value, &minutes))
        bad_value(builder, key, value);
    return minutes;
}

static int64_t inherited(struct builder *builder, const char *key)
{
    return figure(builder, key, FIGURE_MAX,
                  to_figure(builder, key, slurm_conf_setting(builder->conf, key), FIGURE_MAX));
}

/* A partition's figure, in either form, hides the cluster's in both. */
static void read_memory(struct builder *builder, const char *node_key, const char *cpu_key,
                        int64_t *per_node, int64_t *per_cpu)
{
    *per_node = figure(builder, node_key, FIGURE_MAX, UNSET);
    *per_cpu = figure(builder, cpu_key, FIGURE_MAX, UNSET);
    if (*per_node == UNSET && *per_cpu == UNSET) {
        *per_node = inherited(builder, node_key);
        *per_cpu = inherited(builder, cpu_key);
    }
}

static bool is_limited(const struct builder *builder, const char *key)
{
    const char *allowed = value_of(builder, key);
    return allowed && *allowed && !says(builder, key, "all");
}

/* Whether some users cannot submit to it. The controller takes such a partition for hidden. */
static bool is_closed(const struct builder *builder)
{
    return is_true(builder, "rootonly") || says(builder, "state", "drain") ||
           says(builder, "state", "inactive") || is_limited(builder, "allowgroups") ||
           is_limited(builder, "allowaccounts");
}

static void read_partition_line(struct builder *builder)
{
    struct cluster *cluster = builder->conf->cluster;
    struct partition *partition =
        cluster_add_partition(cluster, value_of(builder, "partitionname"));
    read_members(builder, partition);
    partition->min_nodes = figure(builder, "minnodes", FIGURE_MAX, UNSET);
    partition->max_nodes = figure(builder, "maxnodes", FIGURE_MAX, UNSET);
    partition->default_time = read_minutes(builder, "defaulttime");
    int64_t max_time = read_minutes(builder, "maxtime");
    partition->max_time = max_time == UNLIMITED ? UNSET : max_time;
    read_memory(builder, "defmempernode", "defmempercpu", &partition->default_memory_per_node,
                &partition->default_memory_per_cpu);
    read_memory(builder, "maxmempernode", "maxmempercpu", &partition->max_memory_per_node,
                &partition->max_memory_per_cpu);
    partition->default_memory_per_gpu = inherited(builder, "defmempergpu");
    partition->default_cpus_per_gpu = inherited(builder, "defcpupergpu");
    partition->exclusive = says(builder, "oversubscribe", "exclusive") ||
                           says(builder, "shared", "exclusive") ||
                           says(builder, "exclusive", "node") ||
                           strcasestr(slurm_conf_setting(builder->conf, "selecttype"), "linear");
    partition->hidden = is_true(builder, "hidden") || is_closed(builder);
    if (!is_true(builder, "hidden"))
        g_ptr_array_add(builder->conf->listed, partition);
    if (is_true(builder, "default"))
        cluster->default_partition = partition;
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
static void read_lines(struct builder *builder, const GPtrArray *lines, const char *first,
                       void (*read)(struct builder *))
{
    g_autoptr(GHashTable) defaults = g_hash_table_new(g_str_hash, g_str_equal);
    builder->defaults = defaults;
    for (guint i = 0; i < lines->len; i++) {
        builder->line = lines->pdata[i];
        if (first && strcmp(builder->line->first, first) != 0)
            continue;
        if (!first || !says(builder, first, "default")) {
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

static void read_setting_line(struct builder *builder)
{
    /* Partitions inherit these, but a mistake in one belongs to this line. */
    static const char *const figures[] = {"defmempernode", "defmempercpu", "defmempergpu",
                                          "maxmempernode", "maxmempercpu", "defcpupergpu"};
    const struct conf_line *line = builder->line;
    if (!strcmp(line->first, "nodeset")) {
        g_hash_table_insert(builder->sets, (char *)value_of(builder, "nodeset"), (void *)line);
    } else if (strcmp(line->first, "nodename") != 0 && strcmp(line->first, "partitionname") != 0) {
        g_hash_table_foreach(line->values, copy_entry, builder->conf->settings);
        for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
            figure(builder, figures[i], FIGURE_MAX, UNSET);
    }
}

static void read_settings(struct slurm_conf *conf)
{
    g_autofree char *name = g_ascii_strdown(slurm_conf_setting(conf, "clustername"), -1);
    conf->cluster = cluster_create(name);
    const char *select = slurm_conf_setting(conf, "selecttypeparameters");
    select = *select ? select : "CR_Core_Memory";
    conf->cluster->whole_sockets = strcasestr(select, "CR_Socket");
    conf->cluster->one_task_per_core = strcasestr(select, "CR_One_Task_Per_Core");
    conf->cluster->ignores_memory = !strcasestr(select, "_Memory");
    g_auto(GStrv) words = g_strsplit(select, ",", -1);
    for (GStrv word = words; *word; word++)
        if (!g_ascii_strcasecmp(*word, "CR_Core") || !g_ascii_strcasecmp(*word, "CR_Core_Memory"))
            conf->cluster->whole_cores = true;
    conf->cluster->whole_cores |= conf->cluster->whole_sockets;

    static const char *const implying[] = {"associations", "limits", "qos", "safe",
                                           "wckeys",       "all",    "1",   "2"};
    for (size_t i = 0; i < G_N_ELEMENTS(implying); i++)
        if (strcasestr(slurm_conf_setting(conf, "accountingstorageenforce"), implying[i]))
            conf->associations = true;
}

struct slurm_conf *slurm_conf_load(const char *path, GPtrArray *errors)
{
    guint earlier = errors->len;
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *gres_path = g_build_filename(folder, "gres.conf", NULL);
    g_autoptr(GPtrArray) lines = conf_file_read(path, errors);
    g_autoptr(GPtrArray) gres_lines = g_file_test(gres_path, G_FILE_TEST_EXISTS)
                                          ? conf_file_read(gres_path, errors)
                                          : g_ptr_array_new();
    if (!lines || !gres_lines)
        return NULL;

    struct slurm_conf *conf = g_new0(struct slurm_conf, 1);
    conf->path = g_strdup(path);
    conf->settings = text_table();
    conf->listed = g_ptr_array_new();
    g_autoptr(GHashTable) gres = text_table();
    g_autoptr(GHashTable) features = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(g_free);
    struct builder builder = {conf, errors, NULL, NULL, gres, features, sets, nodes};
    read_lines(&builder, lines, NULL, read_setting_line);
    read_settings(conf);
    read_lines(&builder, gres_lines, NULL, read_gres_line);
    read_lines(&builder, lines, "nodename", read_node_line);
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
    cluster_destroy(conf->cluster);
    g_free(conf);
}
