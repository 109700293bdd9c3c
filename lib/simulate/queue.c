/* The waiting jobs, in the order in which Slurm's schedulers try them. */
#include "lib/simulate/state.h"

static int compare_entries(const struct queue_entry *a, const struct queue_entry *b)
{
    if (!a->shape.reservation != !b->shape.reservation)
        return COMPARE(!a->shape.reservation, !b->shape.reservation);
    if (a->shape.partition->tier != b->shape.partition->tier)
        return COMPARE(b->shape.partition->tier, a->shape.partition->tier);
    if (a->priority != b->priority)
        return COMPARE(b->priority, a->priority);
    if (a->job->submit != b->job->submit)
        return COMPARE(a->job->submit, b->job->submit);
    if (a->job != b->job)
        return COMPARE(a->job->first, b->job->first);
    return COMPARE(a, b);
}

static int by_rank(const void *a, const void *b)
{
    return compare_entries(*(struct queue_entry *const *)a, *(struct queue_entry *const *)b);
}

/* The entry's place in the queue, or the one that it would get. */
static guint place_of(const GPtrArray *queue, const struct queue_entry *entry)
{
    guint low = 0;
    guint high = queue->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (compare_entries(queue->pdata[middle], entry) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const char *queue_enter(struct simulation *sim, struct waiting_job *job)
{
    g_autoptr(GPtrArray) partitions = job_partitions(job->job, sim->context.cluster);
    const char *why = "The cluster has none of its partitions.";
    job->entries = g_new(struct queue_entry, partitions->len);
    job->entry_count = 0;
    ranking_score(sim, job);
    for (guint i = 0; i < partitions->len; i++) {
        struct queue_entry *entry = &job->entries[job->entry_count];
        struct estimate estimate;
        context_estimate(&sim->context, job->job, partitions->pdata[i], &estimate);
        why = shape_init(&entry->shape, sim->machine, &estimate);
        if (why)
            continue;
        entry->job = job;
        entry->priority = ranking_priority(sim, entry);
        g_ptr_array_insert(sim->queue, (int)place_of(sim->queue, entry), entry);
        job->entry_count++;
    }
    if (!job->entry_count)
        return why;
    sim->changed = true;
    return NULL;
}

void queue_leave(struct simulation *sim, struct waiting_job *job)
{
    for (guint i = 0; i < job->entry_count; i++) {
        g_ptr_array_remove_index(sim->queue, place_of(sim->queue, &job->entries[i]));
        shape_clear(&job->entries[i].shape);
    }
    job->entry_count = 0;
    g_clear_pointer(&job->entries, g_free);
}

bool queue_sort(struct simulation *sim)
{
    for (guint i = 1; i < sim->queue->len; i++) {
        if (compare_entries(sim->queue->pdata[i - 1], sim->queue->pdata[i]) > 0) {
            g_ptr_array_sort(sim->queue, by_rank);
            return true;
        }
    }
    return false;
}
