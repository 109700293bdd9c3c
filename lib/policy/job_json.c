/* All that a job states, as JSON: the form in which the decision log has it. */
#include "lib/policy/job_json.h"

#include <stddef.h>

#include "lib/util/text.h"

#define NUMBER_MAX (INT64_C(1) << 40)

enum member_type {
    TEXT,   /* char *, left out if NULL */
    FLAG,   /* bool, left out if false */
    NUMBER, /* int64_t, left out if UNSET */
    OFFSET, /* int64_t, left out if 0 */
    MINUTES,
    INSTANT,
    GPUS,
    SHARES,
    NODES,
};

/* The keys are public. Times are in minutes, and memory in megabytes. */
static const struct member {
    const char *key;
    enum member_type type;
    size_t offset;
} members[] = {
#define TEXT_FIELD(id, member, ...) {#member, TEXT, offsetof(struct job, member)},
#include "lib/job/fields.def"
    {"prefer", TEXT, offsetof(struct job, prefer)},
    {"nodelist", NODES, offsetof(struct job, nodelist)},
    {"exclude", NODES, offsetof(struct job, excluded)},
    {"node_counts", TEXT, offsetof(struct job, node_counts)},
    {"time", MINUTES, offsetof(struct job, time)},
    {"time_min", MINUTES, offsetof(struct job, time_min)},
    {"begin", INSTANT, offsetof(struct job, begin)},
    {"min_nodes", NUMBER, offsetof(struct job, min_nodes)},
    {"max_nodes", NUMBER, offsetof(struct job, max_nodes)},
    {"tasks", NUMBER, offsetof(struct job, tasks)},
    {"tasks_per_node", NUMBER, offsetof(struct job, tasks_per_node)},
    {"tasks_per_socket", NUMBER, offsetof(struct job, tasks_per_socket)},
    {"tasks_per_core", NUMBER, offsetof(struct job, tasks_per_core)},
    {"tasks_per_gpu", NUMBER, offsetof(struct job, tasks_per_gpu)},
    {"cpus_per_task", NUMBER, offsetof(struct job, cpus_per_task)},
    {"cpus_per_gpu", NUMBER, offsetof(struct job, cpus_per_gpu)},
    {"min_cpus_per_node", NUMBER, offsetof(struct job, min_cpus_per_node)},
    {"min_cpus", NUMBER, offsetof(struct job, min_cpus)},
    {"sockets_per_node", NUMBER, offsetof(struct job, sockets_per_node)},
    {"threads_per_core", NUMBER, offsetof(struct job, threads_per_core)},
    {"memory_per_node", NUMBER, offsetof(struct job, memory_per_node)},
    {"memory_per_cpu", NUMBER, offsetof(struct job, memory_per_cpu)},
    {"memory_per_gpu", NUMBER, offsetof(struct job, memory_per_gpu)},
    {"gpus_per_job", GPUS, offsetof(struct job, gpus[GPUS_PER_JOB])},
    {"gpus_per_node", GPUS, offsetof(struct job, gpus[GPUS_PER_NODE])},
    {"gpus_per_socket", GPUS, offsetof(struct job, gpus[GPUS_PER_SOCKET])},
    {"gpus_per_task", GPUS, offsetof(struct job, gpus[GPUS_PER_TASK])},
    {"shards_per_job", SHARES, offsetof(struct job, shares[GPUS_PER_JOB][SHARING_SHARD])},
    {"shards_per_node", SHARES, offsetof(struct job, shares[GPUS_PER_NODE][SHARING_SHARD])},
    {"shards_per_socket", SHARES, offsetof(struct job, shares[GPUS_PER_SOCKET][SHARING_SHARD])},
    {"shards_per_task", SHARES, offsetof(struct job, shares[GPUS_PER_TASK][SHARING_SHARD])},
    {"mps_per_job", SHARES, offsetof(struct job, shares[GPUS_PER_JOB][SHARING_MPS])},
    {"mps_per_node", SHARES, offsetof(struct job, shares[GPUS_PER_NODE][SHARING_MPS])},
    {"mps_per_socket", SHARES, offsetof(struct job, shares[GPUS_PER_SOCKET][SHARING_MPS])},
    {"mps_per_task", SHARES, offsetof(struct job, shares[GPUS_PER_TASK][SHARING_MPS])},
    {"nice", OFFSET, offsetof(struct job, nice)},
    {"requeue", NUMBER, offsetof(struct job, requeue)},
    {"array_tasks", OFFSET, offsetof(struct job, array_tasks)},
    {"het_offset", NUMBER, offsetof(struct job, het_offset)},
    {"interactive", FLAG, offsetof(struct job, interactive)},
    {"exclusive", FLAG, offsetof(struct job, exclusive)},
    {"overcommit", FLAG, offsetof(struct job, overcommit)},
    {"gpu_type", TEXT, offsetof(struct job, options.gpu_type)},
    {"gpu_mem", TEXT, offsetof(struct job, options.gpu_memory)},
    {"exclusive_node", FLAG, offsetof(struct job, options.exclusive_node)},
};

static json_t *gpus_to_json(const struct gpu_list *gpus)
{
    if (!gpus->length)
        return NULL;
    json_t *counts = json_object();
    for (size_t i = 0; i < gpus->length; i++) {
        g_autofree char *type = g_utf8_make_valid(gpus->of[i].type, -1);
        json_object_set_new(counts, type, json_integer(gpus->of[i].count));
    }
    return counts;
}

static json_t *shares_to_json(const struct share_count *shares)
{
    struct gpu_list list = {0};
    if (shares->count)
        gpu_list_add(&list, shares->type, shares->count);
    return gpus_to_json(&list);
}

json_t *strings_to_json(const char *const *texts)
{
    if (!texts)
        return NULL;
    json_t *list = json_array();
    for (; *texts; texts++)
        json_array_append_new(list, json_text(*texts));
    return list;
}

/* NULL if the number is `absent`. */
static json_t *figure_to_json(int64_t number, int64_t absent)
{
    if (number == absent)
        return NULL;
    if (number == UNLIMITED)
        return json_string("UNLIMITED");
    return json_integer(number);
}

/* NULL if the job does not state it. */
static json_t *member_to_json(const struct member *member, const struct job *job)
{
    const void *at = (const char *)job + member->offset;
    switch (member->type) {
    case TEXT:
        if (!*(char *const *)at)
            return NULL;
        return json_text(*(char *const *)at);
    case FLAG:
        if (!*(const bool *)at)
            return NULL;
        return json_true();
    case INSTANT:
        if (!*(const time_t *)at)
            return NULL;
        return json_integer(*(const time_t *)at);
    case GPUS:
        return gpus_to_json(at);
    case SHARES:
        return shares_to_json(at);
    case NODES:
        return strings_to_json(*(const char *const *const *)at);
    case NUMBER:
    case MINUTES:
        return figure_to_json(*(const int64_t *)at, UNSET);
    case OFFSET:
        return figure_to_json(*(const int64_t *)at, 0);
    }
    return NULL;
}

json_t *job_to_json(const struct job *job)
{
    json_t *object = json_object();
    for (const struct member *member = members; member < members + G_N_ELEMENTS(members); member++)
        json_object_set_new(object, member->key, member_to_json(member, job));
    if (job->account_implied)
        json_object_del(object, "account");
    return object;
}

json_t *job_changes_to_json(const json_t *asked, const struct job *job)
{
    g_autoptr(json_t) after = job_to_json(job);
    json_t *changes = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        json_t *old = json_object_get(asked, members[i].key);
        json_t *new = json_object_get(after, members[i].key);
        if (old && !new)
            json_object_set_new(changes, members[i].key, json_null());
        else if (new && !json_equal(old, new))
            json_object_set(changes, members[i].key, new);
    }
    return changes;
}

bool figure_from_json(const json_t *value, int64_t least, int64_t *number)
{
    *number = json_integer_value(value);
    return json_is_integer(value) && *number >= least && *number <= NUMBER_MAX;
}

static bool gpus_from_json(json_t *counts, struct gpu_list *gpus)
{
    const char *type;
    json_t *value;
    json_object_foreach(counts, type, value)
    {
        int64_t count;
        if (!figure_from_json(value, 0, &count) || !gpu_list_add(gpus, type, count))
            return false;
    }
    return json_is_object(counts);
}

static bool shares_from_json(json_t *counts, struct share_count *shares)
{
    struct gpu_list list = {0};
    if (!gpus_from_json(counts, &list) || list.length != 1)
        return false;
    g_strlcpy(shares->type, list.of[0].type, sizeof shares->type);
    shares->count = list.of[0].count;
    return true;
}

const char **strings_from_json(const json_t *list)
{
    if (!json_is_array(list))
        return NULL;
    g_autofree const char **texts = g_new0(const char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        texts[i] = json_string_value(json_array_get(list, i));
        if (!texts[i])
            return NULL;
    }
    return g_steal_pointer(&texts);
}

static bool member_from_json(const struct member *member, json_t *value, struct job *job)
{
    void *at = (char *)job + member->offset;
    switch (member->type) {
    case TEXT:
        *(char **)at = g_strdup(json_string_value(value));
        return json_is_string(value);
    case FLAG:
        *(bool *)at = json_is_true(value);
        return json_is_boolean(value);
    case INSTANT:
        *(time_t *)at = json_integer_value(value);
        return json_is_integer(value);
    case GPUS:
        return gpus_from_json(value, at);
    case SHARES:
        return shares_from_json(value, at);
    case NODES: {
        g_autofree const char **nodes = strings_from_json(value);
        *(GStrv *)at = g_strdupv((GStrv)nodes);
        return nodes != NULL;
    }
    case MINUTES:
        if (json_is_string(value))
            return parse_time(json_string_value(value), at);
        return figure_from_json(value, 0, at);
    case NUMBER:
        return figure_from_json(value, 0, at);
    case OFFSET:
        return figure_from_json(value, -NUMBER_MAX, at);
    }
    return false;
}

const char *job_from_json(const json_t *object, struct job *job)
{
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++) {
        json_t *value = json_object_get(object, members[i].key);
        if (value && !member_from_json(&members[i], value, job))
            return members[i].key;
    }
    return NULL;
}
