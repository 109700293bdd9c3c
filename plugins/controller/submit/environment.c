/* Updates a batch job's environment after a rewrite, so that a plain srun in its script asks for
 * what the job now has. */
#include <inttypes.h>
#include <string.h>

#include "plugins/controller/submit/request.h"

struct environment {
    job_desc_msg_t *holder;
    int64_t het_offset;
};

/* Replaces the variable, or with a NULL value removes it. With `add`, it need not have been there.
 */
static void set_named(job_desc_msg_t *holder, const char *name, const char *value, bool add)
{
    size_t length = strlen(name);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < holder->env_size; i++) {
        char *entry = holder->environment[i];
        holder->environment[i] = NULL;
        if (entry && !strncmp(entry, name, length) && entry[length] == '=') {
            xfree(entry);
            add = true;
        } else {
            holder->environment[kept++] = entry;
        }
    }
    if (value && add) {
        xrecalloc(holder->environment, kept + 2, sizeof *holder->environment);
        holder->environment[kept++] = xstrdup_printf("%s=%s", name, value);
    }
    holder->env_size = kept;
}

static void set(const struct environment *environment, const char *name, const char *value,
                bool add)
{
    if (environment->het_offset <= 0)
        set_named(environment->holder, name, value, add && environment->het_offset == UNSET);
    if (environment->het_offset != UNSET) {
        g_autofree char *own =
            g_strdup_printf("%s_HET_GROUP_%" PRId64, name, environment->het_offset);
        set_named(environment->holder, own, value, add);
    }
}

static void set_figure(const struct environment *environment, const char *name, int64_t before,
                       int64_t after, bool add)
{
    if (before == after)
        return;
    if (after == UNSET)
        set(environment, name, NULL, add);
    else
        set(environment, name, show_number((double)after).text, add);
}

/* Scripts do sums with these variables, so one that had no type gets none. */
static char *show_gpus(const struct gpu_list *before, const struct gpu_list *after)
{
    if (!after->length)
        return NULL;
    if (!before->length || !*before->of[0].type)
        return g_strdup_printf("%" PRId64, gpu_list_total(after));
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < after->length; i++) {
        if (i)
            g_string_append_c(text, ',');
        if (*after->of[i].type)
            g_string_append_printf(text, "%s:", after->of[i].type);
        g_string_append_printf(text, "%" PRId64, after->of[i].count);
    }
    return g_string_free(text, FALSE);
}

void environment_update(job_desc_msg_t *holder, const job_desc_msg_t *request,
                        const struct job *asked, const struct job *job)
{
    static const char *const names[GPU_SCOPES] = {
        [GPUS_PER_JOB] = "SLURM_GPUS",
        [GPUS_PER_NODE] = "SLURM_GPUS_PER_NODE",
        [GPUS_PER_SOCKET] = "SLURM_GPUS_PER_SOCKET",
        [GPUS_PER_TASK] = "SLURM_GPUS_PER_TASK",
    };
    if (!holder->environment)
        return;
    const struct environment environment = {holder, job->het_offset};
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (gpu_list_equal(&asked->gpus[scope], &job->gpus[scope]))
            continue;
        g_autofree char *gpus = show_gpus(&asked->gpus[scope], &job->gpus[scope]);
        set(&environment, names[scope], gpus, false);
    }
    if (asked->cpus_per_task != job->cpus_per_task ||
        !gpu_list_equal(&asked->gpus[GPUS_PER_TASK], &job->gpus[GPUS_PER_TASK]))
        set(&environment, "SLURM_TRES_PER_TASK", request->tres_per_task, false);
    set_figure(&environment, "SLURM_CPUS_PER_TASK", asked->cpus_per_task, job->cpus_per_task, true);
    set_figure(&environment, "SLURM_CPUS_PER_GPU", asked->cpus_per_gpu, job->cpus_per_gpu, true);
    set_figure(&environment, "SLURM_MEM_PER_GPU", asked->memory_per_gpu, job->memory_per_gpu, true);
    set_figure(&environment, "SLURM_NTASKS_PER_GPU", asked->tasks_per_gpu, job->tasks_per_gpu,
               false);
}
