/* Divides a workload's jobs into the groups of the report. */
#include "tools/sitepolicy/simulate/groups.h"

#include <string.h>

#include "lib/util/text.h"

const char *const division_names[DIVISIONS] = {"partition", "account", "user", "size"};

/* A job is of the first size that holds it. */
static const struct size {
    const char *name;
    int64_t cpus, gpus;
} sizes[] = {
    {"1 CPU", 1, 0},
    {"2-8 CPUs", 8, 0},
    {"9-64 CPUs", 64, 0},
    {"65-512 CPUs", 512, 0},
    {"513+ CPUs", UNLIMITED, 0},
    {"1 GPU", UNLIMITED, 1},
    {"2-4 GPUs", UNLIMITED, 4},
    {"5+ GPUs", UNLIMITED, UNLIMITED},
};

static const char *size_of(const struct past_request *request)
{
    int64_t gpus = 0;
    if (request->gpus)
        gpus = gpu_list_total(request->gpus);
    const struct size *size = sizes;
    while (request->tasks > size->cpus || gpus > size->gpus)
        size++;
    return size->name;
}

static const char *name_of(const struct past_request *request, const struct cluster *cluster,
                           enum division division)
{
    if (division == DIVISION_USER)
        return request->owner->name;
    if (division == DIVISION_SIZE)
        return size_of(request);
    if (division == DIVISION_ACCOUNT && request->account)
        return request->account;
    if (division == DIVISION_ACCOUNT)
        return or_empty(request->default_account);
    if (!request->partition && cluster->default_partition)
        return cluster->default_partition->name;
    return or_empty(request->partition);
}

static void group_destroy(void *data)
{
    struct group *group = data;
    g_free(group->name);
    g_array_unref(group->members);
    g_free(group);
}

static int by_jobs(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left;
    const struct group *b = *(struct group *const *)right;
    if (a->members->len != b->members->len)
        return COMPARE(b->members->len, a->members->len);
    return strverscmp(a->name, b->name);
}

static size_t place_of_size(const struct group *group)
{
    size_t place = 0;
    while (strcmp(sizes[place].name, group->name) != 0)
        place++;
    return place;
}

static int by_size(const void *a, const void *b)
{
    return COMPARE(place_of_size(*(struct group *const *)a),
                   place_of_size(*(struct group *const *)b));
}

GPtrArray *groups_of(const struct workload *workload, const struct cluster *cluster,
                     enum division division)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_destroy);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint job = 0; job < workload->jobs->len; job++) {
        const char *name = name_of(workload_job(workload, job)->request, cluster, division);
        struct group *group = g_hash_table_lookup(named, name);
        if (!group) {
            group = g_new(struct group, 1);
            *group = (struct group){g_strdup(name), g_array_new(FALSE, FALSE, sizeof(guint))};
            g_ptr_array_add(groups, group);
            g_hash_table_insert(named, group->name, group);
        }
        g_array_append_val(group->members, job);
    }
    g_ptr_array_sort(groups, division == DIVISION_SIZE ? by_size : by_jobs);
    return groups;
}
