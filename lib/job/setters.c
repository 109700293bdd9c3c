/* Sets those of a job's fields that need more than a copy of a text. */
#include "lib/job/setters.h"

#include <string.h>

void job_set_account(struct job *job, const struct field_value *value)
{
    char *account = NULL;
    if (value->text)
        account = g_ascii_strdown(value->text, -1);
    g_free(job->account);
    job->account = account;
    job->account_implied = false;
}

void job_set_gpu_type(struct job *job, const struct field_value *value)
{
    char own[GPU_TYPE_SIZE] = ""; /* the text may point into the job */
    if (value->text)
        g_strlcpy(own, value->text, sizeof own);
    bool counted = false;
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        int64_t count = gpu_list_total(&job->gpus[scope]);
        job->gpus[scope].length = 0;
        if (count > 0)
            counted = gpu_list_add(&job->gpus[scope], own, count);
    }
    /* --ntasks-per-gpu alone implies a count, which must be spelled out to carry a type. */
    if (counted || !*own || job->tasks_per_gpu <= 0)
        return;
    int64_t implied = job->min_nodes;
    if (job->tasks > 0)
        implied = job->tasks / job->tasks_per_gpu;
    gpu_list_add(&job->gpus[GPUS_PER_JOB], own, MAX(implied, 1));
}

void job_set_gpus(struct job *job, const struct field_value *value)
{
    g_autofree char *type = g_strdup(job_gpu_type(job));
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        job->gpus[scope].length = 0;
    memset(job->shares, 0, sizeof job->shares);
    if (value->number <= 0) {
        job->tasks_per_gpu = job->cpus_per_gpu = job->memory_per_gpu = UNSET;
        return;
    }
    /* Slurm wants a GPU on each of a job's nodes. */
    int64_t nodes = job_fewest_nodes(job);
    gpu_list_add(&job->gpus[GPUS_PER_JOB], type, MAX(value->number, nodes));
}

void job_set_exclusive(struct job *job, const struct field_value *value)
{
    job->exclusive = value->number == 1;
}

void job_set_requeue(struct job *job, const struct field_value *value)
{
    job->requeue = value->number;
}

void job_set_time(struct job *job, const struct field_value *value)
{
    job->time = value->number;
    if (job->time != UNSET && job->time_min > job->time)
        job->time_min = job->time;
}

void job_set_nodes(struct job *job, const struct field_value *value)
{
    job->min_nodes = job->max_nodes = value->number;
}

static void clear_memory(struct job *job)
{
    job->memory_per_node = job->memory_per_cpu = job->memory_per_gpu = UNSET;
}

void job_set_all_memory(struct job *job, const struct field_value *value)
{
    if (value->number == 1 || job_asks_all_memory(job))
        clear_memory(job);
    if (value->number == 1)
        job->memory_per_node = 0;
}

void job_set_memory(struct job *job, const struct field_value *value)
{
    clear_memory(job);
    job->memory_per_node = value->number;
}

void job_set_memory_per_cpu(struct job *job, const struct field_value *value)
{
    clear_memory(job);
    job->memory_per_cpu = value->number;
}

/* Slurm refuses it of a job without GPUs. */
void job_set_memory_per_gpu(struct job *job, const struct field_value *value)
{
    if (!job_asks_gpus(job))
        return;
    clear_memory(job);
    job->memory_per_gpu = value->number;
}

static void clear_cpus(struct job *job)
{
    job->cpus_per_task = job->cpus_per_gpu = job->min_cpus = job->min_cpus_per_node = UNSET;
}

void job_set_cpus_per_task(struct job *job, const struct field_value *value)
{
    clear_cpus(job);
    job->cpus_per_task = value->number;
}

void job_set_cpus_per_gpu(struct job *job, const struct field_value *value)
{
    if (!job_asks_gpus(job))
        return;
    clear_cpus(job);
    job->cpus_per_gpu = value->number;
}

void job_set_nice(struct job *job, const struct field_value *value)
{
    job->nice = value->number;
    if (value->number == UNSET)
        job->nice = 0;
}
