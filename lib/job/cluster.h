/* What the cluster is made of: its partitions, and the kinds of node in each. The controller
 * builds one from Slurm's records, and the commands from slurm.conf. */
#ifndef LIB_JOB_CLUSTER_H
#define LIB_JOB_CLUSTER_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "lib/util/units.h"

#define GPU_TYPES_MAX 8  /* in one request, or on one node */
#define GPU_TYPE_SIZE 64 /* bytes in a type's name, with its NUL */

struct gpu_count {
    char type[GPU_TYPE_SIZE]; /* "" if untyped */
    int64_t count;
};

struct gpu_list {
    size_t length;
    struct gpu_count of[GPU_TYPES_MAX];
};

/* Adds to the entry for `type` (NULL or "" if untyped). False if that would pass a limit above. */
bool gpu_list_add(struct gpu_list *list, const char *type, int64_t count);
int64_t gpu_list_total(const struct gpu_list *list);
bool gpu_list_equal(const struct gpu_list *a, const struct gpu_list *b);

/* What jobs can have of a node. */
struct node_kind {
    int64_t cpus;  /* as Slurm counts them: threads, as a rule */
    int64_t cores; /* physical */
    int64_t sockets;
    int64_t memory; /* megabytes */
    struct gpu_list gpus;
};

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
    bool hidden;    /* never picked or suggested on a user's behalf */
};

struct cluster {
    char *name;
    GPtrArray *partitions;                     /* of struct partition, in slurm.conf's order */
    const struct partition *default_partition; /* may be NULL */
    GPtrArray *kinds;                          /* of struct node_kind */
    GHashTable *nodes;                         /* name -> struct node_kind */
    GPtrArray *gpu_types;                      /* of char *, as the cluster spells them */
    int64_t cores, gpus;                       /* of all nodes */
    bool whole_cores;       /* CPUs are handed out a core at a time (CR_Core, CR_Socket) */
    bool whole_sockets;     /* or even a socket at a time (CR_Socket) */
    bool one_task_per_core; /* CR_ONE_TASK_PER_CORE */
    bool ignores_memory;    /* memory is not handed out (no CR_*Memory) */
};

struct cluster *cluster_create(const char *name);
void cluster_destroy(struct cluster *cluster);

/* Returns the cluster's own copy of `kind`, which nodes that are alike share. */
const struct node_kind *cluster_add_node(struct cluster *cluster, const char *name,
                                         const struct node_kind *kind);
struct partition *cluster_add_partition(struct cluster *cluster, const char *name);
void partition_add_node(struct partition *partition, const struct node_kind *kind);

const struct partition *cluster_partition(const struct cluster *cluster, const char *name);

#endif
