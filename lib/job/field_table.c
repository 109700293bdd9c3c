/* The table of fields, and the functions that its rows in fields.def name. */
#include <math.h>
#include <stddef.h>

#include "lib/job/setters.h"

/* Whether a job gives a field any value at all. */

static bool names_account(const struct job *job)
{
    return job->account && !job->account_implied;
}

static bool names_gpu_type(const struct job *job)
{
    return job_gpu_type(job) || job_share_type(job);
}

static bool is_interactive(const struct job *job)
{
    return job->interactive;
}

static bool asks_whole_nodes(const struct job *job)
{
    return job->exclusive;
}

static bool is_array(const struct job *job)
{
    return job->array_tasks > 0;
}

static bool gives_requeue(const struct job *job)
{
    return job->requeue != UNSET;
}

static bool gives_time(const struct job *job)
{
    return job->time != UNSET;
}

static bool gives_nodes(const struct job *job)
{
    return job->min_nodes != UNSET || job->nodelist;
}

static bool gives_tasks(const struct job *job)
{
    return job->tasks > 0 || job->tasks_per_node > 0 || job->tasks_per_socket > 0 ||
           job->tasks_per_gpu > 0;
}

static bool gives_cpu_ratio(const struct job *job)
{
    return job->cpus_per_task > 0 || job->cpus_per_gpu > 0;
}

static bool gives_cpus(const struct job *job)
{
    return gives_tasks(job) || gives_cpu_ratio(job) || job->min_cpus_per_node > 0 ||
           job->min_cpus > 0 || job->exclusive;
}

static bool gives_gpus(const struct job *job)
{
    return job_asks_gpus(job) || job_asks_shares(job);
}

static bool gives_memory(const struct job *job)
{
    return job->memory_per_node != UNSET || job->memory_per_cpu != UNSET || job->memory_per_gpu > 0;
}

static bool gives_nice(const struct job *job)
{
    return job->nice != 0;
}

/* Whether it states a field, where that is not the same. */

static bool always(const struct estimate *estimate G_GNUC_UNUSED)
{
    return true;
}

static bool has_groups(const struct estimate *estimate)
{
    return estimate->job->groups && *estimate->job->groups;
}

static bool uses_slice(const struct estimate *estimate)
{
    return estimate->facts.mig;
}

static bool states_time(const struct estimate *estimate)
{
    return estimate->job->time != UNSET && estimate->job->time != UNLIMITED;
}

static bool states_all_memory(const struct estimate *estimate)
{
    return job_asks_all_memory(estimate->job);
}

static bool states_memory(const struct estimate *estimate)
{
    if (job_asks_all_memory(estimate->job))
        return estimate->facts.exclusive;
    return gives_memory(estimate->job);
}

/* A field's value. */

static const char *user_text(const struct estimate *estimate)
{
    return estimate->job->user;
}

static const char *first_group(const struct estimate *estimate)
{
    if (!estimate->job->groups)
        return NULL;
    return estimate->job->groups[0];
}

static const char *partition_text(const struct estimate *estimate)
{
    if (estimate->job->partition)
        return estimate->job->partition;
    return estimate->facts.partition;
}

static const char *gpu_type_text(const struct estimate *estimate)
{
    if (!names_gpu_type(estimate->job))
        return NULL;
    return estimate->facts.gpu_types;
}

static int64_t gets_whole_nodes(const struct estimate *estimate)
{
    return estimate->facts.exclusive;
}

static int64_t requeue_number(const struct estimate *estimate)
{
    return estimate->job->requeue;
}

static int64_t time_number(const struct estimate *estimate)
{
    return estimate->job->time;
}

static int64_t nice_number(const struct estimate *estimate)
{
    return estimate->job->nice;
}

/* A field's figure at one size. */

static double measure_time(const struct estimate *estimate,
                           const struct job_size *size G_GNUC_UNUSED)
{
    if (estimate->facts.time == UNLIMITED)
        return INFINITY;
    return (double)estimate->facts.time;
}

static double measure_nodes(const struct estimate *estimate G_GNUC_UNUSED,
                            const struct job_size *size)
{
    return (double)size->nodes;
}

static double measure_tasks(const struct estimate *estimate G_GNUC_UNUSED,
                            const struct job_size *size)
{
    return (double)size->tasks;
}

static double measure_cpus(const struct estimate *estimate G_GNUC_UNUSED,
                           const struct job_size *size)
{
    return (double)size->cpus;
}

static double measure_gpus(const struct estimate *estimate G_GNUC_UNUSED,
                           const struct job_size *size)
{
    return (double)gpu_list_rounded(&size->gpus);
}

static double measure_memory(const struct estimate *estimate G_GNUC_UNUSED,
                             const struct job_size *size)
{
    return (double)size->memory;
}

static double measure_cpus_per_task(const struct estimate *estimate,
                                    const struct job_size *size G_GNUC_UNUSED)
{
    return (double)MAX(estimate->job->cpus_per_task, 1);
}

static double measure_array_tasks(const struct estimate *estimate,
                                  const struct job_size *size G_GNUC_UNUSED)
{
    return (double)estimate->job->array_tasks;
}

static double per_gpu(int64_t amount, const struct job_size *size)
{
    double gpus = gpu_list_amount(&size->gpus);
    if (gpus <= 0)
        return NAN;
    return (double)amount / gpus;
}

static double measure_cpus_per_gpu(const struct estimate *estimate G_GNUC_UNUSED,
                                   const struct job_size *size)
{
    return per_gpu(size->cpus, size);
}

static double measure_memory_per_gpu(const struct estimate *estimate G_GNUC_UNUSED,
                                     const struct job_size *size)
{
    return per_gpu(size->total_memory, size);
}

static double measure_memory_per_cpu(const struct estimate *estimate, const struct job_size *size)
{
    /* A ratio that the job states is not blurred by Slurm's rounding to whole cores. */
    if (!estimate->facts.exclusive && estimate->job->memory_per_cpu > 0)
        return (double)estimate->job->memory_per_cpu;
    return (double)size->total_memory / (double)MAX(size->cpus, 1);
}

#define FACT(member) offsetof(struct job_facts, member)

const struct field_info fields[FIELD_COUNT] = {
#define FIELD(id, ...) [id] = {__VA_ARGS__},
#include "lib/job/fields.def"
};
