/* Sees to it that a plain step works in a job that was rewritten, or else refuses the job. */
#include <string.h>

#include "lib/rules/judging.h"

/* Whether a step that asks for `asked` finds it among `given`. */
static bool step_finds(const struct gpu_count *asked, const struct gpu_list *given)
{
    if (!*asked->type)
        return asked->count <= gpu_list_total(given);
    for (size_t i = 0; i < given->length; i++)
        if (!strcmp(given->of[i].type, asked->type))
            return asked->count <= given->of[i].count;
    return false;
}

/* A figure that the user typed, and that the job no longer has; FIELD_COUNT if there is none. */
static enum field outgrown_figure(const struct job *asked, const struct job *job)
{
    if (asked->cpus_per_task > job->cpus_per_task)
        return FIELD_CPUS_PER_TASK;
    if (asked->cpus_per_gpu > job->cpus_per_gpu)
        return FIELD_CPUS_PER_GPU;
    if (asked->memory_per_gpu > job->memory_per_gpu && job->memory_per_node != 0)
        return FIELD_MEMORY_PER_GPU;
    return FIELD_COUNT;
}

/* srun, and salloc through its environment, make their steps from what the user typed. A batch
 * job's environment can be updated; theirs cannot. */
void steps_check(struct judging *judging, const struct job *asked)
{
    const struct job *job = judging->job;
    enum field figure = outgrown_figure(asked, job);
    if (figure != FIELD_COUNT)
        judging_fault(judging, figure,
                      "The site's policy changes this job's %s, which srun and salloc cannot "
                      "follow. Leave that option out, or use sbatch.",
                      fields[figure].noun);
    if (job_asks_shares(asked) && !job_asks_shares(job))
        judging_fault(judging, FIELD_GPUS,
                      "The site's policy replaces this job's part of a GPU, which srun and salloc "
                      "cannot follow. Remove --gres, or use sbatch.");
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (scope == GPUS_PER_NODE && judging->submission->steps_follow_gres)
            continue;
        for (size_t i = 0; i < asked->gpus[scope].length; i++) {
            if (step_finds(&asked->gpus[scope].of[i], &job->gpus[scope]))
                continue;
            const char *type = job_gpu_type(job);
            const char *typed = asked->gpus[scope].of[i].type;
            if (type && *typed && strcmp(type, typed) != 0)
                judging_fault(judging, FIELD_GPU_TYPE,
                              "srun and salloc need the GPU type exactly as the job gets it. Write "
                              "%s in place of %s.",
                              type, typed);
            else
                judging_fault(judging, FIELD_GPUS,
                              "The site's policy changes this job's GPU count, which srun and "
                              "salloc cannot follow. Remove the GPU request, or use sbatch.");
            return;
        }
    }
}

/* A step sees only the GPUs that its job asks for, even on a whole node. So a job that we gave
 * whole nodes asks for as many as each of them is sure to have. */
void steps_show_gpus(struct judging *judging)
{
    const struct estimate *estimates = judging_estimates(judging);
    int64_t count = UNLIMITED;
    for (guint i = 0; i < judging->estimates.count; i++)
        count = MIN(count, gpu_list_total(&estimates[i].least.gpus) / estimates[i].least.nodes);
    if (count && !field_given(judging->job, FIELD_GPUS)) {
        gpu_list_add(&judging->job->gpus[GPUS_PER_NODE], NULL, count);
        judging->estimates.fresh = false;
    }
}
