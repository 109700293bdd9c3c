/* The sweep's passes over all jobs, and the rests between them. What a pass decides on a pending
 * job is in sweep_pending.c. */
#include "plugins/controller/gate/sweep.h"

#include "lib/gate/release.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/move.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/gate/sweep_pending.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/priority/refresh.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"

#define REST_MS 1000
#define SOON_MS 20
#define REST_PER_BUSY 9 /* the sweep has Slurm's job lock for a tenth of the time at most... */
#define FORCED_REST_MS_MAX 2000 /* ...unless it would then come too seldom */

/* A job is decided on when something has changed for its user or account. In case that misses
 * something, each also has its turn: a sweep takes about DECISIONS_PER_SWEEP of them, or more if
 * some would otherwise wait for over SWEEPS_PER_ROUND_MAX sweeps. */
#define DECISIONS_PER_SWEEP 500
#define SWEEPS_PER_ROUND_MAX 30

static struct {
    /* Guarded by the state. */
    unsigned number; /* of the present pass */
    bool closing;    /* slurmctld is stopping: nothing more is parked */
    bool deferred;   /* the gate has turned a job away without parking it */
    bool any_parked;
    unsigned name_changes; /* how many of names_changes every running job has followed */
    struct release release;
    struct parked *parked; /* at the last pass */

    /* Only the sweeper's thread writes these. */
    uint32_t newest_job, pending_jobs; /* at the last pass */
    atomic_bool unsaved;               /* see sweep_left_unsaved */
} sweep;

void sweep_prepare(void)
{
    NEEDS_STATE();
    sweep.closing = false;
}

unsigned sweep_number(void)
{
    NEEDS_STATE();
    return sweep.number;
}

bool sweep_is_closing(void)
{
    NEEDS_STATE();
    return sweep.closing;
}

const struct parked *sweep_parked(void)
{
    NEEDS_STATE();
    return sweep.parked;
}

void sweep_note_parked(uint32_t uid)
{
    NEEDS_STATE();
    sweep.any_parked = true;
    release_note_parked(&sweep.release, uid);
}

bool sweep_has_counted(const struct identity *owner)
{
    return owner && owner->change <= sweep.name_changes;
}

void sweep_note_deferred(void)
{
    NEEDS_STATE();
    sweep.deferred = true;
}

void sweep_note_room(void)
{
    NEEDS_STATE();
    if (sweep.any_parked)
        worker_wake(&sweeper);
}

bool sweep_left_unsaved(void)
{
    return sweep.unsaved;
}

static void visit(const struct context *context, job_record_t *record, void *user_data)
{
    struct sweep_pass *pass = user_data;
    pass->newest_job = MAX(pass->newest_job, record->job_id);
    bool counted = lineup_see(context, record);
    if (!IS_JOB_PENDING(record)) {
        if (!runs_observe(context, record, false))
            pass->complete = false;
        if (record->details && IS_JOB_RUNNING(record))
            unpin_node_count(record);
        return;
    }
    if (!pass->gate || !record->details)
        return;
    if (!record->priority)
        lift_turn_back_hold(record);
    /* The plugins may not be there at the next start, so no job is left waiting for them. */
    if (sweep.closing && is_parked(record)) {
        unpark(record);
        sweep.unsaved = true;
    } else if (sweep.closing) {
        unpin_node_count(record);
    } else if (metering_has_recovered()) {
        sweep_pending_decide(context, record, !counted, pass);
    }
    if (is_parked(record))
        sweep_pending_record_parked(context, record, pass);
}

/* The indices run through the jobs that fit, and then through the moves. */
static void free_or_move(guint index, void *user_data)
{
    struct sweep_pass *pass = user_data;
    if (index >= pass->fitting->len) {
        move_make(pass->moves->pdata[index - pass->fitting->len]);
        return;
    }
    const struct fitting_job *job = &g_array_index(pass->fitting, struct fitting_job, index);
    job_record_t *record = find_job_record(job->job_id);
    if (record && is_parked(record))
        unpark(record);
}

static void end_overdue(guint index, void *user_data)
{
    const struct sweep_pass *pass = user_data;
    job_record_t *record = find_job_record(g_array_index(pass->overdue, uint32_t, index));
    if (record && is_parked(record))
        deadline_ok(record, "sitepolicy");
}

static void start_pass(struct sweep_pass *pass, bool last)
{
    *pass = (struct sweep_pass){
        .complete = true,
        .newest_job_before = sweep.newest_job,
        .name_changes = names_changes(),
        .round = CLAMP(sweep.pending_jobs / DECISIONS_PER_SWEEP, 1, SWEEPS_PER_ROUND_MAX),
        .fitting = g_array_new(FALSE, FALSE, sizeof(struct fitting_job)),
        .moves = g_ptr_array_new_with_free_func((GDestroyNotify)move_destroy),
        .overdue = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .parked = parked_create(),
    };
    state_lock(TASK_UPKEEP, NULL);
    sweep.number++;
    pass->number = sweep.number;
    sweep.closing = last;
    pass->gate = reload_in_force()->plugins.gate;
    if (metering_has_recovered()) {
        pass->dirty = invalidate_take_dirty();
        lineup_begin_pass(&pass->dirty);
    }
    state_unlock();
}

/* Returns whether the scheduler has something new to try. */
static bool finish_pass(struct sweep_pass *pass)
{
    release_sort(pass->fitting);
    state_lock(TASK_UPKEEP, NULL);
    lineup_end_pass();
    if (!layout_refused() && meter_drop_unseen(metering_meter(), sweep.number))
        invalidate((struct state_change){.kind = CHANGE_EVERYONE});
    if (!metering_has_recovered() && pass->complete && !layout_refused()) {
        metering_note_recovered();
        worker_wake(&ledger_writer);
        worker_wake(&sweeper);
    }
    if (sweep.name_changes != pass->name_changes)
        invalidate((struct state_change){.kind = CHANGE_EVERYONE});
    sweep.name_changes = pass->name_changes;
    g_autoptr(GPtrArray) held_back = release_choose(&sweep.release, pass->fitting);
    for (guint i = 0; i < held_back->len; i++)
        invalidate((struct state_change){.kind = CHANGE_OWNER, .user = held_back->pdata[i]});
    sweep.any_parked = !parked_is_empty(pass->parked);
    parked_destroy(sweep.parked);
    sweep.parked = pass->parked;
    bool needs_scheduling =
        pass->fitting->len || pass->moves->len || (sweep.deferred && metering_has_recovered());
    if (metering_has_recovered())
        sweep.deferred = false;
    state_unlock();

    sweep.newest_job = pass->newest_job;
    sweep.pending_jobs = pass->pending;
    dirty_clear(&pass->dirty);
    return needs_scheduling;
}

static int take_turn(bool last)
{
    /* Slurm skips its last save of the jobs if it finds a lock taken. */
    if (!last && slurmctld_config.shutdown_time)
        return SOON_MS;
    struct sweep_pass pass;
    sweep.unsaved = false;
    start_pass(&pass, last);
    int64_t busy = walk_jobs(TASK_SWEEP, NULL, visit, &pass);
    bool needs_scheduling = finish_pass(&pass);
    busy += walk_steps(pass.fitting->len + pass.moves->len, free_or_move, &pass);
    busy += walk_steps(pass.overdue->len, end_overdue, &pass);
    if (pass.overdue->len > 0)
        needs_scheduling = true;
    g_array_unref(pass.overdue);
    g_array_unref(pass.fitting);
    g_ptr_array_unref(pass.moves);
    if (last)
        return 0;
    if (refresh_priorities_if_due() || needs_scheduling)
        queue_job_scheduler();

    int forced = (int)CLAMP(busy * REST_PER_BUSY / 1000, SOON_MS, FORCED_REST_MS_MAX);
    for (int rested = 0; rested < forced && !sweeper.stopping; rested += SOON_MS)
        rest(SOON_MS);
    if (!pass.complete)
        return 0;
    return MAX(REST_MS - forced, 0);
}

struct worker sweeper = {.name = "sp-sweep", .turn = take_turn};
