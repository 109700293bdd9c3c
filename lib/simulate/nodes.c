/* What is free on each node, and what running jobs hold. Picking nodes is in placement.c. */
#include "lib/simulate/nodes.h"

#include "lib/simulate/placement.h"

struct nodes *nodes_create(const struct machine *machine)
{
    struct nodes *nodes = g_new0(struct nodes, 1);
    nodes->machine = machine;
    nodes->free = g_new0(struct resources, machine->node_count);
    nodes->open = node_set_create(machine->words);
    nodes->tenancies = g_array_new(FALSE, FALSE, sizeof(struct due_tenancy));
    nodes->stretches = g_array_new(FALSE, FALSE, sizeof(struct stretch));
    g_array_set_size(nodes->stretches, (guint)machine->node_count);
    prospect_init(&nodes->trial, machine);
    node_set_copy(nodes->open, machine->all_nodes, machine->words);
    for (size_t node = 0; node < machine->node_count; node++) {
        const struct node_kind *kind = machine->cluster->kinds->pdata[machine->nodes[node].kind];
        struct footprint all = {.cpus = kind->cpus, .memory = kind->memory};
        for (size_t i = 0; i < kind->gpus.length; i++)
            all.gpus[i] = kind->gpus.of[i].count;
        nodes->free[node] = resources_of(&all);
    }
    return nodes;
}

void nodes_destroy(struct nodes *nodes)
{
    g_free(nodes->free);
    g_free(nodes->open);
    g_array_unref(nodes->tenancies);
    g_array_unref(nodes->stretches);
    prospect_clear(&nodes->trial);
    g_free(nodes);
}

/* GPUs of no stated type are the first that are free. */
static void settle_types(struct resources *held, int64_t untyped, const struct resources *free)
{
    for (size_t i = 0; untyped && i < GPU_TYPES_MAX; i++) {
        int64_t taken = MIN(untyped, free->typed[i] - held->typed[i]);
        held->typed[i] += taken;
        untyped -= taken;
    }
}

static void add_to_size(struct job_size *size, const struct node_kind *kind,
                        const struct footprint *footprint, const struct resources *held)
{
    size->cpus += footprint->cpus;
    size->cores += footprint->cores;
    size->total_memory += footprint->memory;
    for (size_t i = 0; i < kind->gpus.length; i++)
        if (held->typed[i] && !gpu_list_add(&size->gpus, kind->gpus.of[i].type, held->typed[i]))
            size->gpus.of[0].count += held->typed[i];
}

struct tenancy *nodes_divide(const struct nodes *nodes, const struct estimate *estimate,
                             const node_word *picked, struct job_size *size)
{
    const struct machine *machine = nodes->machine;
    int64_t count = node_set_count(picked, machine->words);
    struct tenancy *tenancy = g_malloc0(sizeof *tenancy + (size_t)count * sizeof *tenancy->parts);
    *size = estimate->least;
    size->nodes = count;
    size->cpus = size->cores = size->total_memory = 0;
    /* A part of a GPU is charged as it was estimated. */
    if (!job_asks_shares(estimate->job))
        size->gpus.length = 0;
    struct node_walk walk = node_walk_start(picked, picked, machine->words);
    for (size_t node; node_walk_next(&walk, &node); tenancy->count++) {
        const struct node_kind *kind = machine->cluster->kinds->pdata[machine->nodes[node].kind];
        struct footprint footprint;
        job_footprint(estimate, kind, count, (int64_t)tenancy->count, &footprint);
        struct tenancy_part *part = &tenancy->parts[tenancy->count];
        *part = (struct tenancy_part){node, resources_of(&footprint)};
        settle_types(&part->held, footprint.untyped_gpus, &nodes->free[node]);
        add_to_size(size, kind, &footprint, &part->held);
    }
    /* Where Slurm hands out no memory, a job pays for what it asked. */
    if (!size->total_memory)
        size->total_memory = estimate->least.total_memory;
    return tenancy;
}

/* The place after all tenancies that are due by then. */
static guint place_after(const GArray *tenancies, time_t due)
{
    guint low = 0;
    guint high = tenancies->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(tenancies, struct due_tenancy, middle).due <= due)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void nodes_occupy(struct nodes *nodes, const struct tenancy *tenancy)
{
    for (size_t i = 0; i < tenancy->count; i++) {
        size_t node = tenancy->parts[i].node;
        resources_add(&nodes->free[node], &tenancy->parts[i].held, -1);
        if (!nodes->free[node].cpus)
            node_set_remove(nodes->open, node);
    }
    struct due_tenancy entry = {tenancy->due, (uint32_t)tenancy->parts[0].node,
                                (uint32_t)tenancy->count, tenancy};
    g_array_insert_val(nodes->tenancies, place_after(nodes->tenancies, tenancy->due), entry);
}

void nodes_vacate(struct nodes *nodes, const struct tenancy *tenancy)
{
    for (size_t i = 0; i < tenancy->count; i++) {
        resources_add(&nodes->free[tenancy->parts[i].node], &tenancy->parts[i].held, 1);
        node_set_add(nodes->open, tenancy->parts[i].node);
    }
    guint place = place_after(nodes->tenancies, tenancy->due) - 1;
    while (g_array_index(nodes->tenancies, struct due_tenancy, place).tenancy != tenancy)
        place--;
    g_array_remove_index(nodes->tenancies, place);
}
