/* The sweep: a pass over all jobs, about once a second. */
#include "plugins/controller/gate/sweep.h"

#include <inttypes.h>
#include <string.h>

#include "plugins/controller/gate/demote.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/recheck.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/priority/refresh.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/slurm/notes.h"

#define REST_MS 1000
#define SOON_MS 20
#define REST_PER_BUSY 9 /* the sweep has Slurm's job lock for a tenth of the time at most... */
#define FORCED_REST_MS_MAX 2000 /* ...unless it would then come too seldom */

/* A job is looked at when something has changed for its user or account. In case that misses
 * something, each is also looked at in turn: about this many a sweep, and all within so many. */
#define LOOKS_PER_SWEEP 500
#define SWEEPS_PER_ROUND_MAX 30

/* Each of a user's thousand jobs may fit alone. Freeing them all would put them ahead of everyone
 * else in the scheduler's pass, so only the first few are; and more, while the room goes unused. */
#define FREED_AT_FIRST 16
#define FREED_GROWTH 4

#define TURNED_BACK_SECONDS 60

struct fitting {
    uint32_t job_id, uid, priority;
    const char *user;
    bool rationed; /* the components of a heterogeneous job are freed together */
};

struct pass {
    struct stir stir;
    bool gate; /* the gate is loaded */
    bool complete;
    unsigned name_changes; /* those before it began */
    uint32_t round, newest_job, pending;
    GArray *fitting;  /* of struct fitting */
    GPtrArray *moves; /* of struct move */
    GArray *overdue;  /* of uint32_t: parked jobs that may have missed their deadline */
    GHashTable *parked;
};

/* Guarded by the state. */
static GHashTable *rations; /* uid -> how many of the user's jobs the next sweep may free */
static bool deferred, any_parked;
static unsigned name_changes; /* those that every running job has followed */

/* The sweeper's own. */
static uint32_t newest_job, pending_jobs;
static atomic_bool unsaved;

void sweep_note_parked(uint32_t uid)
{
    any_parked = true;
    if (rations)
        g_hash_table_remove(rations, GUINT_TO_POINTER(uid));
}

bool sweep_has_counted(const struct identity *owner)
{
    return owner && owner->change <= name_changes;
}

void sweep_note_deferred(void)
{
    deferred = true;
}

void sweep_note_room(void)
{
    if (any_parked)
        worker_wake(&sweeper);
}

bool sweep_left_unsaved(void)
{
    return unsaved;
}

/* Parking a job that waits for something else would hide that reason, and stop its clock. */
static bool only_waits_its_turn(const job_record_t *record, time_t now)
{
    uint32_t reason = record->state_reason;
    return (reason == WAIT_NO_REASON || reason == WAIT_PRIORITY || reason == WAIT_RESOURCES ||
            reason == WAIT_BURST_BUFFER_RESOURCE) &&
           record->job_state == JOB_PENDING && record->priority && record->details->begin_time &&
           record->details->begin_time <= now;
}

static bool is_stirred(const struct stir *stir, const char *user, const char *account)
{
    return stir->everyone || (stir->users && g_hash_table_contains(stir->users, user)) ||
           (stir->accounts && account && g_hash_table_contains(stir->accounts, account));
}

static void count_parked(const struct policy *policy, const job_record_t *record,
                         GHashTable *parked)
{
    const char *text = record->state_desc ? record->state_desc : "";
    guint caps = policy->caps->len;
    for (guint i = 0; i < caps + policy->allocations->len; i++) {
        const char *name = i < caps
                               ? ((struct cap *)policy->caps->pdata[i])->name
                               : ((struct allocation *)policy->allocations->pdata[i - caps])->name;
        if (!g_str_has_prefix(text, name) || text[strlen(name)] != ':')
            continue;
        int64_t *count = g_hash_table_lookup(parked, name);
        if (!count) {
            count = g_new0(int64_t, 1);
            g_hash_table_insert(parked, g_strdup(name), count);
        }
        *count += record->array_recs ? MAX(record->array_recs->task_cnt, 1) : 1;
        return;
    }
}

static void add_fitting(struct pass *pass, const job_record_t *record, const struct identity *owner)
{
    struct fitting fitting = {record->job_id, record->user_id, record->priority, owner->name,
                              !record->het_job_id};
    g_array_append_val(pass->fitting, fitting);
}

static void look_at(const struct context *context, job_record_t *record,
                    const struct identity *owner, struct pass *pass)
{
    struct waiting waiting;
    struct obstacle obstacle;
    waiting_read(context, record, owner, &waiting);
    struct move *move = move_plan(context, record, waiting.components->job);
    if (move)
        g_ptr_array_add(pass->moves, move);
    if (!is_parked(record) && !only_waits_its_turn(record, context->now)) {
        /* A sound job is cleared now, lest a stricter policy be held against it later. */
        g_free(recheck_run(context, record, waiting.components->job));
    } else if (!park_if_unsound(context, &waiting)) {
        if (waiting_blocked(context, &waiting, &obstacle))
            park(record, &obstacle, context->policy);
        else if (is_parked(record))
            add_fitting(pass, record, owner);
    }
    waiting_clear(&waiting);
}

static void sweep_pending(const struct context *context, job_record_t *record, struct pass *pass)
{
    pass->pending++;
    bool due = record->job_id > newest_job || (record->job_id + state.sweep) % pass->round == 0;
    if (!due && !pass->stir.everyone && !pass->stir.users)
        return;
    waiting_unpin(record);
    if (!gate_is_needed(context->policy) && !is_parked(record) && !note_get(record, NOTE_HOME) &&
        !recheck_is_due(record))
        return;
    const struct identity *owner = names_peek(record->user_id);
    if (!sweep_has_counted(owner))
        return;
    /* What turned it back is not in its request: it waits for a change, or for a while. */
    int64_t turned_back = is_parked(record) ? note_get_number(record, NOTE_TURNED_BACK) : UNSET;
    due &= turned_back == UNSET || imaxabs(context->now - turned_back) > TURNED_BACK_SECONDS;
    if (due || is_stirred(&pass->stir, owner->name, record->account)) {
        time_limit_note(record);
        look_at(context, record, owner, pass);
    }
}

/* Slurm's schedulers end such a job when they reach it, but they pass a parked one by. */
static bool misses_deadline(const job_record_t *record, time_t now)
{
    uint32_t minutes = record->time_min ? record->time_min : record->time_limit;
    return record->deadline && record->deadline != NO_VAL && minutes < NO_VAL &&
           record->deadline < now + (time_t)minutes * 60;
}

static void visit(const struct context *context, job_record_t *record, void *user_data)
{
    struct pass *pass = user_data;
    pass->newest_job = MAX(pass->newest_job, record->job_id);
    if (!IS_JOB_PENDING(record)) {
        pass->complete &= runs_observe(context, record, false);
        if (record->details && IS_JOB_RUNNING(record))
            waiting_unpin(record);
        return;
    }
    if (!pass->gate || !record->details)
        return;
    if (!record->priority)
        waiting_lift_hold(record);
    /* The plugins may not be there at the next start, so no job is left waiting for them. */
    if (state.closing && is_parked(record)) {
        unpark(record);
        unsaved = true;
    } else if (state.closing) {
        waiting_unpin(record);
    } else if (state.recovered) {
        sweep_pending(context, record, pass);
    }
    if (!is_parked(record))
        return;
    count_parked(context->policy, record, pass->parked);
    if (misses_deadline(record, context->now))
        g_array_append_val(pass->overdue, record->job_id);
}

static int by_user_and_rank(const void *left, const void *right)
{
    const struct fitting *a = left;
    const struct fitting *b = right;
    if (a->uid != b->uid)
        return a->uid < b->uid ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    return a->job_id < b->job_id ? -1 : 1;
}

/* Keeps each user's ration of the jobs that fit. Needs the state. */
static void ration(GArray *fitting)
{
    GHashTable *next = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    guint taken = 0;
    for (guint i = 0; i < fitting->len; i++) {
        struct fitting job = g_array_index(fitting, struct fitting, i);
        void *user = GUINT_TO_POINTER(job.uid);
        if (kept && g_array_index(fitting, struct fitting, kept - 1).uid != job.uid)
            taken = 0;
        guint allowed = rations ? GPOINTER_TO_UINT(g_hash_table_lookup(rations, user)) : 0;
        allowed = MAX(allowed, FREED_AT_FIRST);
        if (!job.rationed || taken++ < allowed) {
            g_array_index(fitting, struct fitting, kept++) = job;
        } else if (!g_hash_table_contains(next, user)) {
            g_hash_table_insert(next, user, GUINT_TO_POINTER(allowed * FREED_GROWTH));
            state_stir(job.user, NULL);
        }
    }
    g_array_set_size(fitting, kept);
    g_clear_pointer(&rations, g_hash_table_unref);
    rations = next;
}

static void run_errand(guint index, void *user_data)
{
    struct pass *pass = user_data;
    if (index >= pass->fitting->len) {
        move_make(pass->moves->pdata[index - pass->fitting->len]);
        return;
    }
    const struct fitting *job = &g_array_index(pass->fitting, struct fitting, index);
    job_record_t *record = find_job_record(job->job_id);
    if (record && is_parked(record))
        unpark(record);
}

static void end_overdue(guint index, void *user_data)
{
    const struct pass *pass = user_data;
    job_record_t *record = find_job_record(g_array_index(pass->overdue, uint32_t, index));
    if (record && is_parked(record))
        deadline_ok(record, "sitepolicy");
}

static void start_pass(struct pass *pass, bool last)
{
    *pass = (struct pass){
        .complete = true,
        .name_changes = names_changes(),
        .round = CLAMP(pending_jobs / LOOKS_PER_SWEEP, 1, SWEEPS_PER_ROUND_MAX),
        .fitting = g_array_new(FALSE, FALSE, sizeof(struct fitting)),
        .moves = g_ptr_array_new_with_free_func((GDestroyNotify)move_destroy),
        .overdue = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .parked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
    };
    state_lock(TASK_UPKEEP, NULL);
    state.sweep++;
    state.closing = last;
    pass->gate = reload_plugins().gate;
    if (state.recovered) {
        pass->stir = state.stir;
        state.stir = (struct stir){0};
    }
    state_leave();
}

/* Returns whether the scheduler has something new to try. */
static bool finish_pass(struct pass *pass)
{
    g_array_sort(pass->fitting, by_user_and_rank);
    state_lock(TASK_UPKEEP, NULL);
    if (!layout_refused() && meter_drop_unseen(state.meter, state.sweep))
        state.stir.everyone = true;
    if (!state.recovered && pass->complete && !layout_refused()) {
        state.recovered = true;
        worker_wake(&ledger_writer);
        worker_wake(&sweeper);
    }
    state.stir.everyone |= name_changes != pass->name_changes;
    name_changes = pass->name_changes;
    ration(pass->fitting);
    any_parked = g_hash_table_size(pass->parked) > 0;
    g_clear_pointer(&state.parked, g_hash_table_unref);
    state.parked = pass->parked;
    bool news = pass->fitting->len || pass->moves->len || (deferred && state.recovered);
    deferred &= !state.recovered;
    state_leave();

    newest_job = pass->newest_job;
    pending_jobs = pass->pending;
    g_clear_pointer(&pass->stir.users, g_hash_table_unref);
    g_clear_pointer(&pass->stir.accounts, g_hash_table_unref);
    return news;
}

static int sweep(bool last)
{
    /* Slurm skips its last save of the jobs if it finds a lock taken. */
    if (!last && slurmctld_config.shutdown_time)
        return SOON_MS;
    struct pass pass;
    unsaved = false;
    start_pass(&pass, last);
    int64_t busy = walk_jobs(TASK_SWEEP, visit, &pass);
    bool news = finish_pass(&pass);
    busy += walk_steps(pass.fitting->len + pass.moves->len, run_errand, &pass);
    busy += walk_steps(pass.overdue->len, end_overdue, &pass);
    news |= pass.overdue->len > 0;
    g_array_unref(pass.overdue);
    g_array_unref(pass.fitting);
    g_ptr_array_unref(pass.moves);
    if (last)
        return 0;
    if (refresh_priorities_if_due() || news)
        queue_job_scheduler();

    int forced = (int)CLAMP(busy * REST_PER_BUSY / 1000, SOON_MS, FORCED_REST_MS_MAX);
    for (int rested = 0; rested < forced && !sweeper.stopping; rested += SOON_MS)
        rest(SOON_MS);
    return pass.complete ? MAX(REST_MS - forced, 0) : 0;
}

struct worker sweeper = {.name = "sp-sweep", .turn = sweep};
