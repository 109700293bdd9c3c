/* Shards and MPS shares: which nodes can give a job those that it asks for, and what part of a GPU
 * they are. A share is worth one GPU, divided by the number of shares on that GPU. */
#include <string.h>

#include "lib/job/demand.h"

/* The GPU type to which the request keeps its shares, or "". gres.conf may give shares types of
 * their own, which say nothing of the GPUs. */
static const char *wanted_type(const struct demand *demand)
{
    const char *type = job_share_type(demand->job);
    if (type &&
        g_ptr_array_find_with_equal_func(demand->cluster->gpu_types, type, g_str_equal, NULL))
        return type;
    return "";
}

static bool can_use(const struct node_kind *kind, enum sharing sharing, size_t place,
                    const char *type)
{
    return kind->shares[sharing][place].total > 0 &&
           (!*type || !strcmp(kind->gpus.of[place].type, type));
}

/* The shares that so many nodes, sockets and tasks take in all. */
static int64_t count_shares(const struct job *job, enum sharing sharing, int64_t nodes,
                            int64_t sockets, int64_t tasks)
{
    int64_t by_node = times(job->shares[GPUS_PER_NODE][sharing].count, nodes);
    int64_t by_socket = times(job->shares[GPUS_PER_SOCKET][sharing].count, sockets);
    int64_t by_task = times(job->shares[GPUS_PER_TASK][sharing].count, tasks);
    return MAX(by_node, MAX(by_socket, by_task));
}

bool shares_fit(const struct demand *demand, const struct node_kind *kind, int64_t tasks,
                struct misfit *why)
{
    const struct job *job = demand->job;
    const char *type = wanted_type(demand);
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++) {
        int64_t needed = count_shares(job, sharing, 1, 1, tasks);
        if (job->shares[GPUS_PER_JOB][sharing].count)
            needed = MAX(needed, 1);
        int64_t offered = 0;
        for (size_t i = 0; i < kind->gpus.length; i++)
            if (can_use(kind, sharing, i, type))
                offered += kind->shares[sharing][i].total;
        if (needed <= offered)
            continue;
        if (why) {
            *why = (struct misfit){MISFIT_SHARDS, type, true, needed, offered};
            if (sharing == SHARING_MPS)
                why->what = MISFIT_MPS;
        }
        return false;
    }
    return true;
}

/* What one share can be on the nodes that fit. */
struct worth {
    int64_t shares_per_gpu; /* 0 if no node that fits has any */
    int64_t sockets;        /* the most of any such node */
    const char *type;       /* "" unless those GPUs are all of one type */
};

static struct worth find_worth(const struct demand *demand, enum sharing sharing, int64_t ceiling,
                               bool most)
{
    const char *type = wanted_type(demand);
    struct worth worth = {0, 1, type};
    const struct node_kind *kind;
    for (guint at = 0; (kind = fit_next_kind(demand, ceiling, &at));) {
        for (size_t i = 0; i < kind->gpus.length; i++) {
            if (!can_use(kind, sharing, i, type))
                continue;
            int64_t per_gpu = kind->shares[sharing][i].per_gpu;
            if (!worth.shares_per_gpu) {
                worth.shares_per_gpu = per_gpu;
                worth.type = kind->gpus.of[i].type;
            } else if (most) {
                worth.shares_per_gpu = MIN(worth.shares_per_gpu, per_gpu);
            } else {
                worth.shares_per_gpu = MAX(worth.shares_per_gpu, per_gpu);
            }
            if (strcmp(worth.type, kind->gpus.of[i].type) != 0)
                worth.type = "";
            worth.sockets = MAX(worth.sockets, kind->sockets);
        }
    }
    return worth;
}

/* Where no node of its partition has them, the job has yet to be routed. Its shares are then valued
 * by the cluster's other nodes. If none has any, it counts as one GPU on each of its nodes. */
static double part_elsewhere(const struct cluster *cluster, enum sharing sharing, int64_t count,
                             int64_t nodes)
{
    int64_t fewest = UNLIMITED;
    for (guint k = 0; k < cluster->kinds->len; k++) {
        const struct node_kind *kind = cluster->kinds->pdata[k];
        for (size_t i = 0; i < kind->gpus.length; i++)
            if (kind->shares[sharing][i].total > 0)
                fewest = MIN(fewest, kind->shares[sharing][i].per_gpu);
    }
    if (fewest == UNLIMITED)
        return (double)nodes;
    return (double)count / (double)fewest;
}

void shares_measure(const struct demand *demand, int64_t ceiling, bool most, struct job_size *size)
{
    const struct job *job = demand->job;
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++) {
        struct worth worth = find_worth(demand, sharing, ceiling, most);
        /* At its least, the job uses one socket of each node. */
        if (!most)
            worth.sockets = 1;
        int64_t sockets = times(size->nodes, worth.sockets);
        int64_t count = MAX(count_shares(job, sharing, size->nodes, sockets, size->tasks),
                            job->shares[GPUS_PER_JOB][sharing].count);
        if (!count)
            continue;
        if (worth.shares_per_gpu)
            gpu_list_add_part(&size->gpus, worth.type,
                              (double)count / (double)worth.shares_per_gpu);
        else
            gpu_list_add_part(&size->gpus, worth.type,
                              part_elsewhere(demand->cluster, sharing, count, size->nodes));
    }
}
