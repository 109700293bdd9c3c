/* What the model knows of a cluster: each node, Slurm's parameters, and when nodes are closed. */
#include "lib/simulate/machine.h"

#include <stdlib.h>

static const struct scheduler_parameters default_scheduler = {
    .batch_sched_delay = 3,
    .sched_interval = 60,
    .default_queue_depth = 100,
    .bf_interval = 30,
    .bf_window = 24 * 3600,
    .bf_resolution = 60,
    .bf_max_job_test = 500,
    .bf_max_job_array_resv = 20,
};

static const struct multifactor_parameters default_multifactor = {.max_age = 7 * 24 * 3600,
                                                                  .calc_period = 300};

static int by_name(const void *a, const void *b)
{
    return strverscmp(((const struct machine_node *)a)->name,
                      ((const struct machine_node *)b)->name);
}

static void add_nodes(struct machine *machine)
{
    const struct cluster *cluster = machine->cluster;
    GHashTableIter each;
    g_hash_table_iter_init(&each, cluster->nodes);
    struct machine_node *node = machine->nodes;
    for (void *name, *kind; g_hash_table_iter_next(&each, &name, &kind); node++) {
        *node = (struct machine_node){.name = name, .weight = 1};
        g_ptr_array_find(cluster->kinds, kind, &node->kind);
        machine->cpus += ((const struct node_kind *)kind)->cpus;
    }
    qsort(machine->nodes, machine->node_count, sizeof *machine->nodes, by_name);
    for (size_t i = 0; i < machine->node_count; i++) {
        g_hash_table_insert(machine->places, (char *)machine->nodes[i].name,
                            GSIZE_TO_POINTER(i + 1));
        node_set_add(machine->all_nodes, i);
        node_set_add(machine->nodes_of_kind[machine->nodes[i].kind], i);
    }
}

static void closure_clear(void *data)
{
    struct closure *closure = data;
    g_free(closure->reservation);
    g_free(closure->nodes);
}

struct machine *machine_create(const struct cluster *cluster)
{
    size_t count = g_hash_table_size(cluster->nodes);
    size_t words = count / NODES_PER_WORD + 1;
    struct machine *machine = g_new(struct machine, 1);
    *machine = (struct machine){
        .cluster = cluster,
        .scheduler = default_scheduler,
        .multifactor = default_multifactor,
        .node_count = count,
        .words = words,
        .nodes = g_new(struct machine_node, count + 1),
        .places = g_hash_table_new(g_str_hash, g_str_equal),
        .all_nodes = node_set_create(words),
        .nodes_of_kind = g_new(node_word *, cluster->kinds->len),
        .partitions = g_new(struct machine_partition, cluster->partitions->len),
        .closures = g_array_new(FALSE, FALSE, sizeof(struct closure)),
        .reservations = g_hash_table_new(g_str_hash, g_str_equal),
    };
    g_array_set_clear_func(machine->closures, closure_clear);
    for (guint i = 0; i < cluster->kinds->len; i++)
        machine->nodes_of_kind[i] = node_set_create(words);
    for (guint i = 0; i < cluster->partitions->len; i++)
        machine->partitions[i] =
            (struct machine_partition){.partition = cluster->partitions->pdata[i],
                                       .index = i,
                                       .nodes = node_set_create(words),
                                       .tier = 1,
                                       .job_factor = 1};
    add_nodes(machine);
    return machine;
}

void machine_destroy(struct machine *machine)
{
    if (!machine)
        return;
    for (guint i = 0; i < machine->cluster->kinds->len; i++)
        g_free(machine->nodes_of_kind[i]);
    for (guint i = 0; i < machine->cluster->partitions->len; i++)
        g_free(machine->partitions[i].nodes);
    g_free(machine->nodes);
    g_hash_table_unref(machine->places);
    g_free(machine->all_nodes);
    g_free(machine->nodes_of_kind);
    g_free(machine->partitions);
    g_hash_table_unref(machine->reservations);
    g_array_unref(machine->closures);
    g_free(machine);
}

bool machine_find_node(const struct machine *machine, const char *name, size_t *node)
{
    size_t place = GPOINTER_TO_SIZE(g_hash_table_lookup(machine->places, name));
    *node = place - 1;
    return place != 0;
}

void machine_close(struct machine *machine, const char *reservation, time_t start, time_t end,
                   node_word *nodes)
{
    struct closure closure = {g_strdup(reservation), start, end, nodes};
    g_array_append_val(machine->closures, closure);
    if (reservation)
        g_hash_table_add(machine->reservations, closure.reservation);
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct closure *)a)->start, ((const struct closure *)b)->start);
}

void machine_finish(struct machine *machine)
{
    g_array_sort(machine->closures, by_start);
}

const struct machine_partition *machine_partition(const struct machine *machine,
                                                  const struct partition *partition)
{
    guint index = 0;
    g_ptr_array_find(machine->cluster->partitions, partition, &index);
    return &machine->partitions[index];
}
