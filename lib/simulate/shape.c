/* What a job needs of the nodes of one partition. */
#include "lib/simulate/shape.h"

#include "lib/job/usable.h"

#define YEAR_MINUTES (365 * 24 * 60) /* Slurm plans a job with no limit for this long */

struct resources resources_of(const struct footprint *footprint)
{
    struct resources resources = {.cpus = (int32_t)footprint->cpus,
                                  .gpus = (int32_t)footprint->untyped_gpus,
                                  .memory = footprint->memory};
    for (size_t i = 0; i < GPU_TYPES_MAX; i++) {
        resources.typed[i] = (uint16_t)footprint->gpus[i];
        resources.gpus += resources.typed[i];
    }
    return resources;
}

static void apply_constraint(const struct machine *machine, const char *constraint,
                             node_word *nodes)
{
    struct node_walk walk = node_walk_start(nodes, nodes, machine->words);
    for (size_t node; node_walk_next(&walk, &node);) {
        const char *name = machine->nodes[node].name;
        if (!constraint_allows(constraint, g_hash_table_lookup(machine->cluster->features, name)))
            node_set_remove(nodes, node);
    }
}

/* Fills in the needs and the suitable nodes, for the shape's number of nodes. False if too few are
 * suitable. */
static bool spread(struct shape *shape, const struct machine *machine,
                   const struct estimate *estimate)
{
    const GPtrArray *kinds = machine->cluster->kinds;
    node_set_empty(shape->suitable, machine->words);
    shape->fewest_cpus = INT32_MAX;
    for (guint i = 0; i < kinds->len; i++) {
        struct footprint footprint;
        if (!node_set_overlap(machine->nodes_of_kind[i], shape->partition->nodes, machine->words) ||
            !job_footprint(estimate, kinds->pdata[i], shape->nodes, 0, &footprint))
            continue;
        shape->needs[i] = resources_of(&footprint);
        shape->fewest_cpus = MIN(shape->fewest_cpus, shape->needs[i].cpus);
        node_set_unite(shape->suitable, machine->nodes_of_kind[i], machine->words);
    }
    node_set_intersect(shape->suitable, shape->partition->nodes, machine->words);
    if (estimate->job->constraint)
        apply_constraint(machine, estimate->job->constraint, shape->suitable);
    return node_set_count(shape->suitable, machine->words) >= shape->nodes;
}

const char *shape_init(struct shape *shape, const struct machine *machine,
                       const struct estimate *estimate)
{
    const struct partition *partition = estimate->partition;
    int64_t minutes = estimate->facts.time;
    if (partition->max_time != UNSET && minutes == UNLIMITED)
        minutes = partition->max_time;
    if (partition->max_time != UNSET && minutes > partition->max_time)
        return "Its time limit is over the partition's MaxTime.";
    if (partition->max_nodes != UNSET && estimate->least.nodes > partition->max_nodes)
        return "It needs more nodes than the partition's MaxNodes.";

    *shape = (struct shape){
        .partition = machine_partition(machine, partition),
        .cpus = estimate->least.cpus,
        .has_gpus = gpu_list_total(&estimate->least.gpus) > 0,
        .limit = MIN(minutes, YEAR_MINUTES) * 60,
        .suitable = node_set_create(machine->words),
        .needs = g_new0(struct resources, machine->cluster->kinds->len),
    };
    const char *reservation = estimate->job->reservation;
    if (reservation)
        shape->reservation = g_hash_table_lookup(machine->reservations, reservation);
    /* An even share may be too much for the smaller of the fewest nodes that would do. */
    int64_t most = MAX(estimate->ceiling, estimate->least.nodes);
    for (shape->nodes = estimate->least.nodes; shape->nodes <= MIN(most, partition->nodes);
         shape->nodes++)
        if (spread(shape, machine, estimate))
            return NULL;
    shape_clear(shape);
    return "The partition has too few nodes that suit it, if it is spread over them evenly.";
}

void shape_clear(struct shape *shape)
{
    g_free(shape->suitable);
    g_free(shape->needs);
}
