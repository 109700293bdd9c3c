/* A job's place in the queue. Walking a long queue is slow and takes Slurm's job lock, so the
 * questions that come close together are answered from one copy of it. */
#include "plugins/controller/query/queue.h"

#include "plugins/controller/runtime/walk.h"

#define KEPT_PER_BUSY 30 /* a copy is kept this many times as long as it held the lock */
#define SHORT_QUEUE 1000 /* jobs; so few are walked afresh each time */
#define KEPT_US_MAX (5 * G_TIME_SPAN_SECOND)

/* Only the query server's thread uses this. */
static struct {
    GHashTable *queues; /* a partition's name -> GArray of struct ranked_job */
    gint64 good_until;  /* by the monotonic clock */
} copy;

static int add_to_partition(void *item, void *job)
{
    const part_record_t *partition = item;
    GArray *queue = g_hash_table_lookup(copy.queues, partition->name);
    if (!queue) {
        queue = g_array_new(FALSE, FALSE, sizeof(struct ranked_job));
        g_hash_table_insert(copy.queues, g_strdup(partition->name), queue);
    }
    g_array_append_vals(queue, job, 1);
    return 0;
}

static void copy_job(const struct context *context G_GNUC_UNUSED, job_record_t *record,
                     void *visited)
{
    ++*(int *)visited;
    if (!IS_JOB_PENDING(record) || !record->priority || !record->details)
        return;
    struct ranked_job job = {record->job_id, record->priority, record->details->submit_time};
    if (record->part_ptr_list)
        list_for_each(record->part_ptr_list, add_to_partition, &job);
    else if (record->part_ptr)
        add_to_partition(record->part_ptr, &job);
}

static void copy_queues(void)
{
    g_clear_pointer(&copy.queues, g_hash_table_unref);
    copy.queues =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    int visited = 0;
    int64_t held = walk_jobs(TASK_QUERY, NULL, copy_job, &visited);
    if (visited > SHORT_QUEUE)
        copy.good_until = g_get_monotonic_time() + MIN(held * KEPT_PER_BUSY, KEPT_US_MAX);
}

static bool goes_before(const struct ranked_job *a, const struct ranked_job *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority;
    if (a->submitted != b->submitted)
        return a->submitted < b->submitted;
    return a->job_id < b->job_id;
}

struct queue_position queue_position_of(const char *partition, const struct ranked_job *job)
{
    NEEDS_NO_LOCK();
    if (g_get_monotonic_time() >= copy.good_until)
        copy_queues();
    struct queue_position place = {1, 1};
    const GArray *queue = g_hash_table_lookup(copy.queues, partition);
    for (guint i = 0; queue && i < queue->len; i++) {
        const struct ranked_job *other = &g_array_index(queue, struct ranked_job, i);
        if (other->job_id == job->job_id)
            continue;
        place.of++;
        if (goes_before(other, job))
            place.number++;
    }
    return place;
}
