/* From the plain job back to Slurm's request. Only what changed is written, so that Slurm gets the
 * rest exactly as the client sent it. */
#include <inttypes.h>

#include "lib/job/gres.h"
#include "plugins/controller/slurm/fields.h"
#include "plugins/controller/submit/request.h"

static void replace(char **field, const char *text)
{
    xfree(*field);
    *field = xstrdup(text);
}

static void write_text(job_desc_msg_t *request, enum field field, const char *text, bool is_update)
{
    /* An update clears a text with "". */
    if (!text && is_update)
        text = "";
    replace(field_in_request(request, field), text);
}

static void write_texts(job_desc_msg_t *request, const struct job *asked, const struct job *job)
{
#define TEXT_FIELD(field, member, ...)                                                             \
    if (g_strcmp0(asked->member, job->member) != 0)                                                \
        write_text(request, field, job->member, job->id != 0);
#include "lib/job/fields.def"
}

static uint32_t figure_or(int64_t figure, uint32_t unset)
{
    if (figure == UNSET)
        return unset;
    if (figure == UNLIMITED)
        return INFINITE;
    return (uint32_t)figure;
}

static void write_per_gpu(char **field, int64_t before, int64_t after)
{
    if (before == after)
        return;
    xfree(*field);
    if (after != UNSET)
        *field = xstrdup_printf(GPU_PREFIX "%" PRId64, after);
}

static void write_gpus(job_desc_msg_t *request, const struct job *asked, const struct job *job)
{
    char **texts[GPU_SCOPES] = {
        [GPUS_PER_JOB] = &request->tres_per_job,
        [GPUS_PER_NODE] = &request->tres_per_node,
        [GPUS_PER_SOCKET] = &request->tres_per_socket,
        [GPUS_PER_TASK] = &request->tres_per_task,
    };
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (job_asks_shares(asked) && !job_asks_shares(job)) {
            g_autofree char *rest = gres_drop_shares(*texts[scope]);
            replace(texts[scope], rest);
        }
        if (gpu_list_equal(&asked->gpus[scope], &job->gpus[scope]))
            continue;
        g_autofree char *text = gres_write(*texts[scope], &job->gpus[scope], GPU_PREFIX);
        replace(texts[scope], text);
    }
    write_per_gpu(&request->cpus_per_tres, asked->cpus_per_gpu, job->cpus_per_gpu);
    write_per_gpu(&request->mem_per_tres, asked->memory_per_gpu, job->memory_per_gpu);
    if (asked->tasks_per_gpu != job->tasks_per_gpu)
        request->ntasks_per_tres = (uint16_t)figure_or(job->tasks_per_gpu, NO_VAL16);
}

/* Newer clients repeat --cpus-per-task in this string, and srun insists that the two agree. */
static void forget_cpus(char **tres_per_task)
{
    if (!*tres_per_task)
        return;
    g_auto(GStrv) entries = g_strsplit(*tres_per_task, ",", -1);
    xfree(*tres_per_task);
    for (char **entry = entries; *entry; entry++)
        if (!g_str_has_prefix(*entry, "cpu:") && !g_str_has_prefix(*entry, "cpu="))
            xstrfmtcat(*tres_per_task, "%s%s", *tres_per_task ? "," : "", *entry);
}

static void write_nodes(job_desc_msg_t *request, const struct job *asked, const struct job *job)
{
    char **counts = NODE_COUNTS(request);
    if (asked->max_nodes != job->max_nodes) {
        request->max_nodes = figure_or(job->max_nodes, NO_VAL);
        /* Slurm drops a whole list of node counts if one of them is out of the range. */
        g_autofree char *kept = job_node_counts_in_range(job);
        if (counts)
            replace(counts, kept);
    }
    if (asked->min_nodes != job->min_nodes) {
        request->min_nodes = figure_or(job->min_nodes, NO_VAL);
        if (counts)
            xfree(*counts);
    }
}

static uint64_t memory_for_slurm(const struct job *job)
{
    if (job->memory_per_cpu != UNSET)
        return job->memory_per_cpu | MEM_PER_CPU;
    if (job->memory_per_node != UNSET)
        return (uint64_t)job->memory_per_node;
    return NO_VAL64;
}

static void write_size(job_desc_msg_t *request, const struct job *asked, const struct job *job)
{
    if (asked->cpus_per_task != job->cpus_per_task) {
        request->cpus_per_task = (uint16_t)figure_or(job->cpus_per_task, NO_VAL16);
        request->bitflags &= ~JOB_CPUS_SET;
        if (job->cpus_per_task != UNSET)
            request->bitflags |= JOB_CPUS_SET;
        forget_cpus(&request->tres_per_task);
    }
    if (asked->min_cpus_per_node != job->min_cpus_per_node)
        request->pn_min_cpus = (uint16_t)figure_or(job->min_cpus_per_node, 1);
    int64_t cpus = MAX(job_task_cpus(job), job->min_cpus);
    if (cpus != MAX(job_task_cpus(asked), asked->min_cpus))
        request->min_cpus = (uint32_t)MIN(cpus, NO_VAL - 1);
    if (asked->memory_per_node != job->memory_per_node ||
        asked->memory_per_cpu != job->memory_per_cpu)
        request->pn_min_memory = memory_for_slurm(job);
    if (asked->exclusive != job->exclusive)
        request->shared = job->exclusive ? JOB_SHARED_NONE : NO_VAL16;
}

void request_write(job_desc_msg_t *request, const struct job *asked, const struct job *job)
{
    write_texts(request, asked, job);
    write_gpus(request, asked, job);
    write_nodes(request, asked, job);
    write_size(request, asked, job);
    if (asked->time != job->time)
        request->time_limit = figure_or(job->time, NO_VAL);
    if (asked->time_min != job->time_min)
        request->time_min = figure_or(job->time_min, NO_VAL);
    if (asked->nice != job->nice)
        request->nice = (uint32_t)(NICE_OFFSET + job->nice);
    if (asked->requeue != job->requeue)
        request->requeue = (uint16_t)figure_or(job->requeue, NO_VAL16);
}
