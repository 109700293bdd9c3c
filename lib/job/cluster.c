/* What the cluster is made of: its partitions, and the kinds of node in each. */
#include "lib/job/cluster.h"

#include <math.h>
#include <string.h>

const char *const sharing_names[SHARINGS] = {[SHARING_SHARD] = "shard", [SHARING_MPS] = "mps"};

bool gpu_list_add(struct gpu_list *list, const char *type, int64_t count)
{
    type = type ? type : "";
    for (size_t i = 0; i < list->length; i++) {
        if (!strcmp(list->of[i].type, type)) {
            list->of[i].count += count;
            return true;
        }
    }
    if (list->length == GPU_TYPES_MAX || strlen(type) >= GPU_TYPE_SIZE)
        return false;
    struct gpu_count *added = &list->of[list->length++];
    g_strlcpy(added->type, type, sizeof added->type);
    added->count = count;
    added->part = 0;
    return true;
}

/* The entry's place in the list, or the list's length if there is none. */
static size_t find_type(const struct gpu_list *list, const char *type)
{
    size_t i = 0;
    while (i < list->length && strcmp(list->of[i].type, type ? type : "") != 0)
        i++;
    return i;
}

void gpu_list_add_part(struct gpu_list *list, const char *type, double part)
{
    if (gpu_list_add(list, type, 0))
        list->of[find_type(list, type)].part += part;
    else if (list->length || gpu_list_add(list, NULL, 0))
        list->of[0].part += part;
}

int64_t gpu_list_total(const struct gpu_list *list)
{
    int64_t total = 0;
    for (size_t i = 0; i < list->length; i++)
        total += list->of[i].count;
    return total;
}

double gpu_list_amount(const struct gpu_list *list)
{
    double amount = 0;
    for (size_t i = 0; i < list->length; i++)
        amount += (double)list->of[i].count + list->of[i].part;
    return amount;
}

int64_t gpu_list_rounded(const struct gpu_list *list)
{
    double parts = 0;
    for (size_t i = 0; i < list->length; i++)
        parts += list->of[i].part;
    /* Three thirds of a GPU may add up to a little over one. */
    return gpu_list_total(list) + (int64_t)ceil(parts * (1 - 1e-12));
}

bool gpu_list_equal(const struct gpu_list *a, const struct gpu_list *b)
{
    bool equal = a->length == b->length;
    for (size_t i = 0; equal && i < a->length; i++)
        equal = a->of[i].count == b->of[i].count && !strcmp(a->of[i].type, b->of[i].type);
    return equal;
}

void node_kind_add_shares(struct node_kind *kind, enum sharing sharing, const char *type,
                          int64_t gpus, int64_t count)
{
    if (!kind->gpus.length || gpus <= 0 || count <= 0)
        return;
    size_t place = find_type(&kind->gpus, type);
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
    size_t only = find_type(gpus, type);
    bool typed = type && *type && only < gpus->length;
    int64_t cards = typed ? gpus->of[only].count : gpu_list_total(gpus);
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
    struct node_kind *own =
        g_ptr_array_find_with_equal_func(cluster->kinds, kind, kinds_equal, &index)
            ? cluster->kinds->pdata[index]
            : add_kind(cluster, kind);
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
