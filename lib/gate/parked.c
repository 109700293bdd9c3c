/* How many jobs were parked for each cap and allocation, and whose they were. */
#include "lib/gate/parked.h"

#include <string.h>

struct group {
    struct parked_key key; /* it owns the strings */
    struct parked_jobs jobs;
};

struct parked {
    GHashTable *groups;      /* struct parked_key -> struct group */
    struct parked *for_sync; /* those among them that wait only for a sync; or NULL */
};

static guint key_hash(const void *data)
{
    const struct parked_key *key = data;
    return g_str_hash(key->name) ^ (g_str_hash(key->user) * 31 + g_str_hash(key->account));
}

static gboolean key_equal(const void *left, const void *right)
{
    const struct parked_key *a = left;
    const struct parked_key *b = right;
    return !strcmp(a->name, b->name) && !strcmp(a->user, b->user) &&
           !strcmp(a->account, b->account);
}

static void group_destroy(void *data)
{
    struct group *group = data;
    g_free((char *)group->key.name);
    g_free((char *)group->key.user);
    g_free((char *)group->key.account);
    g_free(group);
}

struct parked *parked_create(void)
{
    struct parked *parked = g_new0(struct parked, 1);
    parked->groups = g_hash_table_new_full(key_hash, key_equal, NULL, group_destroy);
    return parked;
}

void parked_destroy(struct parked *parked)
{
    if (!parked)
        return;
    g_hash_table_unref(parked->groups);
    if (parked->for_sync)
        g_hash_table_unref(parked->for_sync->groups);
    g_free(parked->for_sync);
    g_free(parked);
}

static void add_jobs(struct parked_jobs *sum, const struct parked_jobs *more)
{
    sum->tasks += more->tasks;
    if (more->array && more->array_tasks > sum->array_tasks) {
        sum->array = more->array;
        sum->array_tasks = more->array_tasks;
    }
}

void parked_add(struct parked *parked, const struct parked_key *key, uint32_t array, int64_t tasks)
{
    struct group *group = g_hash_table_lookup(parked->groups, key);
    if (!group) {
        group = g_new0(struct group, 1);
        group->key = (struct parked_key){g_strdup(key->name), g_strdup(key->user),
                                         g_strdup(key->account), NULL};
        g_hash_table_insert(parked->groups, &group->key, group);
    }
    add_jobs(&group->jobs, &(struct parked_jobs){tasks, array, tasks});
}

void parked_add_for_sync(struct parked *parked, const struct parked_key *key, int64_t tasks)
{
    if (!parked->for_sync)
        parked->for_sync = parked_create();
    parked_add(parked->for_sync, key, 0, tasks);
}

const struct parked *parked_for_sync(const struct parked *parked)
{
    if (!parked)
        return NULL;
    return parked->for_sync;
}

bool parked_is_empty(const struct parked *parked)
{
    return !g_hash_table_size(parked->groups);
}

static bool account_matches(const struct parked_key *key, const char *account)
{
    if (!key->account || !g_ascii_strcasecmp(account, key->account))
        return true;
    const struct budget *above = NULL;
    if (key->allocation)
        above = allocation_budget_above(key->allocation, account);
    while (above && strcmp(above->account, key->account) != 0)
        above = above->above;
    return above != NULL;
}

struct parked_jobs parked_count(const struct parked *parked, const struct parked_key *key)
{
    struct parked_jobs sum = {0};
    if (!parked)
        return sum;
    GHashTableIter each;
    g_hash_table_iter_init(&each, parked->groups);
    for (struct group *group; g_hash_table_iter_next(&each, NULL, (void **)&group);)
        if (!strcmp(group->key.name, key->name) &&
            (!key->user || !strcmp(group->key.user, key->user)) &&
            account_matches(key, group->key.account))
            add_jobs(&sum, &group->jobs);
    return sum;
}

static void count_for_account(GHashTable *counts, const char *account, int64_t tasks)
{
    int64_t *count = g_hash_table_lookup(counts, account);
    if (!count) {
        count = g_new0(int64_t, 1);
        g_hash_table_insert(counts, g_strdup(account), count);
    }
    *count += tasks;
}

GHashTable *parked_by_account(const struct parked *parked, const struct allocation *allocation,
                              const char *user)
{
    GHashTable *counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    if (!parked)
        return counts;
    GHashTableIter each;
    g_hash_table_iter_init(&each, parked->groups);
    for (struct group *group; g_hash_table_iter_next(&each, NULL, (void **)&group);) {
        if (strcmp(group->key.name, allocation->name) != 0 ||
            (user && strcmp(group->key.user, user) != 0))
            continue;
        g_autofree char *account = g_ascii_strdown(group->key.account, -1);
        count_for_account(counts, account, group->jobs.tasks);
        const struct budget *above = allocation_budget_above(allocation, account);
        for (; above; above = above->above)
            count_for_account(counts, above->account, group->jobs.tasks);
    }
    return counts;
}
