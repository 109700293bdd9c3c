/* Reads the nodes of a slurm.conf, what gres.conf says of them, and which are in a partition. */
#include <string.h>

#include "lib/job/array.h"
#include "lib/util/text.h"
#include "tools/formats/conf_builder.h"

static void add_gres_line(struct conf_builder *builder, const char *node)
{
    GPtrArray *lines = g_hash_table_lookup(builder->gres, node);
    if (!lines) {
        lines = g_ptr_array_new();
        g_hash_table_insert(builder->gres, g_strdup(node), lines);
    }
    g_ptr_array_add(lines, (void *)builder->line);
}

void conf_read_gres_line(struct conf_builder *builder)
{
    if (!conf_value(builder, "name"))
        return;
    g_autoptr(GPtrArray) nodes = conf_hosts(builder, "nodename");
    if (!nodes->len)
        add_gres_line(builder, "");
    for (guint i = 0; i < nodes->len; i++)
        add_gres_line(builder, nodes->pdata[i]);
}

/* Takes what one line of gres.conf says of a node. A node's GPUs and their types are those of
 * slurm.conf: where that gives no type, Slurm drops the one in gres.conf. */
static void apply_gres_line(struct conf_builder *builder, const struct conf_line *line,
                            const char *node, struct node_kind *kind)
{
    const char *name = g_hash_table_lookup(line->values, "name");
    const char *type = g_hash_table_lookup(line->values, "type");
    if (g_ascii_strcasecmp(name, "gpu") != 0 || !kind->gpus.length)
        return;
    const char *flags = g_hash_table_lookup(line->values, "flags");
    kind->explicit_gpus |= flags && strcasestr(flags, "explicit");
    if (!type)
        return;
    for (size_t i = 0; i < kind->gpus.length; i++)
        if (!g_ascii_strcasecmp(kind->gpus.of[i].type, type))
            return;
    if (!g_hash_table_contains(builder->conf->ignored_gpu_types, type))
        g_hash_table_insert(builder->conf->ignored_gpu_types, g_strdup(type), g_strdup(node));
}

/* gres.conf's lines for the node: those for any node, and then its own. */
static GPtrArray *gres_lines_of(const struct conf_builder *builder, const char *node)
{
    GPtrArray *all = g_ptr_array_new();
    const char *const keys[] = {"", node};
    for (size_t k = 0; k < G_N_ELEMENTS(keys); k++) {
        const GPtrArray *lines = g_hash_table_lookup(builder->gres, keys[k]);
        for (guint i = 0; lines && i < lines->len; i++)
            g_ptr_array_add(all, lines->pdata[i]);
    }
    return all;
}

/* The devices of a line for the GRES `name`; NULL if it is for another, or names none. */
static GPtrArray *devices_of(const struct conf_line *line, const char *name)
{
    const char *files = g_hash_table_lookup(line->values, "file");
    if (!files || g_ascii_strcasecmp(g_hash_table_lookup(line->values, "name"), name) != 0)
        return NULL;
    return expand_hosts(files);
}

static const char *type_of_device(const GPtrArray *lines, const char *device)
{
    for (guint i = 0; i < lines->len; i++) {
        const struct conf_line *line = lines->pdata[i];
        g_autoptr(GPtrArray) devices = devices_of(line, "gpu");
        if (devices && g_ptr_array_find_with_equal_func(devices, device, g_str_equal, NULL))
            return g_hash_table_lookup(line->values, "type");
    }
    return NULL;
}

/* Shares lie on the devices that gres.conf names for them, or else evenly on all. */
static void place_shares(const GPtrArray *lines, enum sharing sharing,
                         const struct gpu_list *stated, struct node_kind *kind)
{
    bool placed = false;
    for (guint i = 0; stated->length && i < lines->len; i++) {
        const struct conf_line *line = lines->pdata[i];
        g_autoptr(GPtrArray) devices = devices_of(line, sharing_names[sharing]);
        const char *count = g_hash_table_lookup(line->values, "count");
        if (!devices || !devices->len || !count)
            continue;
        int64_t each = CLAMP(g_ascii_strtoll(count, NULL, 10), 0, CPUS_MAX) / devices->len;
        node_kind_add_shares(kind, sharing, type_of_device(lines, devices->pdata[0]), devices->len,
                             each);
        placed = true;
    }
    for (size_t i = 0; !placed && i < stated->length; i++)
        node_kind_spread_shares(kind, sharing, stated->of[i].type, stated->of[i].count);
}

/* `shares` are those that slurm.conf gives the node, of each kind. */
static void apply_gres_conf(struct conf_builder *builder, const char *node,
                            const struct gpu_list *shares, struct node_kind *kind)
{
    g_autoptr(GPtrArray) lines = gres_lines_of(builder, node);
    for (guint i = 0; i < lines->len; i++)
        apply_gres_line(builder, lines->pdata[i], node, kind);
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
        place_shares(lines, sharing, &shares[sharing], kind);
}

/* Slurm drops from each node any GRES that GresTypes does not list. */
static bool is_gres_type(const struct slurm_conf *conf, const char *name)
{
    const char *listed = slurm_conf_setting(conf, "grestypes");
    if (!*listed)
        return !conf->whole;
    g_auto(GStrv) names = g_strsplit(listed, ",", -1);
    return g_strv_contains((const char *const *)names, name);
}

/* Reads the node's GRES of one name. Each entry is name[:type][:no_consume][:count]. No job holds a
 * GPU that it does not consume. */
static void read_gres(struct conf_builder *builder, const char *name, struct gpu_list *gpus)
{
    const char *gres = conf_value(builder, "gres");
    g_auto(GStrv) entries = g_strsplit(or_empty(gres), ",", -1);
    for (GStrv entry = entries; *entry; entry++) {
        g_auto(GStrv) parts = g_strsplit(*entry, ":", -1);
        if (g_strcmp0(parts[0], name) != 0 ||
            g_strv_contains((const char *const *)parts, "no_consume"))
            continue;
        if (!is_gres_type(builder->conf, name)) {
            builder->conf->ignores_gpus |= !strcmp(name, "gpu");
            continue;
        }
        const char *type = NULL;
        int64_t count = 1;
        for (GStrv part = parts + 1; *part; part++) {
            if (!part[1] && !(*part)[strspn(*part, "0123456789")])
                count = conf_to_figure(builder, "gres", *part, CPUS_MAX);
            else
                type = *part;
        }
        if (count > 0 && !gpu_list_add(gpus, type, count))
            conf_bad_value(builder, "gres", gres);
    }
}

static struct node_kind read_kind(struct conf_builder *builder)
{
    int64_t threads = conf_figure(builder, "threadspercore", CPUS_MAX, 1);
    int64_t per_socket = conf_figure(builder, "corespersocket", CPUS_MAX, 1);
    int64_t cpus =
        conf_figure(builder, "cpus", CPUS_MAX, conf_figure(builder, "procs", CPUS_MAX, 0));
    int64_t boards = conf_figure(builder, "boards", CPUS_MAX, 1);
    int64_t sockets = boards * conf_figure(builder, "socketsperboard", CPUS_MAX, 0);
    int64_t implied_sockets = boards;
    if (cpus && cpus % (per_socket * threads) == 0)
        implied_sockets = cpus / (per_socket * threads);
    if (!sockets)
        sockets = conf_figure(builder, "sockets", CPUS_MAX, implied_sockets);
    struct node_kind kind = {.sockets = MIN(sockets, CPUS_MAX)};
    kind.cores = kind.sockets * per_socket;
    /* CPUs may count sockets, cores or threads. Slurm ignores any other figure. */
    kind.cpus = kind.cores * threads;
    if (cpus == kind.sockets || cpus == kind.cores)
        kind.cpus = cpus;

    int64_t per_core = 1;
    if (kind.cpus > kind.cores)
        per_core = threads;
    int64_t listed = 0;
    const char *list = conf_value(builder, "cpuspeclist");
    if (list && !array_count_tasks(list, &listed))
        conf_bad_value(builder, "cpuspeclist", list);
    int64_t reserved =
        conf_figure(builder, "corespeccount", CPUS_MAX, (listed + threads - 1) / threads);
    reserved = MIN(reserved, MIN(kind.cpus, kind.cores) - 1);
    kind.cores -= reserved;
    kind.cpus -= reserved * per_core;
    kind.memory = conf_figure(builder, "realmemory", FIGURE_MAX, 1);
    kind.memory -= MIN(conf_figure(builder, "memspeclimit", FIGURE_MAX, 0), kind.memory - 1);
    read_gres(builder, "gpu", &kind.gpus);
    return kind;
}

void conf_read_node_line(struct conf_builder *builder)
{
    const struct node_kind stated = read_kind(builder);
    struct gpu_list shares[SHARINGS] = {0};
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
        read_gres(builder, sharing_names[sharing], &shares[sharing]);
    /* The key has two spellings, and the line's own value hides a default in either. */
    const char *features = g_hash_table_lookup(builder->line->values, "features");
    if (!features)
        features = conf_value(builder, "feature");
    if (!features)
        features = conf_value(builder, "features");
    GPtrArray *names = conf_hosts(builder, "nodename");
    conf_keep_entry(builder, builder->conf->node_entries, names);
    for (guint i = 0; i < names->len; i++) {
        if (g_hash_table_contains(builder->conf->cluster->nodes, names->pdata[i])) {
            add_line(builder->errors, "%s: the node %s is defined twice.", builder->line->place,
                     (char *)names->pdata[i]);
            return;
        }
        struct node_kind kind = stated;
        apply_gres_conf(builder, names->pdata[i], shares, &kind);
        cluster_add_node(builder->conf->cluster, names->pdata[i], &kind);
        cluster_set_features(builder->conf->cluster, names->pdata[i], features);
        g_ptr_array_add(builder->nodes, names->pdata[i]);
    }
}

/* Adds each node that has `feature`, or every node if that is NULL. */
static void add_nodes(struct conf_builder *builder, const char *feature, GHashTable *members)
{
    for (guint i = 0; i < builder->nodes->len; i++) {
        const char *features =
            g_hash_table_lookup(builder->conf->cluster->features, builder->nodes->pdata[i]);
        g_auto(GStrv) each = g_strsplit(or_empty(features), ",", -1);
        if (!feature || g_strv_contains((const char *const *)each, feature))
            g_hash_table_add(members, g_strdup(builder->nodes->pdata[i]));
    }
}

/* Adds the nodes of a hostlist function, such as feature{ib}. False if `name` is none. */
static bool add_function(struct conf_builder *builder, const char *name, GHashTable *members)
{
    static const char *const topological[] = {"switch", "switchwith", "block", "blockwith", NULL};
    g_auto(GStrv) parts = g_strsplit_set(name, "{}", -1);
    if (g_strv_length(parts) != 3 || !g_str_has_suffix(name, "}"))
        return false;
    if (!strcmp(parts[0], "feature")) {
        add_nodes(builder, parts[1], members);
        return true;
    }
    if (!g_strv_contains(topological, parts[0]))
        return false;
    add_line(builder->conf->caveats, "%s: %s is taken for all nodes, as the topology is not read.",
             builder->line->place, name);
    add_nodes(builder, NULL, members);
    return true;
}

static void add_set(struct conf_builder *builder, const struct conf_line *set, GHashTable *members)
{
    const char *feature = g_hash_table_lookup(set->values, "feature");
    if (feature)
        add_nodes(builder, feature, members);
    const char *list = g_hash_table_lookup(set->values, "nodes");
    if (!list)
        return;
    if (!g_ascii_strcasecmp(list, "all")) {
        add_nodes(builder, NULL, members);
        return;
    }
    g_autoptr(GPtrArray) listed = expand_hosts(list);
    for (guint i = 0; listed && i < listed->len; i++)
        if (!add_function(builder, listed->pdata[i], members))
            g_hash_table_add(members, g_strdup(listed->pdata[i]));
}

void conf_read_members(struct conf_builder *builder, struct partition *partition)
{
    GHashTable *known = builder->conf->cluster->nodes;
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool all = conf_says(builder, "nodes", "all");
    g_autoptr(GPtrArray) names = conf_hosts(builder, "nodes");
    for (guint i = 0; !all && i < names->len; i++) {
        const char *name = names->pdata[i];
        const struct conf_line *set = g_hash_table_lookup(builder->sets, name);
        if (set) {
            add_set(builder, set, members);
        } else if (g_hash_table_contains(known, name)) {
            g_hash_table_add(members, g_strdup(name));
        } else if (!add_function(builder, name, members)) {
            add_line(builder->errors, "%s: no NodeName or NodeSet line defines %s.",
                     builder->line->place, name);
            return;
        }
    }
    GPtrArray *own = g_ptr_array_new(); /* it borrows the names from the nodes' entries */
    for (guint i = 0; i < builder->nodes->len; i++) {
        char *name = builder->nodes->pdata[i];
        if (all || g_hash_table_contains(members, name)) {
            partition_add_node(partition, g_hash_table_lookup(known, name));
            g_ptr_array_add(own, name);
        }
    }
    conf_keep_entry(builder, builder->conf->partition_entries, own);
}
