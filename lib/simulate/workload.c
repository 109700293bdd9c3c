/* The jobs that a simulation is given. */
#include "lib/simulate/workload.h"

#include <string.h>

#define TEXT_BLOCK 65536

static guint request_hash(const void *request)
{
    const unsigned char *bytes = request;
    guint hash = 5381;
    for (size_t i = 0; i < sizeof(struct past_request); i++)
        hash = hash * 33 + bytes[i];
    return hash;
}

static gboolean requests_equal(const void *a, const void *b)
{
    return !memcmp(a, b, sizeof(struct past_request));
}

static guint gpus_hash(const void *gpus)
{
    return (guint)gpu_list_total(gpus);
}

static gboolean gpus_equal(const void *a, const void *b)
{
    return gpu_list_equal(a, b);
}

static void owner_destroy(void *data)
{
    struct identity *owner = data;
    g_strfreev((GStrv)owner->groups);
    g_free(owner);
}

struct workload *workload_create(void)
{
    struct workload *workload = g_new0(struct workload, 1);
    workload->jobs = g_array_new(FALSE, FALSE, sizeof(struct workload_job));
    workload->texts = g_string_chunk_new(TEXT_BLOCK);
    workload->owners = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, owner_destroy);
    workload->requests = g_hash_table_new_full(request_hash, requests_equal, g_free, NULL);
    workload->gpu_lists = g_hash_table_new_full(gpus_hash, gpus_equal, g_free, NULL);
    return workload;
}

void workload_destroy(struct workload *workload)
{
    if (!workload)
        return;
    g_array_unref(workload->jobs);
    g_hash_table_unref(workload->owners);
    g_hash_table_unref(workload->requests);
    g_hash_table_unref(workload->gpu_lists);
    g_string_chunk_free(workload->texts);
    g_free(workload);
}

/* Texts that are equal get one address. */
static const char *keep_text(struct workload *workload, const char *text)
{
    if (!text)
        return NULL;
    return g_string_chunk_insert_const(workload->texts, text);
}

/* The set's own copy of `value`. */
static const void *keep_in(GHashTable *set, const void *value, size_t size)
{
    void *kept = g_hash_table_lookup(set, value);
    if (!kept) {
        kept = memcpy(g_malloc(size), value, size);
        g_hash_table_add(set, kept);
    }
    return kept;
}

static const struct identity *keep_owner(struct workload *workload, const struct job *job)
{
    struct identity *owner = g_hash_table_lookup(workload->owners, job->user);
    if (owner)
        return owner;
    owner = g_new0(struct identity, 1);
    owner->name = keep_text(workload, job->user);
    owner->named = true;
    if (job->groups)
        owner->groups = (const char *const *)g_strdupv((GStrv)job->groups);
    else
        owner->groups = g_new0(const char *, 1);
    g_hash_table_insert(workload->owners, (char *)owner->name, owner);
    return owner;
}

void workload_add(struct workload *workload, const struct workload_job *record,
                  const struct job *asked, const char *default_account, const char *default_qos)
{
    struct past_request request = {
        .owner = keep_owner(workload, asked),
        .default_account = keep_text(workload, default_account),
        .default_qos = keep_text(workload, default_qos),
        .account = keep_text(workload, asked->account),
        .partition = keep_text(workload, asked->partition),
        .qos = keep_text(workload, asked->qos),
        .reservation = keep_text(workload, asked->reservation),
        .name = keep_text(workload, asked->name),
        .work_dir = keep_text(workload, asked->work_dir),
        .constraint = keep_text(workload, asked->constraint),
        .time = asked->time,
        .min_nodes = asked->min_nodes,
        .max_nodes = asked->max_nodes,
        .tasks = asked->tasks,
        .memory_per_node = asked->memory_per_node,
        .memory_per_cpu = asked->memory_per_cpu,
        .exclusive = asked->exclusive,
    };
    const struct gpu_list *gpus = &asked->gpus[GPUS_PER_JOB];
    if (gpus->length)
        request.gpus = keep_in(workload->gpu_lists, gpus, sizeof *gpus);
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
        request.shares[sharing] = asked->shares[GPUS_PER_JOB][sharing].count;

    struct workload_job job = *record;
    job.id = g_string_chunk_insert(workload->texts, record->id);
    job.request = keep_in(workload->requests, &request, sizeof request);
    g_array_append_val(workload->jobs, job);
}

/* Among jobs that arrive together, ids count as numbers, so that an array's tasks are in a row. */
static int by_arrival(const void *left, const void *right)
{
    const struct workload_job *a = left;
    const struct workload_job *b = right;
    if (a->eligible != b->eligible)
        return COMPARE(a->eligible, b->eligible);
    return strverscmp(a->id, b->id);
}

void workload_finish(struct workload *workload)
{
    g_array_sort(workload->jobs, by_arrival);
    if (workload->jobs->len)
        workload->first = workload_job(workload, 0)->eligible;
    workload->last = workload->first + 1;
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct workload_job *job = workload_job(workload, i);
        workload->last = MAX(workload->last, job->eligible + job->seconds);
    }
}

struct job *past_request_to_job(const struct past_request *request)
{
    struct job *job = job_create();
    job->user = request->owner->name;
    job->groups = request->owner->groups;
    job->account = g_strdup(request->account);
    job->partition = g_strdup(request->partition);
    job->qos = g_strdup(request->qos);
    job->reservation = g_strdup(request->reservation);
    job->name = g_strdup(request->name);
    job->work_dir = g_strdup(request->work_dir);
    job->constraint = g_strdup(request->constraint);
    job->time = request->time;
    job->min_nodes = request->min_nodes;
    job->max_nodes = request->max_nodes;
    job->tasks = request->tasks;
    job->memory_per_node = request->memory_per_node;
    job->memory_per_cpu = request->memory_per_cpu;
    job->exclusive = request->exclusive;
    if (request->gpus)
        job->gpus[GPUS_PER_JOB] = *request->gpus;
    for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
        job->shares[GPUS_PER_JOB][sharing].count = request->shares[sharing];
    return job;
}
