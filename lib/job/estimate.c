/* The estimate of a job's size in a partition, from every option that can imply it. */
#include "lib/job/estimate.h"

#include <string.h>

#include "lib/job/demand.h"
#include "lib/util/text.h"

/* Under --overcommit one node takes any number of tasks, unless something else limits them. */
static bool tasks_need_room(const struct demand *demand)
{
    const struct job *job = demand->job;
    return !demand->overcommit || demand->tasks_per_node || job->tasks_per_socket > 0 ||
           job->tasks_per_core > 0 || job->tasks_per_gpu > 0 || job->gpus[GPUS_PER_TASK].length;
}

/* The most nodes that Slurm may give it. Each node gets a task and, as a rule, one of its GPUs. */
static int64_t node_ceiling(const struct demand *demand)
{
    int64_t gpus = 0;
    for (size_t i = 0; i < demand->gpu_types; i++)
        gpus += demand->gpus[i].per_job;
    int64_t ceiling = demand->max_nodes;
    if (!ceiling) {
        ceiling = MAX(demand->cpus, gpus);
        if (tasks_need_room(demand))
            ceiling = MAX(ceiling, demand->tasks);
    }
    if (demand->tasks)
        ceiling = MIN(ceiling, demand->tasks);
    if (gpus && !demand->max_nodes && !demand->whole_nodes && !demand->cpus)
        ceiling = MIN(ceiling, gpus);
    if (demand->partition->nodes)
        ceiling = MIN(ceiling, demand->partition->nodes);
    return MAX(job_node_count_up_to(demand->job, ceiling), demand->min_nodes);
}

/* With several --gpus, or an option for each socket, Slurm may not put more tasks on a job's only
 * node than it has CPUs, even under --overcommit. */
static bool overcommit_may_spread(const struct demand *demand)
{
    const struct job *job = demand->job;
    if (!demand->overcommit || (gpu_list_total(&job->gpus[GPUS_PER_JOB]) < 2 &&
                                !job->gpus[GPUS_PER_SOCKET].length && job->tasks_per_socket <= 0))
        return false;
    const struct node_kind *kind;
    for (guint at = 0; (kind = fit_next_kind(demand, UNLIMITED, &at));)
        if (demand->tasks <= kind->cpus)
            return false;
    return true;
}

/* Under --ntasks-per-gpu, Slurm replaces a larger --ntasks but still looks for that many tasks'
 * CPUs. It takes from a node no more than the remaining tasks can use, so it needs more nodes. */
static int64_t nodes_for_surplus_tasks(const struct demand *demand)
{
    const struct job *job = demand->job;
    if (job->tasks_per_gpu <= 0 || demand->overcommit)
        return 1;
    int64_t gpus = demand->tasks / job->tasks_per_gpu;
    int64_t asked = MAX(demand->cpus, times(job->tasks, MAX(job->cpus_per_task, 1)));
    int64_t on_a_node = times(MAX(demand->tasks, 1), demand->cpus_per_task);
    return divide_up(asked, MAX(on_a_node, times(gpus, demand->cpus_per_gpu)));
}

/* The nodes for a job that sets no upper count. A constraint may leave it only the smallest. */
static int64_t unranged_nodes(const struct demand *demand, int64_t fewest)
{
    int64_t nodes = nodes_for_surplus_tasks(demand);
    nodes = MAX(nodes, fewest);
    const struct node_kind *kind;
    for (guint at = 0; demand->job->constraint && (kind = fit_next_kind(demand, UNLIMITED, &at));) {
        int64_t needed = fit_nodes_of_kind(demand, kind);
        nodes = MAX(nodes, needed);
    }
    if (nodes == 1 && overcommit_may_spread(demand))
        nodes = 2;
    return nodes;
}

bool partition_has_only_slices(const struct partition *partition, const GPtrArray *gpu_types)
{
    bool any = false;
    for (guint at = 0; at < partition->groups->len; at++) {
        const struct node_kind *kind = g_array_index(partition->groups, struct node_group, at).kind;
        for (size_t i = 0; i < kind->gpus.length; i++) {
            if (!gpu_type_is_slice(gpu_types, kind->gpus.of[i].type))
                return false;
            any = true;
        }
    }
    return any;
}

static void add_type(struct job_facts *facts, const char *type)
{
    if (*facts->gpu_types)
        g_strlcat(facts->gpu_types, ",", sizeof facts->gpu_types);
    g_strlcat(facts->gpu_types, type, sizeof facts->gpu_types);
}

static void read_gpu_types(const struct demand *demand, const GPtrArray *gpu_types,
                           struct estimate *estimate)
{
    struct job_facts *facts = &estimate->facts;
    facts->gpu_types[0] = '\0';
    facts->mig = false;
    for (size_t i = 0; i < demand->gpu_types; i++) {
        if (*demand->gpus[i].type) {
            add_type(facts, demand->gpus[i].type);
            facts->mig = facts->mig || gpu_type_is_slice(gpu_types, demand->gpus[i].type);
        }
    }
    const struct gpu_count *first = &estimate->most.gpus.of[0];
    if (demand->shares && facts->gpus && first->part > 0 && *first->type) {
        add_type(facts, first->type);
        facts->mig = gpu_type_is_slice(gpu_types, first->type);
    }
    if (*facts->gpu_types || !facts->gpus)
        return;

    const char *only = NULL;
    bool several = false;
    const struct node_kind *kind;
    for (guint at = 0; (kind = fit_next_kind(demand, UNLIMITED, &at));) {
        for (size_t i = 0; i < kind->gpus.length; i++) {
            const char *type = kind->gpus.of[i].type;
            several = several || (only && strcmp(only, type) != 0);
            only = type;
        }
    }
    facts->mig = partition_has_only_slices(demand->partition, gpu_types);
    if (only && !several)
        add_type(facts, only);
}

static int64_t time_limit(const struct demand *demand)
{
    const struct job *job = demand->job;
    const struct partition *partition = demand->partition;
    if (job->time != UNSET)
        return job->time;
    /* Slurm looks at a QOS's and an association's limits only as it accepts the job. */
    if (!job->id && demand->cluster->find_time_limit) {
        int64_t given = demand->cluster->find_time_limit(job, demand->cluster);
        if (given != UNSET && partition->max_time != UNSET)
            return MIN(given, partition->max_time);
        if (given != UNSET)
            return given;
    }
    if (partition->default_time != UNSET)
        return partition->default_time;
    if (partition->max_time != UNSET)
        return partition->max_time;
    return UNLIMITED;
}

static void read_facts(const struct demand *demand, const GPtrArray *gpu_types,
                       struct estimate *estimate)
{
    const struct job *job = demand->job;
    const struct partition *partition = demand->partition;
    struct job_facts *facts = &estimate->facts;
    facts->user = job->user;
    facts->groups = job->groups;
#define FACT_FIELD(id, member, ...) facts->member = job->member;
#include "lib/job/fields.def"
    facts->partition = partition->name;
    if (!job->qos)
        facts->qos = job->implied_qos;
    facts->interactive = job->interactive;
    facts->exclusive = demand->whole_nodes;
    facts->array = job->array_tasks > 0;
    facts->time = time_limit(demand);
    facts->memory = estimate->most.memory;
    facts->nodes = estimate->most.nodes;
    facts->cpus = estimate->most.cpus;
    facts->gpus = gpu_list_rounded(&estimate->most.gpus);
    read_gpu_types(demand, gpu_types, estimate);
}

void job_estimate(const struct job *job, const struct cluster *cluster,
                  const struct partition *partition, const GPtrArray *gpu_types,
                  struct estimate *estimate)
{
    struct demand demand;
    demand_read(job, cluster, partition, &demand);
    estimate->job = job;
    estimate->cluster = cluster;
    estimate->partition = partition;

    int64_t ceiling = node_ceiling(&demand);
    int64_t fewest = fit_fewest_nodes(&demand, &estimate->misfit);
    int64_t nodes = ceiling;
    if (demand.max_nodes)
        fewest = MIN(fewest, ceiling);
    else
        nodes = unranged_nodes(&demand, fewest);
    nodes = MAX(MIN(nodes, ceiling), fewest);
    estimate->ceiling = ceiling;
    estimate->bounded = ceiling <= nodes;
    size_on(&demand, fewest, nodes, false, &estimate->least);
    size_on(&demand, nodes, nodes, true, &estimate->most);
    if (fewest < nodes) { /* a node carries the most when there are fewest */
        struct job_size packed;
        size_on(&demand, fewest, nodes, true, &packed);
        estimate->most.memory = MAX(estimate->most.memory, packed.memory);
    }
    read_facts(&demand, gpu_types, estimate);
}

void facts_set_size(struct job_facts *facts, const struct job_size *size,
                    const GPtrArray *gpu_types)
{
    facts->nodes = size->nodes;
    facts->cpus = size->cpus;
    facts->gpus = gpu_list_rounded(&size->gpus);
    facts->mig = false;
    facts->gpu_types[0] = '\0';
    for (size_t i = 0; i < size->gpus.length; i++) {
        const char *type = size->gpus.of[i].type;
        if (!*type)
            continue;
        add_type(facts, type);
        if (gpu_type_is_slice(gpu_types, type))
            facts->mig = true;
    }
}

/* Steps through a comma list to the next name that the cluster has. NULL at the list's end. */
static const struct partition *next_partition(const char **list, const struct cluster *cluster)
{
    while (**list) {
        const char *name = *list;
        size_t length = strcspn(name, ",");
        *list += length;
        if (**list == ',')
            ++*list;
        for (guint i = 0; i < cluster->partitions->len; i++) {
            const struct partition *partition = cluster->partitions->pdata[i];
            if (!strncmp(partition->name, name, length) && !partition->name[length])
                return partition;
        }
    }
    return NULL;
}

const struct partition *job_first_partition(const struct job *job, const struct cluster *cluster)
{
    const char *list = job->partition;
    if (!list)
        return cluster->default_partition;
    return next_partition(&list, cluster);
}

GPtrArray *job_partitions(const struct job *job, const struct cluster *cluster)
{
    GPtrArray *partitions = g_ptr_array_new();
    if (!job->partition && cluster->default_partition)
        g_ptr_array_add(partitions, (void *)cluster->default_partition);
    const char *list = or_empty(job->partition);
    for (const struct partition *partition; (partition = next_partition(&list, cluster));)
        if (!g_ptr_array_find(partitions, partition, NULL))
            g_ptr_array_add(partitions, (void *)partition);
    return partitions;
}
