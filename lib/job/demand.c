/* What a job demands of a partition's nodes, worked out as Slurm's controller works it out. */
#include "lib/job/demand.h"

#include <string.h>

static int64_t or_zero(int64_t figure)
{
    return MAX(figure, 0);
}

static struct gpu_demand *gpus_of_type(struct demand *demand, const char *type)
{
    for (size_t i = 0; i < demand->gpu_types; i++)
        if (!strcmp(demand->gpus[i].type, type))
            return &demand->gpus[i];
    struct gpu_demand *added = &demand->gpus[demand->gpu_types++];
    *added = (struct gpu_demand){.type = type};
    return added;
}

static void gather_gpus(struct demand *demand)
{
    const struct job *job = demand->job;
    demand->gpu_types = 0;
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        for (size_t i = 0; i < job->gpus[scope].length; i++) {
            const struct gpu_count *asked = &job->gpus[scope].of[i];
            if (asked->count <= 0)
                continue;
            struct gpu_demand *gpus = gpus_of_type(demand, asked->type);
            if (scope == GPUS_PER_JOB)
                gpus->per_job = asked->count;
            else if (scope == GPUS_PER_TASK)
                gpus->per_task = asked->count;
            else if (scope == GPUS_PER_NODE)
                gpus->per_node = asked->count;
            else
                gpus->per_socket = asked->count;
            gpus->per_node =
                MAX(gpus->per_node, times(gpus->per_socket, MAX(job->sockets_per_node, 1)));
        }
    }
}

/* Two GPU counts fix a third figure: --gpus with --gpus-per-node fixes the nodes, and so on. */
static void derive_from_gpus(struct demand *demand)
{
    for (size_t i = 0; i < demand->gpu_types; i++) {
        const struct gpu_demand *gpus = &demand->gpus[i];
        if (gpus->per_job && gpus->per_node) {
            demand->min_nodes = MAX(demand->min_nodes, divide_up(gpus->per_job, gpus->per_node));
            demand->max_nodes = MAX(demand->max_nodes, demand->min_nodes);
        }
        if (gpus->per_job && gpus->per_task && !demand->tasks)
            demand->tasks = divide_up(gpus->per_job, gpus->per_task);
        if (gpus->per_node && gpus->per_task && !demand->tasks_per_node)
            demand->tasks_per_node = divide_up(gpus->per_node, gpus->per_task);
    }
    int64_t per_gpu = demand->job->tasks_per_gpu;
    if (per_gpu <= 0)
        return;
    if (!demand->gpu_types) {
        if (!demand->tasks)
            demand->tasks = times(demand->min_nodes, per_gpu);
        gpus_of_type(demand, "")->per_job = divide_up(demand->tasks, per_gpu);
        return;
    }
    int64_t total = 0;
    for (size_t i = 0; i < demand->gpu_types; i++)
        total += demand_gpus(demand, &demand->gpus[i], demand->min_nodes);
    demand->tasks = times(total, per_gpu);
}

static void read_cpus(struct demand *demand)
{
    const struct job *job = demand->job;
    demand->cpus_per_task = MAX(job->cpus_per_task, 1);
    demand->cpus_per_node = or_zero(job->min_cpus_per_node);
    demand->cpus = or_zero(job->min_cpus);
    demand->cpus_per_gpu = or_zero(job->cpus_per_gpu);
    if (!demand->cpus_per_gpu && job->cpus_per_task <= 0)
        demand->cpus_per_gpu = or_zero(demand->partition->default_cpus_per_gpu);
    for (size_t i = 0; i < demand->gpu_types; i++)
        demand->cpus_per_task =
            MAX(demand->cpus_per_task, times(demand->cpus_per_gpu, demand->gpus[i].per_task));
}

static void read_memory(struct demand *demand)
{
    const struct job *job = demand->job;
    const struct partition *partition = demand->partition;
    demand->memory_per_node = demand->memory_per_cpu = demand->memory_per_gpu = 0;
    if (job->memory_per_node != UNSET)
        demand->memory_per_node = job->memory_per_node;
    else if (job->memory_per_cpu != UNSET)
        demand->memory_per_cpu = job->memory_per_cpu;
    else if (job->memory_per_gpu > 0 && demand->gpu_types)
        demand->memory_per_gpu = job->memory_per_gpu;
    else if (partition->default_memory_per_gpu > 0 && demand->gpu_types)
        demand->memory_per_gpu = partition->default_memory_per_gpu;
    else if (partition->default_memory_per_cpu > 0)
        demand->memory_per_cpu = partition->default_memory_per_cpu;
    else
        demand->memory_per_node = or_zero(partition->default_memory_per_node);

    /* Under MaxMemPerCPU, Slurm adds CPUs until the memory is covered. */
    int64_t most = partition->max_memory_per_cpu;
    if (most > 0 && demand->memory_per_cpu > most) {
        int64_t ratio = divide_up(demand->memory_per_cpu, most);
        demand->cpus_per_task = times(demand->cpus_per_task, ratio);
        demand->memory_per_cpu = divide_up(demand->memory_per_cpu, ratio);
    } else if (most > 0 && demand->memory_per_node > most) {
        int64_t cpus = divide_up(demand->memory_per_node, most);
        demand->cpus_per_node = MAX(demand->cpus_per_node, cpus);
        if (demand->tasks_per_node)
            demand->cpus_per_task =
                MAX(demand->cpus_per_task, divide_up(cpus, demand->tasks_per_node));
        else if (demand->tasks)
            demand->padded_cpus_per_task = divide_up(times(cpus, demand->min_nodes), demand->tasks);
    }
}

void demand_read(const struct job *job, const struct cluster *cluster,
                 const struct partition *partition, struct demand *demand)
{
    demand->job = job;
    demand->cluster = cluster;
    demand->partition = partition;
    demand->whole_nodes = job->exclusive || partition->exclusive;
    demand->overcommit = job->overcommit;
    demand->shares = job_asks_shares(job);
    demand->padded_cpus_per_task = 0;
    demand->named_nodes = 0;
    if (job->nodelist)
        demand->named_nodes = g_strv_length(job->nodelist);
    if (job->max_nodes > 0 && job->max_nodes < demand->named_nodes)
        demand->named_nodes = 0; /* it takes some of them */
    demand->min_nodes = MAX(MAX(job->min_nodes, demand->named_nodes), MAX(partition->min_nodes, 1));
    demand->max_nodes = or_zero(job->max_nodes);
    demand->tasks = or_zero(job->tasks);
    demand->tasks_per_node = or_zero(job->tasks_per_node);
    gather_gpus(demand);
    derive_from_gpus(demand);
    read_cpus(demand);
    read_memory(demand);
    demand->fitting = fit_first_groups(demand);
}

int64_t demand_tasks(const struct demand *demand, int64_t nodes)
{
    if (demand->tasks)
        return MAX(demand->tasks, nodes);
    return times(nodes, MAX(demand->tasks_per_node, 1));
}

int64_t demand_gpus(const struct demand *demand, const struct gpu_demand *gpus, int64_t nodes)
{
    /* These agree at submission, but an update can change one alone. */
    int64_t by_node = times(demand_gpus_on_every_node(demand, gpus), nodes);
    int64_t by_task = times(gpus->per_task, demand_tasks(demand, nodes));
    return MAX(gpus->per_job, MAX(by_node, by_task));
}

int64_t demand_most_tasks(const struct demand *demand, int64_t nodes)
{
    int64_t tasks = demand_tasks(demand, nodes);
    for (size_t i = 0; demand->job->tasks_per_gpu > 0 && i < demand->gpu_types; i++)
        tasks = MAX(
            tasks, times(demand_gpus(demand, &demand->gpus[i], nodes), demand->job->tasks_per_gpu));
    return tasks;
}

int64_t demand_most_gpus(const struct demand *demand, const struct gpu_demand *gpus, int64_t nodes,
                         int64_t sockets)
{
    /* Slurm gives GPUs to each socket that the job's CPUs happen to lie on, and to as many tasks as
     * a node has room for, whether or not the job has that many. */
    const struct job *job = demand->job;
    int64_t per_task =
        MAX(MAX(job->cpus_per_task, 1), times(or_zero(job->cpus_per_gpu), gpus->per_task));
    int64_t tasks;
    if (demand->tasks_per_node)
        tasks = times(nodes, demand->tasks_per_node);
    else
        tasks = MAX(times(nodes, demand->cpus_per_node), demand->cpus) / per_task;
    tasks = MAX(tasks, demand_most_tasks(demand, nodes));
    return MAX(times(gpus->per_task, tasks), times(times(gpus->per_socket, sockets), nodes));
}

int64_t demand_fewest_gpus(const struct demand *demand, const struct gpu_demand *gpus,
                           int64_t nodes)
{
    if (gpus->per_socket)
        return MAX(gpus->per_job, times(gpus->per_socket, nodes));
    return demand_gpus(demand, gpus, nodes);
}

int64_t demand_gpus_per_node(const struct demand *demand)
{
    int64_t total = 0;
    for (size_t i = 0; i < demand->gpu_types; i++)
        total += MAX(MAX(demand->gpus[i].per_node, demand->gpus[i].per_task), 1);
    return total;
}

int64_t demand_cpus_on(const struct demand *demand, const struct node_kind *kind, int64_t tasks,
                       int64_t gpus)
{
    const struct job *job = demand->job;
    const struct cluster *cluster = demand->cluster;
    if (demand->overcommit)
        tasks = 1;
    else
        tasks = MAX(tasks, demand->tasks_per_node);
    int64_t cpus = MAX(times(tasks, demand->cpus_per_task), times(gpus, demand->cpus_per_gpu));
    cpus = MAX(cpus, demand->cpus_per_node);

    int64_t threads = threads_per_core_on(kind);
    if (threads > 1 && cluster->whole_cores) {
        int64_t used = threads;
        if (job->threads_per_core > 0)
            used = MIN(job->threads_per_core, threads);
        int64_t per_core = or_zero(job->tasks_per_core);
        if (!per_core && cluster->one_task_per_core)
            per_core = 1;
        if (per_core)
            used = MIN(used, times(per_core, demand->cpus_per_task));
        int64_t cores = divide_up(cpus, used);
        if (per_core == 1)
            cores = MAX(cores, times(tasks, divide_up(demand->cpus_per_task, used)));
        cpus = times(cores, threads);
    }
    if (cluster->whole_sockets) {
        int64_t socket = MAX(kind->cpus / MAX(kind->sockets, 1), 1);
        cpus = times(divide_up(cpus, socket), socket);
    }
    return cpus;
}

int64_t demand_fewest_cpus(const struct demand *demand, int64_t nodes, int64_t gpus)
{
    if (demand->overcommit)
        return nodes;
    const struct job *job = demand->job;
    if (job->tasks_per_gpu > 0) {
        /* The client counts the CPUs before the GPUs have settled the tasks. The controller counts
         * them again only if there are fewer CPUs than tasks. */
        int64_t cpus = demand->cpus;
        if (!cpus)
            cpus = times(MIN(or_zero(job->tasks), demand->tasks), demand->cpus_per_task);
        cpus = MAX(cpus, times(nodes, demand->cpus_per_task));
        if (cpus < demand->tasks)
            cpus = times(demand->tasks, demand->cpus_per_task);
        return MAX(cpus, times(gpus, or_zero(job->cpus_per_gpu)));
    }
    int64_t tasks = demand->tasks;
    if (!tasks)
        tasks = demand_tasks(demand, nodes);
    return MAX(nodes, MAX(times(tasks, demand->cpus_per_task), times(gpus, demand->cpus_per_gpu)));
}

int64_t demand_memory_on(const struct demand *demand, const struct node_kind *kind, int64_t cpus,
                         int64_t gpus)
{
    if (demand->memory_per_gpu)
        return times(demand->memory_per_gpu, gpus);
    if (!demand->memory_per_cpu) {
        if (demand->memory_per_node)
            return demand->memory_per_node;
        return kind->memory;
    }
    /* Threads that the job may not use bring no memory. */
    int64_t threads = threads_per_core_on(kind);
    int64_t used = demand->job->threads_per_core;
    if (used > 0 && used < threads && demand->cluster->whole_cores)
        cpus = times(cpus / threads, used);
    return times(demand->memory_per_cpu, cpus);
}
