/* The plain job: a request as it was made, in terms that depend on no Slurm version or client.
 * Rules edit it; estimate.h works out its totals, and fields.def names its fields. */
#ifndef LIB_JOB_JOB_H
#define LIB_JOB_JOB_H

#include <time.h>

#include "lib/job/cluster.h"

enum gpu_scope {
    GPUS_PER_JOB,    /* --gpus */
    GPUS_PER_NODE,   /* --gres, --gpus-per-node */
    GPUS_PER_SOCKET, /* --gpus-per-socket */
    GPUS_PER_TASK,   /* --gpus-per-task */
    GPU_SCOPES,
};

/* A request for shards, or for MPS shares, in one scope. */
struct share_count {
    char type[GPU_TYPE_SIZE]; /* "" if it names no GPU type, or several */
    int64_t count;
};

/* Our own submit options, as the user typed them. */
struct submit_options {
    char *gpu_type;
    char *gpu_memory;
    bool exclusive_node;
    bool explain;
};

/* What is not stated is UNSET, or NULL. The job owns its strings, except `user` and `groups`. */
struct job {
    uint32_t id; /* 0 until Slurm has accepted it */
    uint32_t uid;
    const char *user;          /* the uid in digits, if it has no name */
    const char *const *groups; /* NULL-terminated; may be NULL */

    char *account;
    bool account_implied; /* `account` is the user's default: the job named none */
    char *implied_qos;    /* what Slurm gives it if `qos` stays NULL */
    char *partition;      /* a comma list */
    char *qos, *reservation, *name, *work_dir, *comment, *constraint, *licenses;
    char *prefer;      /* features that Slurm tries in place of the constraint */
    GStrv nodelist;    /* the nodes it must have, one name each */
    GStrv excluded;    /* the nodes it must not have */
    char *node_counts; /* the only ones that it may have, as 1-2,4; NULL for any in its range */

    int64_t time, time_min; /* minutes, or UNLIMITED */
    time_t begin;           /* 0 for at once */
    time_t deadline;        /* 0 for none */
    int64_t min_nodes, max_nodes;
    int64_t tasks, tasks_per_node, tasks_per_socket, tasks_per_core, tasks_per_gpu;
    int64_t cpus_per_task, cpus_per_gpu, min_cpus_per_node;
    int64_t min_cpus; /* in all, where that is not what its tasks imply */
    int64_t sockets_per_node, threads_per_core;
    int64_t memory_per_node, memory_per_cpu, memory_per_gpu; /* megabytes; 0 is all of a node's */
    struct gpu_list gpus[GPU_SCOPES];
    struct share_count shares[GPU_SCOPES][SHARINGS];

    int64_t nice;        /* 0 if not stated */
    int64_t requeue;     /* 0, 1 or UNSET */
    int64_t array_tasks; /* 0 unless it is an array */
    int64_t het_offset;  /* its place in a heterogeneous job */
    bool interactive, exclusive, overcommit;
    bool core_spec; /* it keeps cores back from its tasks, which takes whole nodes if allowed */
    bool started;   /* it holds its nodes, so little can still change */
    struct submit_options options;
};

typedef struct job job_t; /* for g_autoptr */

/* A job with nothing stated. */
struct job *job_create(void);
struct job *job_copy(const struct job *job);
void job_destroy(struct job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(job_t, job_destroy)

/* The same for a job in the caller's own memory. */
void job_init(struct job *job);
void job_init_copy(struct job *copy, const struct job *job);
void job_clear(struct job *job);

/* Whether both make the same request. */
bool job_equal(const struct job *a, const struct job *b);
bool job_gpus_equal(const struct job *a, const struct job *b);

/* The nodes that --nodes and --nodelist ask for at the least; 1 if there is neither. */
int64_t job_fewest_nodes(const struct job *job);

/* Whether it has --mem=0. */
bool job_asks_all_memory(const struct job *job);

/* The CPUs that its tasks take, counted as Slurm's clients count them. */
int64_t job_task_cpus(const struct job *job);

/* Whether it asks for a whole GPU, in any form. A whole node's GPUs are not asked for. */
bool job_asks_gpus(const struct job *job);

/* Whether it asks for a part of a GPU: shards or MPS shares. */
bool job_asks_shares(const struct job *job);

/* The GPU type that it names for those, or NULL. */
const char *job_share_type(const struct job *job);

/* Of the node counts that the job allows, the largest up to `nodes` and the smallest from `nodes`
 * on. `nodes` itself if there is none. */
int64_t job_node_count_up_to(const struct job *job, int64_t nodes);
int64_t job_node_count_from(const struct job *job, int64_t nodes);

/* Its `node_counts`, without those above its `max_nodes`. */
char *job_node_counts_in_range(const struct job *job);

/* The first GPU type that it names, or NULL. */
const char *job_gpu_type(const struct job *job);

#endif
