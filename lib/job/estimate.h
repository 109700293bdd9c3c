/* The estimate of a job's size in a partition.
 *
 * A request seldom states its totals: Slurm works them out from many options, the partition's
 * defaults and the nodes that it picks. Everything that judges a job before it runs goes by this
 * one estimate. It is a range. `least` is never more than the job will get, and `most` is never
 * less, as long as the job is `bounded`. So a minimum is checked against the first, and a maximum,
 * a cap or a price against the second. An estimate borrows from its job, and is void once that
 * changes. */
#ifndef LIB_JOB_ESTIMATE_H
#define LIB_JOB_ESTIMATE_H

#include "lib/job/gpu_type.h"
#include "lib/job/job.h"

/* All that a condition can see of a job in one partition. The ledger stores these with each run.
 * Strings are borrowed, and NULL if unset; `gpu_types` is a comma list, "" if none is known: an
 * untyped request has a type where the partition has only one. */
struct job_facts {
    const char *user;
    const char *const *groups;
    const char *account, *partition, *qos, *reservation, *name, *work_dir;
    char gpu_types[GPU_TYPES_MAX * GPU_TYPE_SIZE];
    bool mig, interactive, exclusive, array;
    int64_t time;   /* minutes: the job's, else the one that Slurm will give it; or UNLIMITED */
    int64_t memory; /* megabytes on a node */
    int64_t nodes, cpus;
    int64_t gpus; /* a part of a GPU is rounded up */
};

struct job_size {
    int64_t nodes, tasks, cpus;
    int64_t cores;  /* physical */
    int64_t memory; /* megabytes on a node */
    struct gpu_list gpus;
    int64_t total_memory; /* megabytes on all its nodes */
};

enum misfit_kind {
    MISFIT_NONE,
    MISFIT_GPUS,
    MISFIT_SHARDS,
    MISFIT_MPS,
    MISFIT_CPUS,
    MISFIT_MEMORY,
    MISFIT_NODES,
};

/* Why a partition could never run a job, even if it were empty. */
struct misfit {
    enum misfit_kind what;
    const char *gpu_type; /* "" if untyped */
    bool per_node;        /* the figures are for one node, and not for the whole job */
    int64_t needed, offered;
};

struct estimate {
    const struct job *job;
    const struct partition *partition;
    struct job_facts facts; /* its figures are those of `most` */
    struct job_size least;  /* on the fewest and smallest nodes that fit */
    /* On as many nodes as it allows, of the largest kind that fits. With no upper node count, as
     * on the fewest nodes that fit. */
    struct job_size most;
    /* Whether Slurm can give it no more nodes than most.nodes. */
    bool bounded;
    int64_t ceiling; /* the most nodes that Slurm can give it */
    struct misfit misfit;
    const struct cluster *cluster;
};

/* Estimates `job` as it would run in `partition`. Allocates nothing and cannot fail: a job that no
 * node fits is taken at its word. The estimate borrows from its arguments. */
void job_estimate(const struct job *job, const struct cluster *cluster,
                  const struct partition *partition, const GPtrArray *gpu_types,
                  struct estimate *estimate);

/* Sets the facts that follow from what a run holds: its nodes, CPUs and GPUs, and their types. */
void facts_set_size(struct job_facts *facts, const struct job_size *size,
                    const GPtrArray *gpu_types);

/* The job's partitions, or the default one; a name that the cluster lacks is left out. */
GPtrArray *job_partitions(const struct job *job, const struct cluster *cluster);

/* The first of those, or NULL. */
const struct partition *job_first_partition(const struct job *job, const struct cluster *cluster);

/* Whether it has GPUs, and all of them are MIG slices. */
bool partition_has_only_slices(const struct partition *partition, const GPtrArray *gpu_types);

/* What one GPU of `type` ("" if untyped) counts for. */
typedef double gpu_weigher(const char *type, const void *user_data);

/* The most that the GPUs of `size` can weigh. An untyped GPU is taken to be of the heaviest type
 * in the partition, and a whole node of the heaviest kind that fits. With no `estimate`, `size` is
 * what a running job holds, and is weighed as it is. */
double job_weigh_gpus(const struct estimate *estimate, const struct job_size *size,
                      gpu_weigher *weigh, const void *user_data);

#endif
