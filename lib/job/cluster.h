/* What the cluster is made of: its partitions, and the kinds of node in each. The controller builds
 * one from Slurm's records, and the commands from slurm.conf.
 *
 * Nodes that are alike share one struct node_kind, which the cluster owns, so two kinds are equal
 * exactly when their addresses are. A partition does not list its nodes: it has one group for each
 * kind, with a count. That is why estimating a job takes time for each kind of node, and not for
 * each node. The cluster says what the nodes have, and nothing of what is in use or down.
 *
 * Estimates point to the partitions and kinds, so a cluster must outlive the estimates made on
 * it. */
#ifndef LIB_JOB_CLUSTER_H
#define LIB_JOB_CLUSTER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/job/gpu_list.h"
#include "lib/util/quantity.h"

/* The generic resources by which Slurm lets several jobs share one GPU. */
enum sharing {
    SHARING_SHARD,
    SHARING_MPS,
    SHARINGS,
};

extern const char *const sharing_names[SHARINGS]; /* "shard", as in --gres */

/* The shards, or the MPS shares, on a node's GPUs of one type. */
struct gpu_shares {
    int64_t total;
    int64_t per_gpu; /* the fewest on any one of those GPUs that has some */
};

/* What jobs can have of a node. */
struct node_kind {
    int64_t cpus;  /* as Slurm counts them: threads, as a rule */
    int64_t cores; /* physical */
    int64_t sockets;
    int64_t memory; /* megabytes */
    struct gpu_list gpus;
    struct gpu_shares shares[SHARINGS][GPU_TYPES_MAX]; /* for each entry of `gpus` */
    bool explicit_gpus; /* gres.conf's Flags=explicit: a whole node comes without its GPUs */
};

/* Adds `count` shares to each of `gpus` GPUs of `type`. */
void node_kind_add_shares(struct node_kind *kind, enum sharing sharing, const char *type,
                          int64_t gpus, int64_t count);

/* Spreads `count` shares evenly over the node's GPUs of `type`, or over all if it has no such. */
void node_kind_spread_shares(struct node_kind *kind, enum sharing sharing, const char *type,
                             int64_t count);

struct node_group {
    const struct node_kind *kind;
    int64_t count;
};

/* Each figure is UNSET where neither the partition nor slurm.conf gives one. */
struct partition {
    char *name;
    GArray *groups; /* of struct node_group */
    int64_t nodes;  /* in all its groups */
    int64_t min_nodes, max_nodes;
    int64_t default_time, max_time; /* minutes */
    int64_t default_memory_per_node, default_memory_per_cpu, default_memory_per_gpu;
    int64_t max_memory_per_node, max_memory_per_cpu;
    int64_t default_cpus_per_gpu;
    bool exclusive; /* every job gets whole nodes */
    bool overruns;  /* OverTimeLimit lets jobs run past their limits */
    bool hidden;    /* never picked or suggested on a user's behalf */
};

struct job;
struct cluster;

/* The time limit, in minutes, that Slurm gives a new job which states none; or UNSET if it leaves
 * that to the partition in which the job starts. */
typedef int64_t time_limit_finder(const struct job *job, const struct cluster *cluster);

struct cluster {
    char *name;
    GPtrArray *partitions;                     /* of struct partition, in slurm.conf's order */
    const struct partition *default_partition; /* may be NULL */
    GPtrArray *kinds;                          /* of struct node_kind */
    GHashTable *nodes;                         /* name -> struct node_kind */
    GHashTable *features;                      /* node's name -> comma list, if it has any */
    GPtrArray *gpu_types;                      /* of char *, as the cluster spells them */
    int64_t cores, gpus;                       /* of all nodes */
    bool whole_cores;       /* CPUs are handed out a core at a time (CR_Core, CR_Socket) */
    bool whole_sockets;     /* or even a socket at a time (CR_Socket) */
    bool one_task_per_core; /* CR_ONE_TASK_PER_CORE */
    bool ignores_memory;    /* memory is not handed out (no CR_*Memory) */
    bool allows_core_spec;  /* AllowSpecResourcesUsage: --core-spec takes whole nodes */
    bool takes_new_nodes;   /* MaxNodeCount leaves room for dynamic nodes */
    time_limit_finder *find_time_limit; /* may be NULL */
};

struct cluster *cluster_create(const char *name);
/* A cluster with no partitions yet, which shares the other's nodes. Add none to either. */
struct cluster *cluster_share(const struct cluster *cluster);
void cluster_destroy(struct cluster *cluster);

/* Returns the cluster's own copy of `kind`, which nodes that are alike share. */
const struct node_kind *cluster_add_node(struct cluster *cluster, const char *name,
                                         const struct node_kind *kind);
void cluster_set_features(struct cluster *cluster, const char *node, const char *features);
struct partition *cluster_add_partition(struct cluster *cluster, const char *name);
void partition_add_node(struct partition *partition, const struct node_kind *kind);

/* NULL if `name` is NULL, or the cluster has no such partition. */
const struct partition *cluster_partition(const struct cluster *cluster, const char *name);

/* Takes the place of the partition for a job that has none. It has no nodes, and its name is "". A
 * job that is estimated in it is taken at its word. */
extern const struct partition no_partition;

#endif
