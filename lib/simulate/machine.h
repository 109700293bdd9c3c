/* What the model knows of a cluster beyond struct cluster: each node, Slurm's scheduling
 * parameters, and when nodes are closed to jobs. Once it is built, any number of simulations may
 * read it. */
#ifndef LIB_SIMULATE_MACHINE_H
#define LIB_SIMULATE_MACHINE_H

#include <time.h>

#include "lib/job/cluster.h"
#include "lib/simulate/node_set.h"

/* Named as in SchedulerParameters. All times are in seconds, and a limit of 0 is none. */
struct scheduler_parameters {
    int64_t batch_sched_delay, sched_interval, default_queue_depth, partition_job_depth;
    int64_t sched_max_job_start;
    int64_t bf_interval; /* 0 if there is no backfill */
    int64_t bf_window, bf_resolution, bf_window_linear;
    int64_t bf_max_job_test, bf_max_job_start, bf_max_job_array_resv;
    int64_t bf_node_space_size; /* 0 for as much as bf_max_job_test */
    int64_t bf_max_job_user, bf_max_job_part, bf_max_job_user_part, bf_max_job_assoc;
    int64_t bf_job_part_count_reserve, bf_min_age_reserve, bf_min_prio_reserve;
};

/* Those of priority/multifactor's settings that need no slurmdbd. */
struct multifactor_parameters {
    int64_t weight_age, weight_size, weight_partition;
    int64_t max_age, calc_period; /* seconds */
    bool favour_small, size_relative_to_time, raw_partition_factor;
};

struct machine_node {
    const char *name;
    guint kind; /* its place in the cluster's `kinds` */
    int64_t weight;
};

struct machine_partition {
    const struct partition *partition;
    guint index;
    node_word *nodes;
    int64_t tier, job_factor;
};

/* An outage, or a reservation. No job starts on a node that is out, and nobody sees that coming. A
 * reservation is known ahead, and is for the jobs that name it. */
struct closure {
    char *reservation; /* NULL for an outage */
    time_t start, end;
    node_word *nodes;
};

struct machine {
    const struct cluster *cluster;
    struct scheduler_parameters scheduler;
    struct multifactor_parameters multifactor;

    size_t node_count, words;
    struct machine_node *nodes; /* in Slurm's order, which is by name */
    GHashTable *places;         /* a node's name -> its place, plus 1 */
    int64_t cpus;
    node_word *all_nodes;
    node_word **nodes_of_kind;
    struct machine_partition *partitions; /* in the cluster's order */
    GArray *closures;                     /* of struct closure; by start, once finished */
    GHashTable *reservations;             /* the set of their names */
};

/* With Slurm's default parameters, and no node in any partition yet. Borrows the cluster. */
struct machine *machine_create(const struct cluster *cluster);
void machine_destroy(struct machine *machine);

/* False if there is no node of that name. */
bool machine_find_node(const struct machine *machine, const char *name, size_t *node);

/* Copies `reservation`, and takes `nodes`. */
void machine_close(struct machine *machine, const char *reservation, time_t start, time_t end,
                   node_word *nodes);
void machine_finish(struct machine *machine);

const struct machine_partition *machine_partition(const struct machine *machine,
                                                  const struct partition *partition);

#endif
