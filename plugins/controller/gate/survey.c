/* A pass over the queue, to find what its jobs need of the shared allocations. */
#include "plugins/controller/gate/survey.h"

#include "lib/gate/needs.h"
#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"

/* Guarded by the state. */
static struct {
    int64_t serial; /* of the question; 0 if none waits */
    GArray *needs;  /* for that one, or NULL */
} survey;

GArray *survey_take(int64_t serial)
{
    state_lock(TASK_UPKEEP, NULL);
    if (survey.serial != serial) {
        survey.serial = serial;
        g_clear_pointer(&survey.needs, g_array_unref);
        worker_wake(&sweeper);
    }
    GArray *needs = g_steal_pointer(&survey.needs);
    if (needs)
        survey.serial = 0;
    state_unlock();
    return needs;
}

/* A heterogeneous job is counted with its first component. */
static bool could_start(const job_record_t *record, time_t now)
{
    return IS_JOB_PENDING(record) && record->details && record_leader(record) == record &&
           eligible_reason_is_turn(eligible_real_reason(record, now));
}

static int64_t tasks_that_could_start(const job_record_t *record)
{
    const job_array_struct_t *array = record->array_recs;
    if (!array)
        return 1;
    int64_t tasks = array->task_cnt;
    if (array->max_run_tasks)
        tasks = MIN(tasks, (int64_t)array->max_run_tasks - array->tot_run_tasks);
    return MAX(tasks, 1);
}

static void visit(const struct context *context, job_record_t *record, void *needs)
{
    if (!could_start(record, context->now))
        return;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return;
    struct queued_job queued;
    struct obstacle obstacle;
    pending_job_read(context, record, owner, &queued);
    if (!queued_job_is_barred(context, &queued, &obstacle)) {
        /* One that fits and is still parked has had no chance to use its hours yet. */
        struct needy_job job = {record->job_id, record->priority, tasks_that_could_start(record),
                                .for_hours = is_parked(record)};
        if (pending_job_lacks_room(context, record, &queued, &obstacle))
            job.for_hours = obstacle_is_of_shared_hours(&obstacle);
        needs_add(needs, context, &queued, job);
    }
    pending_job_finish(record, &queued);
}

int64_t survey_if_wanted(void)
{
    state_lock(TASK_UPKEEP, NULL);
    int64_t serial = survey.serial;
    bool wanted = serial && !survey.needs;
    state_unlock();
    if (!wanted)
        return 0;

    struct needs *needs = needs_create();
    int64_t busy = walk_jobs(TASK_SWEEP, NULL, visit, needs);
    g_autoptr(GArray) list = needs_finish(needs);
    state_lock(TASK_UPKEEP, NULL);
    if (survey.serial == serial)
        survey.needs = g_steal_pointer(&list);
    state_unlock();
    worker_wake(&ledger_writer);
    return busy;
}
