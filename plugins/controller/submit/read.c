/* From Slurm's request to the plain job. All of a request is the client's word, and unchecked. */
#include <string.h>

#include "lib/job/array.h"
#include "lib/job/gres.h"
#include "plugins/controller/slurm/fields.h"
#include "plugins/controller/slurm/record.h"
#include "plugins/controller/submit/request.h"

#define PARTITIONS_TEXT_MAX 4096
#define TEXT_MAX 65536
#define OPTION_VALUE_MAX 256 /* what is cut short here names no type and no size */
#define OPTION_PREFIX "_SLURM_SPANK_OPTION_sitepolicy_"

/* In an update, "" clears a text. */
static void take_text(char **field, const char *text)
{
    if (!text)
        return;
    g_free(*field);
    *field = NULL;
    if (*text)
        *field = g_strdup(text);
}

static void take_figure(int64_t *field, int64_t figure)
{
    if (figure != UNSET)
        *field = figure;
}

static void take_texts(const job_desc_msg_t *request, struct job *job)
{
#define TEXT_FIELD(id, member, ...) take_text(&job->member, *field_in_request(request, id));
#include "lib/job/fields.def"
    take_text(&job->prefer, request->prefer);
    if (request->account)
        job->account_implied = false;
    if (!job->partition && job->reservation) {
        const slurmctld_resv_t *reservation = find_resv_name(job->reservation);
        if (reservation && reservation->part_ptr)
            job->partition = g_strdup(reservation->part_ptr->name);
    }
}

static void take_node_names(GStrv *names, char *text, bool contiguous)
{
    if (!text)
        return;
    /* Slurm itself refuses a name that it does not know. */
    bitstr_t *nodes = NULL;
    if (*text && NAMES_TO_BITMAP(text, &nodes) == SLURM_SUCCESS && contiguous)
        bit_fill_gaps(nodes);
    g_strfreev(*names);
    *names = node_names(nodes);
    FREE_NULL_BITMAP(nodes);
}

static void take_nodes(const job_desc_msg_t *request, struct job *job)
{
    take_figure(&job->min_nodes, figure_from_32(request->min_nodes));
    if (request->max_nodes != NO_VAL)
        job->max_nodes = figure_from_32(request->max_nodes);
    if ((request->bitflags & SPREAD_JOB) && job->max_nodes == UNSET)
        job->max_nodes = job->tasks;
    char *const *counts = NODE_COUNTS(request);
    if (counts && (*counts || request->min_nodes != NO_VAL || request->max_nodes != NO_VAL)) {
        g_free(job->node_counts);
        job->node_counts = g_strdup(*counts);
    }
    take_node_names(&job->nodelist, request->req_nodes,
                    figure_from_16(request->contiguous) != UNSET);
    /* Only the choice of a GPU type looks at these. */
    if (job->options.gpu_type || job->options.gpu_memory)
        take_node_names(&job->excluded, request->exc_nodes, false);
}

static void take_resources(const job_desc_msg_t *request, struct job *job)
{
    take_figure(&job->tasks, figure_from_32(request->num_tasks));
    take_figure(&job->tasks_per_node, figure_from_16(request->ntasks_per_node));
    take_figure(&job->tasks_per_socket, figure_from_16(request->ntasks_per_socket));
    take_figure(&job->tasks_per_core, figure_from_16(request->ntasks_per_core));
    take_figure(&job->tasks_per_gpu, figure_from_16(request->ntasks_per_tres));
    take_figure(&job->cpus_per_task, figure_from_16(request->cpus_per_task));
    take_figure(&job->sockets_per_node, figure_from_16(request->sockets_per_node));
    take_figure(&job->threads_per_core, figure_from_16(request->threads_per_core));
    if (request->pn_min_cpus == 1)
        job->min_cpus_per_node = UNSET;
    else
        take_figure(&job->min_cpus_per_node, figure_from_16(request->pn_min_cpus));
    if (request->overcommit != NO_VAL8)
        job->overcommit = request->overcommit;
    if (request->shared != NO_VAL16)
        job->exclusive = request->shared == JOB_SHARED_NONE;
    if (figure_from_16(request->reboot) != UNSET ||
        (request->core_spec != NO_VAL16 && USERS_MAY_SPECIALIZE))
        job->exclusive = true;
    take_nodes(request, job);
    if (request->min_cpus != NO_VAL)
        job_take_min_cpus(job, request->min_cpus);
    if (request->pn_min_memory != NO_VAL64)
        job_take_memory(job, request->pn_min_memory);

    take_figure(&job->time, minutes_from_slurm(request->time_limit));
    take_figure(&job->time_min, figure_from_32(request->time_min));
    if (!job->id && request->deadline && request->deadline != NO_VAL) {
        job->deadline = request->deadline;
        /* Slurm will give such a job a --time-min of one minute. */
        if (job->time == UNSET && job->time_min == UNSET)
            job->time_min = 1;
    }
    if (request->begin_time)
        job->begin = request->begin_time;
    if (request->nice != NO_VAL)
        job->nice = (int64_t)request->nice - NICE_OFFSET;
    if (request->requeue != NO_VAL16)
        job->requeue = request->requeue != 0;
}

/* As in Slurm, an update's GPUs join those of other types that the job has, and "" clears them. */
static const char *take_gpus(const job_desc_msg_t *request, struct job *job)
{
    const char *texts[GPU_SCOPES] = {
        [GPUS_PER_JOB] = request->tres_per_job,
        [GPUS_PER_NODE] = request->tres_per_node,
        [GPUS_PER_SOCKET] = request->tres_per_socket,
        [GPUS_PER_TASK] = request->tres_per_task,
    };
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (!texts[scope])
            continue;
        if (!*texts[scope]) {
            job->gpus[scope].length = 0;
            memset(job->shares[scope], 0, sizeof job->shares[scope]);
        }
        const char *wrong = gres_read(texts[scope], &job->gpus[scope]);
        if (!wrong)
            wrong = gres_read_shares(texts[scope], job->shares[scope]);
        if (wrong)
            return wrong;
    }
    if (request->cpus_per_tres && !*request->cpus_per_tres)
        job->cpus_per_gpu = UNSET;
    if (request->mem_per_tres && !*request->mem_per_tres)
        job->memory_per_gpu = UNSET;
    const char *wrong = gres_read_figure(request->cpus_per_tres, &job->cpus_per_gpu);
    if (wrong)
        return wrong;
    return gres_read_figure(request->mem_per_tres, &job->memory_per_gpu);
}

static struct verdict *unreadable(const struct policy *policy, enum field subject, const char *what,
                                  const char *why)
{
    struct verdict *verdict = verdict_create();
    struct finding *fault = verdict_add(verdict, FINDING_FAULT, NULL, policy && policy->audit,
                                        "This job's %s cannot be read: %s.", what, why);
    fault->subject = subject;
    return verdict;
}

static bool longer(const char *text, size_t limit)
{
    return text && strnlen(text, limit + 1) > limit;
}

/* Slurm checks the lengths only after we have matched each rule against these. */
static struct verdict *check_lengths(const job_desc_msg_t *request, const struct policy *policy)
{
    char *const *counts = NODE_COUNTS(request);
    const struct {
        const char *text, *option;
    } texts[] = {
        {request->prefer, "--prefer"},        {request->array_inx, "--array"},
        {request->req_nodes, "--nodelist"},   {request->exc_nodes, "--exclude"},
        {counts ? *counts : NULL, "--nodes"},
    };
    if (longer(request->partition, PARTITIONS_TEXT_MAX))
        return unreadable(policy, FIELD_PARTITION, "--partition",
                          "it is longer than 4096 characters");
    const char *why = "it is longer than 65536 characters";
#define TEXT_FIELD(field, ...)                                                                     \
    if (longer(*field_in_request(request, field), TEXT_MAX))                                       \
        return unreadable(policy, FIELD_COUNT, fields[field].option, why);
#include "lib/job/fields.def"
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (longer(texts[i].text, TEXT_MAX))
            return unreadable(policy, FIELD_COUNT, texts[i].option, why);
    return NULL;
}

struct verdict *request_read(const job_desc_msg_t *request, struct job *job,
                             const struct policy *policy)
{
    struct verdict *too_long = check_lengths(request, policy);
    if (too_long)
        return too_long;
    take_texts(request, job);
    take_resources(request, job);
    const char *wrong = take_gpus(request, job);
    if (wrong)
        return unreadable(policy, FIELD_GPUS, "GPU request", wrong);
    /* In an update, the text is the number of tasks that may run at once. */
    if (!job->id && request->array_inx && *request->array_inx &&
        !array_count_tasks(request->array_inx, &job->array_tasks))
        return unreadable(policy, FIELD_ARRAY, "--array",
                          "it has a form such as 0-15, 1,3,7 or 0-100:5%4");
    return NULL;
}

/* `entry` has the form NAME=VALUE. */
static const char *value_of(const char *entry)
{
    return strchr(entry, '=') + 1;
}

static void take_value(char **option, const char *value)
{
    g_free(*option);
    *option = g_strndup(value, strnlen(value, OPTION_VALUE_MAX));
}

void request_read_options(const job_desc_msg_t *request, struct submit_options *options)
{
    for (uint32_t i = 0; request->spank_job_env && i < request->spank_job_env_size; i++) {
        const char *entry = request->spank_job_env[i];
        if (!entry || !g_str_has_prefix(entry, OPTION_PREFIX))
            continue;
        entry += strlen(OPTION_PREFIX);
        if (g_str_has_prefix(entry, "gpu_type="))
            take_value(&options->gpu_type, value_of(entry));
        else if (g_str_has_prefix(entry, "gpu_mem="))
            take_value(&options->gpu_memory, value_of(entry));
        else if (g_str_has_prefix(entry, "exclusive_node="))
            options->exclusive_node = g_ascii_strcasecmp(value_of(entry), "no") != 0;
        else if (g_str_has_prefix(entry, "explain_policy="))
            options->explain = true;
    }
}
