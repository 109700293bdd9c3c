/* The jobs that a simulation is given. A struct job is far too large to keep a million of, so jobs
 * that ask alike share one small request. Once it is finished, a workload never changes, and any
 * number of simulations may read it at once. */
#ifndef LIB_SIMULATE_WORKLOAD_H
#define LIB_SIMULATE_WORKLOAD_H

#include "lib/job/end_state.h"
#include "lib/job/identity.h"
#include "lib/job/job.h"

#define RUN_SECONDS_MAX (INT64_C(10) * 365 * 24 * 3600)

/* As much of a struct job as a record of a past job can tell. Two that are alike are one. */
struct past_request {
    const struct identity *owner;
    const char *default_account, *default_qos;
    const char *account, *partition, *qos, *reservation, *name, *work_dir, *constraint;
    const struct gpu_list *gpus; /* for the whole job; NULL for none */
    int64_t shares[SHARINGS];
    int64_t time, min_nodes, max_nodes, tasks, memory_per_node, memory_per_cpu;
    int64_t exclusive; /* a flag; as a bool it would leave padding among the compared bytes */
};

struct workload_job {
    const char *id;
    const struct past_request *request;
    time_t submit;
    time_t eligible; /* it joins the queue then, and its wait counts from then */
    int32_t seconds; /* that it runs */
    uint32_t array;  /* the id of its array, or 0 */

    /* What really happened. */
    time_t start; /* UNSET if the record does not say */
    int32_t cpus, gpus;
    enum end_state state;
};

struct workload {
    GArray *jobs; /* of struct workload_job; once finished, in the order in which they arrive */
    /* From the first job's arrival to the earliest time by which all could have ended. */
    time_t first, last;

    GStringChunk *texts;
    GHashTable *owners, *requests, *gpu_lists;
};

struct workload *workload_create(void);
void workload_destroy(struct workload *workload);

/* Adds `record`, with a request made from `asked` and the two defaults, which may be NULL. Copies
 * all that it keeps. */
void workload_add(struct workload *workload, const struct workload_job *record,
                  const struct job *asked, const char *default_account, const char *default_qos);
void workload_finish(struct workload *workload);

static inline const struct workload_job *workload_job(const struct workload *workload, guint index)
{
    return &g_array_index(workload->jobs, struct workload_job, index);
}

/* A new job that makes the request. */
struct job *past_request_to_job(const struct past_request *request);

#endif
