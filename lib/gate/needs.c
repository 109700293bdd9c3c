/* What a cluster's queue needs of the shared allocations. */
#include "lib/gate/needs.h"

#include "lib/accounting/slices.h"

struct ranked_need {
    struct ledger_need need;
    uint32_t priority;
};

struct needs {
    GArray *waiting;     /* of struct ranked_need: those of the jobs that wait for hours */
    GHashTable *largest; /* a set of struct ledger_need: one for each figure, of the other jobs */
    GArray *of_job;      /* of struct ledger_need; kept only to be used again */
};

struct needs *needs_create(void)
{
    struct needs *needs = g_new(struct needs, 1);
    *needs = (struct needs){
        .waiting = g_array_new(FALSE, FALSE, sizeof(struct ranked_need)),
        .largest = g_hash_table_new_full(figure_id_hash, figure_id_equal, g_free, NULL),
        .of_job = g_array_new(FALSE, FALSE, sizeof(struct ledger_need)),
    };
    return needs;
}

/* What the centre lacked at the last sync, it may have by the next. */
bool obstacle_is_of_shared_hours(const struct obstacle *obstacle)
{
    return obstacle_is_lack_of_slice(obstacle) ||
           (obstacle->kind == OBSTACLE_ALLOCATION && obstacle->shortfall.cover == COVER_SHORT &&
            allocation_needs_slices(obstacle->allocation));
}

static void keep_if_largest(GHashTable *largest, const struct ledger_need *need)
{
    struct ledger_need *kept = g_hash_table_lookup(largest, need);
    if (!kept) {
        kept = g_new(struct ledger_need, 1);
        *kept = *need;
        g_hash_table_add(largest, kept);
    }
    kept->hours = MAX(kept->hours, need->hours);
}

void needs_add(struct needs *needs, const struct context *context, const struct queued_job *queued,
               struct needy_job job)
{
    g_autoptr(GPtrArray) partitions = job_partitions(queued->components->job, context->cluster);
    if (!partitions->len)
        return;
    g_array_set_size(needs->of_job, 0);
    gate_list_needs(context, queued->claims, queued->count, needs->of_job);
    for (guint i = 0; i < needs->of_job->len; i++) {
        struct ranked_need ranked = {g_array_index(needs->of_job, struct ledger_need, i),
                                     job.priority};
        if (!job.for_hours) {
            keep_if_largest(needs->largest, &ranked.need);
            continue;
        }
        ranked.need.job_id = job.id;
        ranked.need.tasks = job.tasks;
        g_array_append_val(needs->waiting, ranked);
    }
}

static int by_rank(const void *left, const void *right)
{
    const struct ranked_need *a = left;
    const struct ranked_need *b = right;
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    return COMPARE(a->need.job_id, b->need.job_id);
}

GArray *needs_finish(struct needs *needs)
{
    GArray *list = g_array_set_size(needs->of_job, 0);
    g_array_sort(needs->waiting, by_rank);
    for (guint i = 0; i < needs->waiting->len; i++)
        g_array_append_val(list, g_array_index(needs->waiting, struct ranked_need, i).need);
    GHashTableIter each;
    g_hash_table_iter_init(&each, needs->largest);
    for (void *need; g_hash_table_iter_next(&each, &need, NULL);)
        g_array_append_vals(list, need, 1);
    g_array_unref(needs->waiting);
    g_hash_table_unref(needs->largest);
    g_free(needs);
    return list;
}
