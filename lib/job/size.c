/* A job's size on a given number of nodes: the least and the most that Slurm can make of it. */
#include "lib/job/demand.h"

/* The GPUs that come with a node of `kind`, whatever the job asks for. */
static int64_t given_unasked(const struct demand *demand, const struct node_kind *kind)
{
    if (!demand->whole_nodes || kind->explicit_gpus)
        return 0;
    return gpu_list_total(&kind->gpus);
}

/* Sets the CPUs and memory that the job's tasks and GPUs take on nodes of `kind`: spread evenly,
 * or for `most`, as unevenly as Slurm may spread them, which wastes the most. */
static void measure(const struct demand *demand, const struct node_kind *kind, int64_t gpus,
                    bool most, struct job_size *size)
{
    struct demand padded;
    /* Newer releases give these jobs more CPUs than older ones. */
    bool by_gpu = demand->cpus_per_gpu && demand->gpu_types;
    if (most && (demand->padded_cpus_per_task ||
                 (demand->overcommit && (demand->tasks_per_node || by_gpu)))) {
        padded = *demand;
        padded.cpus_per_task = MAX(demand->cpus_per_task, demand->padded_cpus_per_task);
        padded.overcommit = false;
        demand = &padded;
    }
    int64_t nodes = size->nodes;
    int64_t busiest;
    int64_t many;
    if (most) {
        int64_t few = demand_gpus_per_node(demand);
        int64_t tasks = size->tasks - (nodes - 1);
        if (demand->tasks_per_node)
            tasks = MIN(tasks, demand->tasks_per_node);
        many = MAX(gpus - times(nodes - 1, few), few);
        int64_t idle = 0;
        if (nodes > 1)
            idle = demand_cpus_on(demand, kind, 1, few);
        busiest = demand_cpus_on(demand, kind, tasks, many);
        size->cpus = busiest + times(nodes - 1, idle);
        /* The node with the most tasks need not be the one with the most GPUs. */
        if (nodes > 1 && demand->gpu_types && !demand->gpus[0].per_task)
            size->cpus =
                MAX(size->cpus, demand_cpus_on(demand, kind, tasks, few) +
                                    demand_cpus_on(demand, kind, 1, many) + times(nodes - 2, idle));
    } else {
        many = divide_up(gpus, nodes);
        busiest = demand_cpus_on(demand, kind, divide_up(size->tasks, nodes), many);
        size->cpus = demand_fewest_cpus(demand, nodes, gpus);
    }
    if (demand->cpus > size->cpus) {
        size->cpus = demand->cpus;
        if (most)
            busiest = MAX(busiest, size->cpus - (nodes - 1));
        else
            busiest = MAX(busiest, divide_up(size->cpus, nodes));
    }
    if (kind->cpus) {
        if (demand->whole_nodes || busiest > kind->cpus)
            busiest = kind->cpus;
        int64_t all = times(nodes, kind->cpus);
        if (demand->whole_nodes || (most && size->cpus > all))
            size->cpus = all;
        if (given_unasked(demand, kind))
            many = given_unasked(demand, kind);
        else
            many = MIN(many, gpu_list_total(&kind->gpus));
    }
    size->cores = divide_up(size->cpus, threads_per_core_on(kind));
    size->memory = demand_memory_on(demand, kind, busiest, many);
    if (kind->cpus && !demand->memory_per_gpu)
        size->memory = MIN(size->memory, kind->memory);
    size->total_memory = times(size->memory, nodes);
    if (demand->memory_per_cpu || (demand->memory_per_gpu && !demand->whole_nodes))
        size->total_memory =
            MIN(size->total_memory, demand_memory_on(demand, kind, size->cpus, gpus));
}

/* Keeps the larger figure for `most`, and otherwise the smaller. The `first` is always kept. */
static void keep(int64_t *kept, int64_t figure, bool most, bool first)
{
    if (first)
        *kept = figure;
    else if (most)
        *kept = MAX(*kept, figure);
    else
        *kept = MIN(*kept, figure);
}

/* Whether the size should have the GPUs of `kind` in place of those of `chosen`. A job with whole
 * nodes gets all their GPUs, so `most` goes by the kind with the most, and otherwise by the
 * fewest. */
static bool replaces(const struct demand *demand, const struct node_kind *kind,
                     const struct node_kind *chosen, bool most)
{
    if (!demand->whole_nodes)
        return false;
    if (most)
        return given_unasked(demand, kind) > given_unasked(demand, chosen);
    return given_unasked(demand, kind) <= given_unasked(demand, chosen);
}

static int64_t most_gpus(const struct demand *demand, const struct gpu_demand *gpus, int64_t nodes,
                         int64_t ceiling)
{
    int64_t count = demand_gpus(demand, gpus, nodes);
    const struct node_kind *kind;
    for (guint at = 0;
         (gpus->per_task || gpus->per_socket) && (kind = fit_next_kind(demand, ceiling, &at));) {
        int64_t given = demand_most_gpus(demand, gpus, nodes, kind->sockets);
        int64_t there = times(nodes, gpus_on(kind, gpus->type));
        count = MAX(count, MIN(given, there));
    }
    return count;
}

void size_on(const struct demand *demand, int64_t nodes, int64_t ceiling, bool most,
             struct job_size *size)
{
    size->nodes = nodes;
    if (most)
        size->tasks = demand_most_tasks(demand, nodes);
    else
        size->tasks = demand_tasks(demand, nodes);
    size->gpus.length = 0;
    int64_t gpus = 0;
    for (size_t i = 0; i < demand->gpu_types; i++) {
        int64_t count;
        if (most)
            count = most_gpus(demand, &demand->gpus[i], nodes, ceiling);
        else
            count = demand_fewest_gpus(demand, &demand->gpus[i], nodes);
        gpus += count;
        if (!gpu_list_add(&size->gpus, demand->gpus[i].type, count))
            size->gpus.of[0].count += count;
    }

    const struct node_kind *chosen = NULL;
    const struct node_kind *kind;
    for (guint at = 0; (kind = fit_next_kind(demand, ceiling, &at));) {
        struct job_size each;
        each.nodes = nodes;
        each.tasks = size->tasks;
        measure(demand, kind, gpus, most, &each);
        keep(&size->cpus, each.cpus, most, !chosen);
        keep(&size->cores, each.cores, most, !chosen);
        keep(&size->memory, each.memory, most, !chosen);
        keep(&size->total_memory, each.total_memory, most, !chosen);
        if (!chosen || replaces(demand, kind, chosen, most))
            chosen = kind;
    }
    if (!chosen) {
        static const struct node_kind unknown;
        measure(demand, &unknown, gpus, most, size);
    } else if (times(nodes, given_unasked(demand, chosen)) >= MAX(gpus, 1)) {
        size->gpus.length = 0;
        for (size_t i = 0; i < chosen->gpus.length; i++)
            gpu_list_add(&size->gpus, chosen->gpus.of[i].type,
                         times(nodes, chosen->gpus.of[i].count));
        return;
    }
    if (demand->shares)
        shares_measure(demand, ceiling, most, size);
}
