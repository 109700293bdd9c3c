/* What a job demands of a partition's nodes, with the partition's defaults and what Slurm derives
 * from one option for another. Private to lib/job.
 *
 * demand_read fills in a demand once, and the functions below only read it. It borrows from the
 * job, the cluster and the partition, and nothing here allocates, because jobs are estimated under
 * Slurm's locks. In a demand, a figure that is not asked for is 0, where the job has UNSET.
 * `min_nodes` and `cpus_per_task` are at least 1, so they can be divided by. At most one of the
 * three figures for memory is set. The figures come from users, so multiply them with times(),
 * which cannot overflow. */
#ifndef LIB_JOB_DEMAND_H
#define LIB_JOB_DEMAND_H

#include "lib/job/estimate.h"

/* One GPU type of a request. A figure is 0 where it is not asked for. */
struct gpu_demand {
    const char *type;
    int64_t per_job, per_node, per_task;
    int64_t per_socket; /* also counted in per_node, for the sockets asked for */
};

struct demand {
    const struct job *job;
    const struct cluster *cluster;
    const struct partition *partition;
    bool whole_nodes, overcommit;
    bool shares;                  /* it asks for shards or MPS shares */
    int64_t named_nodes;          /* in --nodelist */
    int64_t min_nodes, max_nodes; /* min_nodes is at least 1 */
    int64_t tasks, tasks_per_node;
    int64_t cpus_per_task;        /* at least 1 */
    int64_t padded_cpus_per_task; /* what newer releases make of it under MaxMemPerCPU, or 0 */
    int64_t cpus_per_node, cpus_per_gpu, cpus;
    int64_t memory_per_node, memory_per_cpu, memory_per_gpu; /* all 0: all of a node's */
    uint64_t fitting;                                        /* from fit_first_groups */
    size_t gpu_types;
    struct gpu_demand gpus[GPU_TYPES_MAX * GPU_SCOPES];
};

/* The product, but never more than 2^56, so that adding several of them cannot overflow either. */
static inline int64_t times(int64_t a, int64_t b)
{
    const int64_t most = INT64_C(1) << 56;
    int64_t product;
    if (__builtin_mul_overflow(a, b, &product) || product > most)
        return most;
    return product;
}

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return (a + b - 1) / b;
}

static inline int64_t threads_per_core_on(const struct node_kind *kind)
{
    return MAX(kind->cpus / MAX(kind->cores, 1), 1);
}

/* The GPUs of one type that the request puts on every node. If a job asks for only one type, each
 * of its nodes has at least one of them. */
static inline int64_t demand_gpus_on_every_node(const struct demand *demand,
                                                const struct gpu_demand *gpus)
{
    if (demand->gpu_types == 1)
        return MAX(gpus->per_node, 1);
    return gpus->per_node;
}

void demand_read(const struct job *job, const struct cluster *cluster,
                 const struct partition *partition, struct demand *demand);

int64_t demand_tasks(const struct demand *demand, int64_t nodes);
int64_t demand_gpus(const struct demand *demand, const struct gpu_demand *gpus, int64_t nodes);

/* Slurm may hand out more or fewer tasks and GPUs than were asked for. These give the bounds, for
 * nodes that have `sockets` sockets and any number of GPUs. */
int64_t demand_most_tasks(const struct demand *demand, int64_t nodes);
int64_t demand_most_gpus(const struct demand *demand, const struct gpu_demand *gpus, int64_t nodes,
                         int64_t sockets);
int64_t demand_fewest_gpus(const struct demand *demand, const struct gpu_demand *gpus,
                           int64_t nodes);

/* The fewest GPUs that each of its nodes gets. */
int64_t demand_gpus_per_node(const struct demand *demand);

/* The CPUs that Slurm takes from a node of `kind` for so many tasks and GPUs. */
int64_t demand_cpus_on(const struct demand *demand, const struct node_kind *kind, int64_t tasks,
                       int64_t gpus);

/* The CPUs that the job is sure to get. Slurm does not always hand out what it reserves for
 * --mincpus, --ntasks-per-node or --ntasks-per-gpu, nor, under --overcommit, more than one on a
 * node. */
int64_t demand_fewest_cpus(const struct demand *demand, int64_t nodes, int64_t gpus);

/* The memory that goes with so many CPUs and GPUs of such a node. */
int64_t demand_memory_on(const struct demand *demand, const struct node_kind *kind, int64_t cpus,
                         int64_t gpus);

/* The node's GPUs of `type`, or with "" all of them. */
int64_t gpus_on(const struct node_kind *kind, const char *type);

/* Whether a node of `kind` could be one of the job's. If not, and there is a `why`, fills it. */
bool fit_node(const struct demand *demand, const struct node_kind *kind, struct misfit *why);

/* A mask with a bit for each of the partition's first 64 groups, set if its nodes pass fit_node.
 * The demand keeps it, because one estimate asks that question many times. */
uint64_t fit_first_groups(const struct demand *demand);

/* The fewest nodes that the job fits on, or that it would need if there were more of them. */
int64_t fit_fewest_nodes(const struct demand *demand, struct misfit *why);

/* The nodes that it needs if it gets only nodes of `kind`, which passed fit_node. */
int64_t fit_nodes_of_kind(const struct demand *demand, const struct node_kind *kind);

/* Steps `at`, from 0, through the kinds of node that the job could get if it took at most `nodes`;
 * NULL after the last. */
const struct node_kind *fit_next_kind(const struct demand *demand, int64_t nodes, guint *at);

/* Whether a node of `kind` has the shares for so many of the job's tasks. If not, and there is a
 * `why`, fills it. */
bool shares_fit(const struct demand *demand, const struct node_kind *kind, int64_t tasks,
                struct misfit *why);

/* Adds to `size`, which has its nodes and tasks, the part of a GPU that the job's shares are. */
void shares_measure(const struct demand *demand, int64_t ceiling, bool most, struct job_size *size);

/* Its size on `nodes` nodes, of at most `ceiling`. Each figure is the largest, or the smallest,
 * that any kind of node gives. */
void size_on(const struct demand *demand, int64_t nodes, int64_t ceiling, bool most,
             struct job_size *size);

#endif
