/* Long work under Slurm's locks, in slices. */
#include "plugins/controller/walk.h"

#include "plugins/controller/worker.h"

#define SLICE_US 3000
#define JOBS_PER_CHECK 32
#define PAUSE_MS 1 /* without one, the lock is ours again before a waiting thread has woken */

static const slurmctld_lock_t job_locks = {
    .conf = READ_LOCK, .job = WRITE_LOCK, .node = READ_LOCK, .part = READ_LOCK};
static const slurmctld_lock_t update_locks = {
    .conf = READ_LOCK, .job = WRITE_LOCK, .node = WRITE_LOCK, .part = READ_LOCK, .fed = READ_LOCK};

void walk_lock(enum task task, struct setting *setting)
{
    lock_slurmctld(job_locks);
    state_lock_fresh(task, setting);
}

void walk_unlock(void)
{
    state_leave();
    unlock_slurmctld(job_locks);
}

int64_t walk_jobs(enum task task,
                  void (*visit)(const struct setting *setting, job_record_t *record, void *context),
                  void *context)
{
    int64_t held = 0;
    /* Slurm keeps an iterator right while jobs come and go. */
    slurm_iterator *each = NULL;
    for (bool more = true; more;) {
        struct setting setting;
        walk_lock(task, &setting);
        gint64 start = g_get_monotonic_time();
        if (!each && job_list)
            each = list_iterator_create(job_list);
        do {
            for (int i = 0; more && i < JOBS_PER_CHECK; i++) {
                job_record_t *record = each ? list_next(each) : NULL;
                more = record && layout_fits_record(record);
                if (more)
                    visit(&setting, record, context);
            }
        } while (more && g_get_monotonic_time() - start < SLICE_US);
        if (!more && each)
            list_iterator_destroy(each);
        held += g_get_monotonic_time() - start;
        walk_unlock();
        if (more)
            rest(PAUSE_MS);
    }
    return held;
}

int64_t walk_steps(guint count, void (*step)(guint index, void *context), void *context)
{
    int64_t held = 0;
    for (guint index = 0; index < count;) {
        lock_slurmctld(update_locks);
        gint64 start = g_get_monotonic_time();
        do
            step(index++, context);
        while (index < count && g_get_monotonic_time() - start < SLICE_US);
        held += g_get_monotonic_time() - start;
        unlock_slurmctld(update_locks);
        if (index < count)
            rest(PAUSE_MS);
    }
    return held;
}
