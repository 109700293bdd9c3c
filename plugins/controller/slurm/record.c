/* From Slurm's job record to the plain job. */
#include "plugins/controller/slurm/record.h"

#include "lib/job/gres.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/association.h"
#include "plugins/controller/slurm/fields.h"
#include "plugins/controller/slurm/node_gres.h"
#include "plugins/controller/slurm/notes.h"

#define MEGABYTES_MAX (UINT64_C(1) << 40)

int64_t figure_from_16(uint32_t figure)
{
    if (!figure || figure >= NO_VAL16)
        return UNSET;
    return (int64_t)figure;
}

int64_t figure_from_32(uint32_t figure)
{
    if (!figure || figure >= NO_VAL)
        return UNSET;
    return (int64_t)figure;
}

int64_t minutes_from_slurm(uint32_t minutes)
{
    /* Slurm never ends a job whose limit is 0. */
    if (minutes == INFINITE || !minutes)
        return UNLIMITED;
    return figure_from_32(minutes);
}

void job_take_memory(struct job *job, uint64_t memory)
{
    int64_t megabytes = (int64_t)MIN(memory & ~MEM_PER_CPU, MEGABYTES_MAX);
    if ((memory & MEM_PER_CPU) && megabytes) {
        job->memory_per_node = UNSET;
        job->memory_per_cpu = megabytes;
    } else {
        job->memory_per_node = megabytes;
        job->memory_per_cpu = UNSET;
    }
}

void job_take_min_cpus(struct job *job, uint32_t cpus)
{
    int64_t figure = figure_from_32(cpus);
    int64_t implied = job_task_cpus(job);
    /* With --ntasks-per-gpu, the client counts the CPUs before it has counted the tasks. */
    bool counted_early = job->tasks_per_gpu > 0 && figure > 0 && figure < implied;
    if (figure > implied || counted_early)
        job->min_cpus = figure;
    else
        job->min_cpus = UNSET;
}

GStrv node_names(bitstr_t *nodes)
{
    if (!nodes || bit_ffs(nodes) < 0)
        return NULL;
    GPtrArray *names = g_ptr_array_new();
    for (int i = 0; i < bit_size(nodes) && i < node_record_count; i++)
        if (bit_test(nodes, i) && node_record_table_ptr[i])
            g_ptr_array_add(names, g_strdup(node_record_table_ptr[i]->name));
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, FALSE);
}

bool account_needs_note(const struct context *context)
{
    return !context->associations && slurm_with_slurmdbd();
}

static char *copy_text(const char *text)
{
    if (!text || !*text)
        return NULL;
    return g_strdup(text);
}

static void add_gpus(struct gpu_list *gpus, const char *type, uint64_t asked)
{
    int64_t count = (int64_t)MIN(asked, (uint64_t)GRES_COUNT_MAX);
    /* A job from before the plugins may name more types than we can tell apart. */
    if (count && !gpu_list_add(gpus, type, count) && !gpu_list_add(gpus, "", count))
        gpus->of[0].count += count;
}

static void add_shares(struct share_count *shares, const char *type, uint64_t asked)
{
    if (!asked)
        return;
    if (!type || shares->count)
        type = "";
    g_strlcpy(shares->type, type, sizeof shares->type);
    shares->count += (int64_t)MIN(asked, (uint64_t)GRES_COUNT_MAX);
}

/* The record's strings will not do: an update replaces them, but adds to this list. */
static int take_gres(void *entry, void *user_data)
{
    const gres_state_t *state = entry;
    const gres_job_state_t *asked = state->gres_data;
    struct job *job = user_data;
    enum sharing sharing = sharing_named(state->gres_name);
    if (sharing != SHARINGS) {
        add_shares(&job->shares[GPUS_PER_JOB][sharing], asked->type_name, asked->gres_per_job);
        add_shares(&job->shares[GPUS_PER_NODE][sharing], asked->type_name, asked->gres_per_node);
        add_shares(&job->shares[GPUS_PER_SOCKET][sharing], asked->type_name,
                   asked->gres_per_socket);
        add_shares(&job->shares[GPUS_PER_TASK][sharing], asked->type_name, asked->gres_per_task);
    }
    if (g_strcmp0(state->gres_name, "gpu") != 0)
        return 0;
    add_gpus(&job->gpus[GPUS_PER_JOB], asked->type_name, asked->gres_per_job);
    add_gpus(&job->gpus[GPUS_PER_NODE], asked->type_name, asked->gres_per_node);
    add_gpus(&job->gpus[GPUS_PER_SOCKET], asked->type_name, asked->gres_per_socket);
    add_gpus(&job->gpus[GPUS_PER_TASK], asked->type_name, asked->gres_per_task);
    if (asked->cpus_per_gres)
        job->cpus_per_gpu = MAX(job->cpus_per_gpu, asked->cpus_per_gres);
    if (asked->mem_per_gres)
        job->memory_per_gpu =
            MAX(job->memory_per_gpu, (int64_t)MIN(asked->mem_per_gres, MEGABYTES_MAX));
    return 0;
}

static void take_resources(struct job *job, const job_record_t *record)
{
    const __typeof__(*record->details) *details = record->details;
    job->min_nodes = figure_from_32(details->min_nodes);
    job->max_nodes = figure_from_32(details->max_nodes);
    if ((record->bit_flags & JOB_IMPLICIT_MAX_NODES) && details->max_nodes == details->num_tasks)
        job->max_nodes = UNSET;
    job->nodelist = node_names(details->req_node_bitmap);
    if (NODE_COUNTS_BITMAP(details)) {
        char *counts = bit_fmt_full(NODE_COUNTS_BITMAP(details));
        job->node_counts = g_strdup(counts);
        xfree(counts);
    }
    job->tasks = figure_from_32(details->num_tasks);
    job->tasks_per_node = figure_from_16(details->ntasks_per_node);
    job->tasks_per_gpu = figure_from_16(details->ntasks_per_tres);
    /* Slurm notes the tasks of the fewest nodes, and still gives each further node its own. */
    if (job->max_nodes > job->min_nodes && job->tasks == job->min_nodes * job->tasks_per_node &&
        !(record->bit_flags & JOB_NTASKS_SET))
        job->tasks = UNSET;
    job->cpus_per_task = figure_from_16(details->orig_cpus_per_task);
    if (details->orig_pn_min_cpus > 1)
        job->min_cpus_per_node = figure_from_16(details->orig_pn_min_cpus);
    job->overcommit = details->overcommit;
    job->exclusive = TAKES_WHOLE_NODES(details);
    job_take_min_cpus(job, details->orig_min_cpus);
    if (details->mc_ptr) {
        job->sockets_per_node = figure_from_16(details->mc_ptr->sockets_per_node);
        job->threads_per_core = figure_from_16(details->mc_ptr->threads_per_core);
        job->tasks_per_socket = figure_from_16(details->mc_ptr->ntasks_per_socket);
        job->tasks_per_core = figure_from_16(details->mc_ptr->ntasks_per_core);
    }
    if (record->bit_flags & JOB_MEM_SET)
        job_take_memory(job, details->orig_pn_min_memory);
    if (record->gres_list_req)
        list_for_each(record->gres_list_req, take_gres, job);

    job->prefer = copy_text(details->prefer);

    job->begin = details->begin_time;
    job->nice = (int64_t)details->nice - NICE_OFFSET;
    job->requeue = details->requeue != 0;
}

/* For a job that has a QOS. */
static bool has_default_qos(const job_record_t *record)
{
    if (record->assoc_ptr && record->assoc_ptr->def_qos_id)
        return record->assoc_ptr->def_qos_id == record->qos_id;
    return !g_strcmp0(record->qos_ptr->name, "normal");
}

static void take_account(struct job *job, const struct context *context, const job_record_t *record)
{
    const char *account = NULL;
    if (account_needs_note(context))
        account = note_get(record, NOTE_ACCOUNT);
    if (!account)
        account = record->account;
    if (account && *account)
        job->account = g_ascii_strdown(account, -1);
    else if (context->policy && !context->associations)
        job->account = policy_default_account(context->policy, job->user, job->groups);
    job->account_implied = !account || !*account;

    const slurmdb_qos_rec_t *qos = record->qos_ptr;
    /* A job that had ended when slurmctld started has only its QOS's id. */
    if (!qos && record->qos_id && IS_JOB_FINISHED(record))
        job->qos = qos_name_copy(record->qos_id);
    if (!qos)
        return;
    if (has_default_qos(record))
        job->implied_qos = copy_text(qos->name);
    else
        job->qos = copy_text(qos->name);
}

static bool is_batch(const job_record_t *record)
{
    /* Only the first component of a heterogeneous job is sure to have a script. */
    const job_record_t *leader = record;
    if (record->het_job_offset && record->het_job_id && !record->batch_flag)
        leader = find_job_record(record->het_job_id);
    return leader && leader->batch_flag;
}

struct job *job_from_record(const struct context *context, const job_record_t *record,
                            const struct identity *owner)
{
    NEEDS_SLURM_LOCK();
    struct job *job = job_create();
#define TEXT_FIELD(id, member, ...) job->member = copy_text(field_in_record(record, id));
#include "lib/job/fields.def"
    job->id = record->job_id;
    job->uid = record->user_id;
    job->user = owner->name;
    job->groups = owner->groups;
    take_account(job, context, record);
    job->started = !IS_JOB_PENDING(record);
    if (job->started && record->part_ptr)
        job->partition = copy_text(record->part_ptr->name);
    else
        job->partition = copy_text(record->partition);

    job->time = minutes_from_slurm(record->time_limit);
    job->time_min = figure_from_32(record->time_min);
    job->interactive = !is_batch(record);
    if (record->array_recs)
        job->array_tasks = MAX(record->array_recs->task_cnt, 1);
    else if (record->array_task_id != NO_VAL)
        job->array_tasks = 1;
    else
        job->array_tasks = 0;
    if (record->het_job_id)
        job->het_offset = record->het_job_offset;
    if (record->details)
        take_resources(job, record);
    return job;
}
