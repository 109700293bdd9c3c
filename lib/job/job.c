/* The plain job: making, copying and freeing one. */
#include "lib/job/job.h"

#include <inttypes.h>
#include <stddef.h>
#include <string.h>

/* Where a job keeps the strings that it owns. */
static const uint16_t owned_strings[] = {
#define TEXT_FIELD(id, member, ...) offsetof(struct job, member),
#include "lib/job/fields.def"
    offsetof(struct job, implied_qos),        offsetof(struct job, prefer),
    offsetof(struct job, node_counts),        offsetof(struct job, options.gpu_type),
    offsetof(struct job, options.gpu_memory),
};

static char **owned_string(const struct job *job, size_t index)
{
    return G_STRUCT_MEMBER_P(job, owned_strings[index]);
}

void job_init(struct job *job)
{
    *job = (struct job){0};
    job->time = job->time_min = UNSET;
    job->min_nodes = job->max_nodes = UNSET;
    job->tasks = job->tasks_per_node = job->tasks_per_socket = UNSET;
    job->tasks_per_core = job->tasks_per_gpu = UNSET;
    job->cpus_per_task = job->cpus_per_gpu = job->min_cpus_per_node = job->min_cpus = UNSET;
    job->sockets_per_node = job->threads_per_core = UNSET;
    job->memory_per_node = job->memory_per_cpu = job->memory_per_gpu = UNSET;
    job->requeue = job->het_offset = UNSET;
}

void job_init_copy(struct job *copy, const struct job *job)
{
    *copy = *job;
    for (size_t i = 0; i < G_N_ELEMENTS(owned_strings); i++)
        if (*owned_string(job, i))
            *owned_string(copy, i) = g_strdup(*owned_string(job, i));
    copy->nodelist = g_strdupv(job->nodelist);
    copy->excluded = g_strdupv(job->excluded);
}

void job_clear(struct job *job)
{
    for (size_t i = 0; i < G_N_ELEMENTS(owned_strings); i++)
        g_clear_pointer(owned_string(job, i), g_free);
    g_clear_pointer(&job->nodelist, g_strfreev);
    g_clear_pointer(&job->excluded, g_strfreev);
}

struct job *job_create(void)
{
    struct job *job = g_new(struct job, 1);
    job_init(job);
    return job;
}

struct job *job_copy(const struct job *job)
{
    struct job *copy = g_new(struct job, 1);
    job_init_copy(copy, job);
    return copy;
}

void job_destroy(struct job *job)
{
    if (!job)
        return;
    job_clear(job);
    g_free(job);
}

bool job_gpus_equal(const struct job *a, const struct job *b)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++) {
        if (!gpu_list_equal(&a->gpus[scope], &b->gpus[scope]))
            return false;
        for (enum sharing sharing = 0; sharing < SHARINGS; sharing++) {
            const struct share_count *left = &a->shares[scope][sharing];
            const struct share_count *right = &b->shares[scope][sharing];
            if (left->count != right->count || strcmp(left->type, right->type) != 0)
                return false;
        }
    }
    return true;
}

bool job_equal(const struct job *a, const struct job *b)
{
    for (size_t i = 0; i < G_N_ELEMENTS(owned_strings); i++)
        if (g_strcmp0(*owned_string(a, i), *owned_string(b, i)) != 0)
            return false;
    for (size_t i = 0; a->nodelist && b->nodelist && (a->nodelist[i] || b->nodelist[i]); i++)
        if (g_strcmp0(a->nodelist[i], b->nodelist[i]) != 0)
            return false;
    /* From `time` up to `gpus` there are only 64-bit figures. */
    size_t figures = offsetof(struct job, gpus) - offsetof(struct job, time);
    return !a->nodelist == !b->nodelist &&
           !memcmp((const char *)a + offsetof(struct job, time),
                   (const char *)b + offsetof(struct job, time), figures) &&
           job_gpus_equal(a, b) && a->nice == b->nice && a->requeue == b->requeue &&
           a->array_tasks == b->array_tasks && a->exclusive == b->exclusive &&
           a->overcommit == b->overcommit;
}

int64_t job_fewest_nodes(const struct job *job)
{
    if (job->nodelist)
        return MAX(job->min_nodes, g_strv_length(job->nodelist));
    return MAX(job->min_nodes, 1);
}

bool job_asks_all_memory(const struct job *job)
{
    return job->memory_per_node == 0 || job->memory_per_cpu == 0;
}

int64_t job_task_cpus(const struct job *job)
{
    int64_t nodes = job_fewest_nodes(job);
    if (job->overcommit)
        return MAX(nodes, 1);
    int64_t tasks = job->tasks;
    if (tasks <= 0)
        tasks = nodes * MAX(job->tasks_per_node, 1);
    return MIN(MAX(tasks, nodes), UINT32_MAX) * MAX(job->cpus_per_task, 1);
}

bool job_asks_gpus(const struct job *job)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        if (gpu_list_total(&job->gpus[scope]) > 0)
            return true;
    return job->tasks_per_gpu > 0;
}

const char *job_gpu_type(const struct job *job)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        for (size_t i = 0; i < job->gpus[scope].length; i++)
            if (*job->gpus[scope].of[i].type)
                return job->gpus[scope].of[i].type;
    return NULL;
}

bool job_asks_shares(const struct job *job)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
            if (job->shares[scope][sharing].count > 0)
                return true;
    return false;
}

const char *job_share_type(const struct job *job)
{
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        for (enum sharing sharing = 0; sharing < SHARINGS; sharing++)
            if (*job->shares[scope][sharing].type)
                return job->shares[scope][sharing].type;
    return NULL;
}

/* Reads the next range of a list such as 1-2,4, and steps past it. False at the list's end. */
static bool next_range(const char **list, int64_t *first, int64_t *last)
{
    if (!*list || !g_ascii_isdigit(**list))
        return false;
    char *end;
    *first = *last = g_ascii_strtoll(*list, &end, 10);
    if (*end == '-')
        *last = g_ascii_strtoll(end + 1, &end, 10);
    if (*end == ',')
        end++;
    *list = end;
    return true;
}

int64_t job_node_count_up_to(const struct job *job, int64_t nodes)
{
    int64_t found = 0;
    int64_t first;
    int64_t last;
    for (const char *list = job->node_counts; next_range(&list, &first, &last);)
        if (first <= nodes)
            found = MAX(found, MIN(last, nodes));
    if (found < MAX(job->min_nodes, 1))
        return nodes;
    return found;
}

int64_t job_node_count_from(const struct job *job, int64_t nodes)
{
    int64_t found = UNLIMITED;
    int64_t first;
    int64_t last;
    for (const char *list = job->node_counts; next_range(&list, &first, &last);)
        if (last >= nodes)
            found = MIN(found, MAX(first, nodes));
    if (found > job->max_nodes)
        return nodes;
    return found;
}

char *job_node_counts_in_range(const struct job *job)
{
    GString *kept = g_string_new(NULL);
    int64_t first;
    int64_t last;
    for (const char *list = job->node_counts; next_range(&list, &first, &last);)
        if (first <= job->max_nodes)
            g_string_append_printf(kept, "%s%" PRId64 "-%" PRId64, kept->len ? "," : "", first,
                                   MIN(last, job->max_nodes));
    return g_string_free(kept, !kept->len);
}
