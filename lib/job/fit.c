/* Which of a partition's nodes a job fits on, and how few of them will do. Where Slurm's answer
 * depends on more than is known here, the job is taken to fit. */
#include "lib/job/demand.h"

int64_t gpus_on(const struct node_kind *kind, const char *type)
{
    int64_t count = 0;
    for (size_t i = 0; i < kind->gpus.length; i++)
        if (!*type || !g_ascii_strcasecmp(kind->gpus.of[i].type, type))
            count += kind->gpus.of[i].count;
    return count;
}

static bool covers(struct misfit need, struct misfit *why)
{
    if (need.needed <= need.offered)
        return true;
    if (why)
        *why = need;
    return false;
}

/* Whether the node has the CPUs and memory for so many tasks and GPUs. */
static bool carries(const struct demand *demand, const struct node_kind *kind, int64_t tasks,
                    int64_t gpus, struct misfit *why)
{
    if (demand->shares && !shares_fit(demand, kind, tasks, why))
        return false;
    int64_t cpus = demand_cpus_on(demand, kind, tasks, gpus);
    if (!covers((struct misfit){MISFIT_CPUS, "", true, cpus, kind->cpus}, why))
        return false;
    if (demand->cluster->ignores_memory && !demand->memory_per_node)
        return true;
    int64_t memory = demand_memory_on(demand, kind, cpus, gpus);
    return covers((struct misfit){MISFIT_MEMORY, "", true, memory, kind->memory}, why);
}

/* Whether the node could be one of the job's. With `whole_job` it is the only one, and so must hold
 * the job's totals. */
static bool holds(const struct demand *demand, const struct node_kind *kind, bool whole_job,
                  struct misfit *why)
{
    int64_t tasks = 1;
    if (whole_job)
        tasks = demand_tasks(demand, 1);
    int64_t total = 0;
    for (size_t i = 0; i < demand->gpu_types; i++) {
        const struct gpu_demand *gpus = &demand->gpus[i];
        /* Of several types asked for the whole job, a node need not have each. */
        int64_t needed = MAX(demand_gpus_on_every_node(demand, gpus), gpus->per_task);
        if (whole_job)
            needed = demand_gpus(demand, gpus, 1);
        if (!covers(
                (struct misfit){MISFIT_GPUS, gpus->type, true, needed, gpus_on(kind, gpus->type)},
                why))
            return false;
        total += needed;
    }
    return carries(demand, kind, tasks, total, why);
}

bool fit_node(const struct demand *demand, const struct node_kind *kind, struct misfit *why)
{
    return holds(demand, kind, demand->max_nodes == 1, why);
}

#define FIRST_GROUPS 64

static const struct node_kind *kind_of_group(const struct demand *demand, guint group)
{
    return g_array_index(demand->partition->groups, struct node_group, group).kind;
}

uint64_t fit_first_groups(const struct demand *demand)
{
    uint64_t fitting = 0;
    for (guint i = 0; i < MIN(demand->partition->groups->len, FIRST_GROUPS); i++)
        if (fit_node(demand, kind_of_group(demand, i), NULL))
            fitting |= UINT64_C(1) << i;
    return fitting;
}

static bool group_fits(const struct demand *demand, guint group)
{
    if (group < FIRST_GROUPS)
        return demand->fitting & (UINT64_C(1) << group);
    return fit_node(demand, kind_of_group(demand, group), NULL);
}

/* One of the totals that a job's nodes must add up to: its tasks, its CPUs, or one GPU type. */
struct total {
    enum {
        TOTAL_TASKS,
        TOTAL_CPUS,
        TOTAL_GPUS,
    } of;
    int64_t amount;
    const char *type;
};

static bool carries_share(const struct demand *demand, const struct node_kind *kind,
                          const struct total *total, int64_t share)
{
    int64_t per_gpu = demand->job->tasks_per_gpu;
    if (total->of == TOTAL_GPUS) {
        int64_t tasks = 1;
        if (per_gpu > 0)
            tasks = times(share, per_gpu);
        return carries(demand, kind, tasks, share, NULL);
    }
    int64_t gpus = 0;
    for (size_t i = 0; i < demand->gpu_types; i++) {
        int64_t needed = MAX(times(demand->gpus[i].per_task, share), demand->gpus[i].per_node);
        if (needed > gpus_on(kind, demand->gpus[i].type))
            return false;
        gpus += needed;
    }
    return carries(demand, kind, share, gpus, NULL);
}

/* How much of `total` one node can take. */
static int64_t capacity(const struct demand *demand, const struct node_kind *kind,
                        const struct total *total)
{
    if (!fit_node(demand, kind, NULL))
        return 0;
    if (total->of == TOTAL_CPUS)
        return kind->cpus;
    int64_t high = total->amount;
    if (total->of == TOTAL_GPUS)
        high = MIN(high, gpus_on(kind, total->type));
    if (total->of == TOTAL_TASKS && demand->tasks_per_node)
        high = MIN(high, demand->tasks_per_node);
    if (total->of == TOTAL_TASKS && demand->job->tasks_per_socket > 0)
        high = MIN(high, times(demand->job->tasks_per_socket, MAX(kind->sockets, 1)));
    if (carries_share(demand, kind, total, high))
        return high;
    int64_t low = 0; /* fits, and `high` does not */
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        if (carries_share(demand, kind, total, middle))
            low = middle;
        else
            high = middle;
    }
    return low;
}

static size_t list_totals(const struct demand *demand, struct total *totals)
{
    size_t count = 0;
    for (size_t i = 0; i < demand->gpu_types; i++) {
        const struct gpu_demand *gpus = &demand->gpus[i];
        int64_t amount = MAX(gpus->per_job, times(gpus->per_task, demand->tasks));
        if (amount > 1)
            totals[count++] = (struct total){TOTAL_GPUS, amount, gpus->type};
    }
    if (demand->tasks > 1)
        totals[count++] = (struct total){TOTAL_TASKS, demand->tasks, ""};
    if (demand->cpus > 1)
        totals[count++] = (struct total){TOTAL_CPUS, demand->cpus, ""};
    return count;
}

#define TOTALS_MAX (GPU_TYPES_MAX * GPU_SCOPES + 2)

/* Takes the named nodes, then the largest. Past the partition's last node, goes on as if there
 * were more of the largest. */
static int64_t nodes_for(const struct demand *demand, const struct total *total, bool *enough)
{
    const GArray *groups = demand->partition->groups;
    int64_t left = total->amount;
    int64_t nodes = 0;
    for (; nodes < demand->named_nodes && left > 0; nodes++) {
        const struct node_kind *kind =
            g_hash_table_lookup(demand->cluster->nodes, demand->job->nodelist[nodes]);
        if (kind)
            left -= capacity(demand, kind, total);
        else
            left = 0;
    }
    int64_t largest = 0;
    for (int64_t below = INT64_MAX; left > 0;) {
        int64_t best = 0;
        int64_t count = 0;
        for (guint i = 0; i < groups->len; i++) {
            const struct node_group *group = &g_array_index(groups, struct node_group, i);
            int64_t each = capacity(demand, group->kind, total);
            if (each >= below || each < best)
                continue;
            if (each > best)
                count = 0;
            count += group->count;
            best = each;
        }
        if (!best)
            break;
        count = MIN(count, divide_up(left, best));
        nodes += count;
        left -= times(count, best);
        largest = MAX(largest, best);
        below = best;
    }
    *enough = left <= 0;
    if (left > 0 && largest)
        nodes += divide_up(left, largest);
    return nodes;
}

/* The nodes that could be the job's. With none, says what the nearest miss lacks. */
static int64_t count_fitting(const struct demand *demand, struct misfit *why)
{
    const GArray *groups = demand->partition->groups;
    struct misfit nearest = {MISFIT_NONE, "", false, 0, 0};
    int64_t count = 0;
    for (guint i = 0; i < groups->len; i++) {
        const struct node_group *group = &g_array_index(groups, struct node_group, i);
        struct misfit miss;
        if (group_fits(demand, i) || fit_node(demand, group->kind, &miss))
            count += group->count;
        else if (miss.what > nearest.what ||
                 (miss.what == nearest.what && miss.offered > nearest.offered))
            nearest = miss;
    }
    if (!count)
        *why = nearest;
    return count;
}

/* Says which of GPUs, CPUs and memory the usable nodes lack in all, if it is that plain. */
static void explain_shortfall(const struct demand *demand, const struct total *total,
                              struct misfit *why)
{
    const GArray *groups = demand->partition->groups;
    int64_t cpus = 0;
    int64_t gpus = 0;
    int64_t memory = 0;
    for (guint i = 0; i < groups->len; i++) {
        const struct node_group *group = &g_array_index(groups, struct node_group, i);
        if (!fit_node(demand, group->kind, NULL))
            continue;
        cpus += group->count * group->kind->cpus;
        gpus += group->count * gpus_on(group->kind, total->type);
        memory += group->count * group->kind->memory;
    }
    int64_t needed = total->amount;
    if (total->of == TOTAL_TASKS)
        needed = times(total->amount, demand->cpus_per_task);
    if (total->of == TOTAL_GPUS)
        covers((struct misfit){MISFIT_GPUS, total->type, false, needed, gpus}, why);
    else if (covers((struct misfit){MISFIT_CPUS, "", false, needed, cpus}, why))
        covers((struct misfit){MISFIT_MEMORY, "", false, times(needed, demand->memory_per_cpu),
                               memory},
               why);
}

int64_t fit_fewest_nodes(const struct demand *demand, struct misfit *why)
{
    *why = (struct misfit){MISFIT_NONE, "", false, 0, 0};
    int64_t fewest = demand->min_nodes;
    int64_t fitting = count_fitting(demand, why);
    if (!fitting)
        return fewest;

    struct total totals[TOTALS_MAX];
    size_t count = list_totals(demand, totals);
    for (size_t i = 0; i < count; i++) {
        bool enough;
        int64_t nodes = nodes_for(demand, &totals[i], &enough);
        fewest = MAX(fewest, nodes);
        if (!enough && !why->what)
            explain_shortfall(demand, &totals[i], why);
    }
    fewest = job_node_count_from(demand->job, fewest);
    int64_t allowed = fitting;
    if (demand->max_nodes)
        allowed = MIN(demand->max_nodes, fitting);
    if (!why->what)
        covers((struct misfit){MISFIT_NODES, "", false, fewest, allowed}, why);
    return fewest;
}

int64_t fit_nodes_of_kind(const struct demand *demand, const struct node_kind *kind)
{
    struct total totals[TOTALS_MAX];
    size_t count = list_totals(demand, totals);
    int64_t nodes = demand->min_nodes;
    for (size_t i = 0; i < count; i++) {
        int64_t each = capacity(demand, kind, &totals[i]);
        if (each)
            nodes = MAX(nodes, divide_up(totals[i].amount, each));
    }
    return nodes;
}

static const struct node_kind *next_named_kind(const struct demand *demand, guint *at)
{
    while (*at < demand->named_nodes) {
        const char *name = demand->job->nodelist[(*at)++];
        const struct node_kind *kind = g_hash_table_lookup(demand->cluster->nodes, name);
        if (kind && fit_node(demand, kind, NULL))
            return kind;
    }
    return NULL;
}

const struct node_kind *fit_next_kind(const struct demand *demand, int64_t nodes, guint *at)
{
    if (demand->named_nodes >= nodes)
        return next_named_kind(demand, at);
    while (*at < demand->partition->groups->len) {
        guint group = (*at)++;
        if (group_fits(demand, group))
            return kind_of_group(demand, group);
    }
    return NULL;
}
