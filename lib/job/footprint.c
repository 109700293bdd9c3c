/* What a job takes of each of its nodes. */
#include "lib/job/footprint.h"

#include "lib/job/demand.h"

static int64_t share_of(int64_t total, int64_t nodes, int64_t index)
{
    if (index < total % nodes)
        return total / nodes + 1;
    return total / nodes;
}

static bool add_gpus(const struct node_kind *kind, const char *type, int64_t count,
                     struct footprint *footprint)
{
    if (!*type) {
        footprint->untyped_gpus += count;
        return true;
    }
    for (size_t i = 0; i < kind->gpus.length; i++) {
        if (!g_ascii_strcasecmp(kind->gpus.of[i].type, type)) {
            footprint->gpus[i] += count;
            return footprint->gpus[i] <= kind->gpus.of[i].count;
        }
    }
    return false;
}

bool job_footprint(const struct estimate *estimate, const struct node_kind *kind, int64_t nodes,
                   int64_t index, struct footprint *footprint)
{
    struct demand demand;
    demand_read(estimate->job, estimate->cluster, estimate->partition, &demand);
    *footprint = (struct footprint){0};
    int64_t gpus = 0;
    for (size_t i = 0; i < demand.gpu_types; i++) {
        int64_t count = share_of(demand_gpus(&demand, &demand.gpus[i], nodes), nodes, index);
        if (!add_gpus(kind, demand.gpus[i].type, count, footprint))
            return false;
        gpus += count;
    }
    int64_t tasks = share_of(demand_tasks(&demand, nodes), nodes, index);
    int64_t cpus =
        MAX(demand_cpus_on(&demand, kind, tasks, gpus), share_of(demand.cpus, nodes, index));
    int64_t memory = demand_memory_on(&demand, kind, cpus, gpus);
    if (estimate->cluster->ignores_memory)
        memory = 0;
    if (cpus > kind->cpus || memory > kind->memory || gpus > gpu_list_total(&kind->gpus) ||
        !fit_node(&demand, kind, NULL))
        return false;

    if (demand.whole_nodes)
        cpus = kind->cpus;
    if (demand.whole_nodes && !kind->explicit_gpus) {
        footprint->untyped_gpus = 0;
        for (size_t i = 0; i < kind->gpus.length; i++)
            footprint->gpus[i] = kind->gpus.of[i].count;
    }
    footprint->cpus = cpus;
    footprint->cores = divide_up(cpus, threads_per_core_on(kind));
    footprint->memory = memory;
    return true;
}
