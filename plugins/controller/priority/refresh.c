/* Keeps queued jobs' points, which Slurm has as their site factor, up to date. */
#include "plugins/controller/priority/refresh.h"

#include "lib/accounting/meter.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/priority/multifactor.h"
#include "plugins/controller/priority/rating.h"
#include "plugins/controller/priority/scoring.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"

/* How soon a refresh is repeated if it had to leave out a job whose owner was not known yet. */
#define RETRY_SECONDS 2

/* Guarded by the state. */
static struct {
    unsigned number, generation, name_changes;
    const struct usage_table *table;
    struct period period;
    gint64 at;
    time_t wall; /* usage is counted by this clock, which can jump */
    int64_t held_us;
    bool incomplete;
    bool passed_over; /* it left jobs that are due to a backlog, which may not have them all */
} refreshed;

struct refresh {
    struct priority_pass pass;
    bool changed, incomplete, passed_over;
    bool had_backlog; /* then the jobs that are due may be in it already */
};

static void refresh_job(const struct context *context, job_record_t *record, void *user_data)
{
    struct refresh *refresh = user_data;
    /* Giving a held job a priority would release it. */
    if (!IS_JOB_PENDING(record) || !record->details || !record->priority || record->direct_set_prio)
        return;

    struct priority_inputs *inputs = rating_inputs(context, record);
    if (!inputs) {
        refresh->incomplete = true;
        return;
    }
    priority_pass_see(&refresh->pass, inputs);
    if (inputs->due) {
        if (refresh->had_backlog)
            refresh->passed_over = true;
        else
            scoring_enqueue(record->job_id);
        return;
    }
    if (inputs->owner->pass != refresh->pass.number)
        names_peek(record->user_id); /* has an old entry looked up again */
    int64_t points =
        priority_pass_points(context, &refresh->pass, inputs, record->details->begin_time);
    uint32_t factor = rating_site_factor(context, points);
    if (factor == record->site_factor)
        return;
    record->site_factor = factor;
    record->priority = multifactor->set(0, record);
    lineup_rerank(context, record);
    last_job_update = context->now;
    refresh->changed = true;
}

static bool is_due(const struct context *context, const struct usage_table *table, gint64 now)
{
    /* Until the ledger has been tried, everyone would seem to have used nothing. */
    if (!table && !ledger_writer_status()->fault)
        return false;
    if (refreshed.generation != context->generation || refreshed.table != table ||
        refreshed.name_changes != names_changes())
        return true;
    if (refreshed.passed_over && !scoring_has_backlog())
        return true;
    if (!period_holds(refreshed.period, context->now))
        return true;
    int interval = context->policy->priority.interval;
    if (refreshed.incomplete)
        interval = MIN(interval, RETRY_SECONDS);
    interval--; /* a second early, as the sweeps are a second apart */
    return now - refreshed.at >= interval * G_TIME_SPAN_SECOND ||
           context->now - refreshed.wall >= interval;
}

static bool start_refresh_if_due(struct refresh *refresh)
{
    struct context context;
    state_lock(TASK_UPKEEP, &context);
    const struct usage_table *table = context.meter->totals->overall;
    gint64 now = g_get_monotonic_time();
    bool due = is_due(&context, table, now);
    if (due) {
        refresh->pass.number = ++refreshed.number;
        refreshed.generation = context.generation;
        refreshed.name_changes = names_changes();
        refreshed.table = table;
        refreshed.period = priority_period(&context);
        refreshed.at = now;
        refreshed.wall = context.now;
        refresh->had_backlog = scoring_has_backlog();
    }
    state_unlock();
    return due;
}

bool refresh_priorities_if_due(void)
{
    if (!multifactor || slurmctld_config.shutdown_time)
        return false;
    bool scored = scoring_catch_up();
    struct refresh refresh = {0};
    if (!start_refresh_if_due(&refresh))
        return scored;
    int64_t held = walk_jobs(TASK_REFRESH, rating_prefetch, refresh_job, &refresh);
    state_lock(TASK_UPKEEP, NULL);
    refreshed.held_us = held;
    refreshed.incomplete = refresh.incomplete;
    refreshed.passed_over = refresh.passed_over;
    state_unlock();
    rating_prune(&refresh.pass);
    return scored || refresh.changed;
}

double refresh_seconds(void)
{
    NEEDS_STATE();
    return (double)refreshed.held_us / G_USEC_PER_SEC;
}
