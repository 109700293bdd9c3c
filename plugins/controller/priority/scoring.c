/* Scores a new or changed job, at once or afterwards. */
#include "plugins/controller/priority/scoring.h"

#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/priority/multifactor.h"
#include "plugins/controller/priority/points.h"
#include "plugins/controller/priority/rating.h"
#include "plugins/controller/runtime/budget.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/slurm/client_identity.h"
#include "plugins/controller/slurm/time_limit.h"

/* The backlog holds up the sweep for this long at a time, and has Slurm's job lock for a fifth of
 * the time at most. */
#define TURN_US (200 * G_TIME_SPAN_MILLISECOND)
#define REST_PER_BUSY 4

/* Once a request has used this much, the tasks of an array are left to the backlog. */
#define TASKS_US (5 * G_TIME_SPAN_MILLISECOND)

static struct {
    /* Guarded by the state. */
    GQueue backlog;       /* of job ids */
    GHashTable *enqueued; /* the set of the ids in the backlog */
    GQueue ownerless;     /* of job ids that wait until the next turn for their owner's name */

    /* Only the sweeper's thread uses this. */
    gint64 not_before; /* the next turn at the backlog, by the monotonic clock */
} scoring;

void scoring_enqueue(uint32_t job_id)
{
    NEEDS_STATE();
    if (!scoring.enqueued)
        scoring.enqueued = g_hash_table_new(NULL, NULL);
    if (g_hash_table_add(scoring.enqueued, GUINT_TO_POINTER(job_id)))
        g_queue_push_tail(&scoring.backlog, GUINT_TO_POINTER(job_id));
}

bool scoring_has_backlog(void)
{
    NEEDS_STATE();
    return scoring.backlog.length > 0;
}

/* False if the hooks ran out of time, and this is not the `last_try`. */
static bool score(const struct context *context, job_record_t *record, const struct identity *owner,
                  bool last_try)
{
    g_autoptr(job_t) job = pending_plain_job(context, record, owner);
    if (!points_work_out(context, record, job, owner, last_try))
        return false;
    const struct priority_inputs *inputs = rating_read_inputs(context, record, job, owner);
    if (is_parked(record))
        invalidate((struct state_change){.kind = CHANGE_OWNER, .user = owner->name});
    struct rating rating = priority_rate(context, inputs, record->details->begin_time);
    record->site_factor = rating_site_factor(context, rating.score.points);
    return true;
}

/* A hook might take points away, so where there are hooks the job goes last until they have run. */
static void postpone(const struct context *context, job_record_t *record)
{
    points_postpone(record);
    if (!scoring_has_backlog())
        worker_wake(&sweeper);
    scoring_enqueue(record->job_id);
    struct priority_inputs *inputs = rating_find_inputs(context, record);
    if (inputs)
        inputs->due = true;
    if (points_have_hooks(context))
        record->site_factor = rating_site_factor(context, 1);
    else if (record->site_factor <= NICE_OFFSET)
        record->site_factor = rating_site_factor(context, POINTS_BASE);
}

static bool has_time_for(const job_record_t *record)
{
    /* Thousands of tasks may follow this one, and each costs a little even if it is postponed. */
    if (record->array_task_id != NO_VAL &&
        budget_used(EXPENSE_JUDGING) + budget_used(EXPENSE_PRIORITY) > TASKS_US)
        return false;
    return budget_left(EXPENSE_PRIORITY) > 0;
}

static void score_within_budget(job_record_t *record)
{
    budget_resume();
    const struct identity *owner = NULL;
    if (has_time_for(record)) {
        client_identity_from_record(record);
        owner = names_peek(record->user_id);
        if (!owner)
            owner = names_await(record->user_id);
    }
    struct context context;
    state_lock(TASK_PRIORITY, &context);
    bool scored = false;
    if (owner) {
        budget_start_work(EXPENSE_PRIORITY, &context);
        scored = score(&context, record, owner, false);
        budget_end_work(EXPENSE_PRIORITY, &context);
    }
    if (!scored)
        postpone(&context, record);
    state_unlock();
}

uint32_t sitepolicy_priority(uint32_t last, struct job_record *record)
{
    if (layout_fits_record(record) && record->details && IS_JOB_PENDING(record)) {
        time_limit_note(record);
        score_within_budget(record);
    }
    return multifactor->set(last, record);
}

static bool score_next(const struct context *context, void *scored)
{
    /* Slurm skips its last save if it finds a lock taken. */
    if (!scoring_has_backlog() || slurmctld_config.shutdown_time)
        return false;
    void *job_id = g_queue_pop_head(&scoring.backlog);
    g_hash_table_remove(scoring.enqueued, job_id);
    job_record_t *record = find_job_record(GPOINTER_TO_UINT(job_id));
    if (!record || !layout_fits_record(record) || !record->details || !IS_JOB_PENDING(record))
        return true;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        g_queue_push_tail(&scoring.ownerless, GUINT_TO_POINTER(record->job_id));
    if (!owner || !points_are_due(context, record, owner))
        return true;
    score(context, record, owner, true);
    /* Giving a held job a priority would release it. */
    if (record->priority && !record->direct_set_prio)
        record->priority = multifactor->set(0, record);
    last_job_update = context->now;
    *(bool *)scored = true;
    return true;
}

bool scoring_catch_up(void)
{
    state_lock(TASK_UPKEEP, NULL);
    while (scoring.ownerless.length)
        scoring_enqueue(GPOINTER_TO_UINT(g_queue_pop_head(&scoring.ownerless)));
    bool needed = scoring_has_backlog();
    state_unlock();
    if (!needed || g_get_monotonic_time() < scoring.not_before)
        return false;
    bool scored = false;
    int64_t held = walk_while(TASK_REFRESH, score_next, &scored, TURN_US);
    scoring.not_before = g_get_monotonic_time() + held * REST_PER_BUSY;
    return scored;
}
