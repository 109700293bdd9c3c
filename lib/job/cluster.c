/* What the cluster is made of: its partitions, and the kinds of node in each. */
#include "lib/job/cluster.h"

#include <string.h>

const char *const sharing_names[SHARINGS] = {[SHARING_SHARD] = "shard", [SHARING_MPS] = "mps"};

static const GArray no_groups;
const struct partition no_partition = {
    .name = "", .groups = (GArray *)&no_groups, .default_time = UNSET, .max_time = UNSET};

void node_kind_add_shares(struct node_kind *kind, enum sharing sharing, const char *type,
                          int64_t gpus, int64_t count)
{
    if (!kind->gpus.length || gpus <= 0 || count <= 0)
        return;
    size_t place = gpu_list_find(&kind->gpus, type);
    if (place == kind->gpus.length)
        place = 0;
    struct gpu_shares *shares = &kind->shares[sharing][place];
    shares->total += gpus * count;
    if (!shares->per_gpu || count < shares->per_gpu)
        shares->per_gpu = count;
}

void node_kind_spread_shares(struct node_kind *kind, enum sharing sharing, const char *type,
                             int64_t count)
{
    const struct gpu_list *gpus = &kind->gpus;
    size_t only = gpu_list_find(gpus, type);
    bool typed = type && *type && only < gpus->length;
    int64_t cards = gpu_list_total(gpus);
    if (typed)
        cards = gpus->of[only].count;
    for (size_t i = 0; cards > 0 && i < gpus->length; i++)
        if (!typed || i == only)
            node_kind_add_shares(kind, sharing, gpus->of[i].type, gpus->of[i].count,
                                 (count + cards - 1) / cards);
}

static void partition_destroy(void *data)
{
    struct partition *partition = data;
    g_free(partition->name);
    g_array_unref(partition->groups);
    g_free(partition);
}

struct cluster *cluster_create(const char *name)
{
    struct cluster *cluster = g_new0(struct cluster, 1);
    cluster->name = g_strdup(name);
    cluster->partitions = g_ptr_array_new_with_free_func(partition_destroy);
    cluster->kinds = g_ptr_array_new_with_free_func(g_free);
    cluster->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cluster->features = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    cluster->gpu_types = g_ptr_array_new_with_free_func(g_free);
    return cluster;
}

struct cluster *cluster_share(const struct cluster *cluster)
{
    struct cluster *shared = g_new(struct cluster, 1);
    *shared = *cluster;
    shared->name = g_strdup(cluster->name);
    shared->partitions = g_ptr_array_new_with_free_func(partition_destroy);
    g_ptr_array_ref(shared->kinds);
    g_hash_table_ref(shared->nodes);
    g_hash_table_ref(shared->features);
    g_ptr_array_ref(shared->gpu_types);
    return shared;
}

void cluster_destroy(struct cluster *cluster)
{
    if (!cluster)
        return;
    g_free(cluster->name);
    g_ptr_array_unref(cluster->partitions);
    g_ptr_array_unref(cluster->kinds);
    g_hash_table_unref(cluster->nodes);
    g_hash_table_unref(cluster->features);
    g_ptr_array_unref(cluster->gpu_types);
    g_free(cluster);
}

static gboolean kinds_equal(const void *left, const void *right)
{
    const struct node_kind *a = left;
    const struct node_kind *b = right;
    return a->cpus == b->cpus && a->cores == b->cores && a->sockets == b->sockets &&
           a->memory == b->memory && gpu_list_equal(&a->gpus, &b->gpus) &&
           a->explicit_gpus == b->explicit_gpus && !memcmp(a->shares, b->shares, sizeof a->shares);
}

static struct node_kind *add_kind(struct cluster *cluster, const struct node_kind *kind)
{
    struct node_kind *copy = g_new(struct node_kind, 1);
    *copy = *kind;
    g_ptr_array_add(cluster->kinds, copy);
    for (size_t i = 0; i < kind->gpus.length; i++) {
        const char *type = kind->gpus.of[i].type;
        if (*type && !g_ptr_array_find_with_equal_func(cluster->gpu_types, type, g_str_equal, NULL))
            g_ptr_array_add(cluster->gpu_types, g_strdup(type));
    }
    return copy;
}

const struct node_kind *cluster_add_node(struct cluster *cluster, const char *name,
                                         const struct node_kind *kind)
{
    guint index;
    struct node_kind *own;
    if (g_ptr_array_find_with_equal_func(cluster->kinds, kind, kinds_equal, &index))
        own = cluster->kinds->pdata[index];
    else
        own = add_kind(cluster, kind);
    g_hash_table_insert(cluster->nodes, g_strdup(name), own);
    cluster->cores += kind->cores;
    cluster->gpus += gpu_list_total(&kind->gpus);
    return own;
}

void cluster_set_features(struct cluster *cluster, const char *node, const char *features)
{
    if (features && *features)
        g_hash_table_insert(cluster->features, g_strdup(node), g_strdup(features));
}

struct partition *cluster_add_partition(struct cluster *cluster, const char *name)
{
    struct partition *partition = g_new(struct partition, 1);
    *partition = (struct partition){
        .name = g_strdup(name),
        .groups = g_array_new(FALSE, FALSE, sizeof(struct node_group)),
        .min_nodes = UNSET,
        .max_nodes = UNSET,
        .default_time = UNSET,
        .max_time = UNSET,
        .default_memory_per_node = UNSET,
        .default_memory_per_cpu = UNSET,
        .default_memory_per_gpu = UNSET,
        .max_memory_per_node = UNSET,
        .max_memory_per_cpu = UNSET,
        .default_cpus_per_gpu = UNSET,
    };
    g_ptr_array_add(cluster->partitions, partition);
    return partition;
}

void partition_add_node(struct partition *partition, const struct node_kind *kind)
{
    partition->nodes++;
    for (guint i = 0; i < partition->groups->len; i++) {
        struct node_group *group = &g_array_index(partition->groups, struct node_group, i);
        if (group->kind == kind) {
            group->count++;
            return;
        }
    }
    struct node_group first = {kind, 1};
    g_array_append_val(partition->groups, first);
}

const struct partition *cluster_partition(const struct cluster *cluster, const char *name)
{
    for (guint i = 0; name && i < cluster->partitions->len; i++) {
        const struct partition *partition = cluster->partitions->pdata[i];
        if (!strcmp(partition->name, name))
            return partition;
    }
    return NULL;
}
