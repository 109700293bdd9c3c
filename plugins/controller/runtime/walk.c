/* Long work under Slurm's locks, in slices. */
#include "plugins/controller/runtime/walk.h"

#include "plugins/controller/runtime/worker.h"
#include "plugins/controller/slurm/client_identity.h"

#define SLICE_US 3000
#define JOBS_PER_BATCH 32

static const slurmctld_lock_t job_locks = {
    .conf = READ_LOCK, .job = WRITE_LOCK, .node = READ_LOCK, .part = READ_LOCK};
static const slurmctld_lock_t update_locks = {
    .conf = READ_LOCK, .job = WRITE_LOCK, .node = WRITE_LOCK, .part = READ_LOCK, .fed = READ_LOCK};

void walk_lock(enum task task, struct context *context)
{
    LOCK_TAKEN(LOCK_SLURM);
    lock_slurmctld(job_locks);
    state_lock_fresh(task, context);
}

void walk_unlock(void)
{
    state_unlock();
    unlock_slurmctld(job_locks);
    LOCK_RELEASED(LOCK_SLURM);
}

/* A long queue does not fit the processor's cache, and a walk mostly waits for memory. So this asks
 * for what visitors read of a whole batch of jobs at once. False at the end of the list. */
static bool visit_batch(slurm_iterator *each, const struct context *context,
                        job_prefetcher *prefetch, job_visitor *visit, void *user_data)
{
    job_record_t *batch[JOBS_PER_BATCH];
    int count = 0;
    while (count < JOBS_PER_BATCH) {
        job_record_t *record = list_next(each);
        if (!record)
            break;
        batch[count++] = record;

        __builtin_prefetch(&record->details);
        __builtin_prefetch(&record->job_id);
        __builtin_prefetch(&record->job_state);
        __builtin_prefetch(&record->priority);
        __builtin_prefetch(&record->site_factor);
        __builtin_prefetch(&record->state_reason);
        /* The check of the layout looks at these until it has met one of each. */
        __builtin_prefetch(&record->array_recs);
        __builtin_prefetch(&record->gres_list_req);
        __builtin_prefetch(&record->part_ptr);
        __builtin_prefetch(&record->qos_ptr);
    }
    /* All records have one layout, so a check of the first makes their details safe to read. */
    if (!count || !layout_fits_record(batch[0]))
        return false;
    for (int i = 0; i < count; i++) {
        if (batch[i]->details) {
            __builtin_prefetch(&batch[i]->details->mc_ptr);
            __builtin_prefetch(&batch[i]->details->begin_time);
        }
    }
    for (int i = 0; prefetch && i < count; i++)
        prefetch(batch[i]);
    bool carried = client_identities_are_used();
    for (int i = 0; i < count; i++) {
        if (!layout_fits_record(batch[i]))
            return false;
        /* After a restart, the saved jobs may be all that tells who their owners are. */
        if (carried)
            client_identity_from_record(batch[i]);
        visit(context, batch[i], user_data);
    }
    return count == JOBS_PER_BATCH;
}

int64_t walk_jobs(enum task task, job_prefetcher *prefetch, job_visitor *visit, void *user_data)
{
    int64_t held = 0;
    /* Slurm keeps an iterator right while jobs come and go. */
    slurm_iterator *each = NULL;
    for (bool more = true; more;) {
        struct context context;
        walk_lock(task, &context);
        gint64 start = g_get_monotonic_time();
        if (!each && job_list)
            each = list_iterator_create(job_list);
        do
            more = each && visit_batch(each, &context, prefetch, visit, user_data);
        while (more && g_get_monotonic_time() - start < SLICE_US);
        if (!more && each)
            list_iterator_destroy(each);
        held += g_get_monotonic_time() - start;
        walk_unlock();
        if (more)
            rest(PAUSE_MS);
    }
    return held;
}

int64_t walk_steps(guint count, void (*step)(guint index, void *user_data), void *user_data)
{
    int64_t held = 0;
    for (guint index = 0; index < count;) {
        LOCK_TAKEN(LOCK_SLURM);
        lock_slurmctld(update_locks);
        gint64 start = g_get_monotonic_time();
        do
            step(index++, user_data);
        while (index < count && g_get_monotonic_time() - start < SLICE_US);
        held += g_get_monotonic_time() - start;
        unlock_slurmctld(update_locks);
        LOCK_RELEASED(LOCK_SLURM);
        if (index < count)
            rest(PAUSE_MS);
    }
    return held;
}

int64_t walk_while(enum task task, bool (*step)(const struct context *context, void *user_data),
                   void *user_data, int64_t most)
{
    int64_t held = 0;
    for (bool more = true; more && held < most;) {
        struct context context;
        walk_lock(task, &context);
        gint64 start = g_get_monotonic_time();
        do
            more = step(&context, user_data);
        while (more && g_get_monotonic_time() - start < SLICE_US);
        held += g_get_monotonic_time() - start;
        walk_unlock();
        if (more)
            rest(PAUSE_MS);
    }
    return held;
}
