/* Keeps queued jobs' points, which Slurm has as their site factor, up to date. */
#include "plugins/controller/priority/refresh.h"

#include "plugins/controller/priority/multifactor.h"
#include "plugins/controller/priority/rating.h"
#include "plugins/controller/priority/scoring.h"
#include "plugins/controller/runtime/walk.h"

/* How soon a refresh is repeated if it had to leave out a job whose owner was not known yet. */
#define RETRY_SECONDS 2

/* Guarded by the state. */
static struct {
    unsigned number, generation, name_changes;
    const struct view *view;
    struct period period;
    gint64 at;
    time_t wall; /* usage is counted by this clock, which can jump */
    int64_t held_us;
    bool incomplete;
    bool passed_over; /* it left jobs that are due to a backlog, which may not have them all */
} refreshed;

struct refresh {
    size_t rated;
    bool changed, incomplete, passed_over;
    bool had_backlog; /* then the jobs that are due may be in it already */
    /* These hold for one time, policy and cluster, which the locks' being let go can change. */
    time_t now;
    unsigned generation;
    double half;
};

/* As rate_job, but what jobs have in common is worked out once. */
static int64_t refresh_points(const struct context *context, const job_record_t *record,
                              const struct profile *profile, struct refresh *refresh)
{
    const struct priority_policy *policy = &context->policy->priority;
    if (refresh->now != context->now || refresh->generation != state.generation) {
        refresh->now = context->now;
        refresh->generation = state.generation;
        refresh->half = half_usage(policy, context->cluster, rating_period(context));
    }
    if (profile->payer->refresh != refreshed.number) {
        profile->payer->refresh = refreshed.number;
        rating_look_up_standing(context, profile->payer);
        names_peek(record->user_id); /* has an old entry looked up again */
    }
    struct candidate candidate = rating_candidate(profile, record, context->now);
    return priority_score(policy, refresh->half, &candidate).points;
}

static void refresh_job(const struct context *context, job_record_t *record, void *user_data)
{
    struct refresh *refresh = user_data;
    /* Giving a held job a priority would release it. */
    if (!IS_JOB_PENDING(record) || !record->details || !record->priority || record->direct_set_prio)
        return;
    __builtin_prefetch(record->prio_factors);
    struct profile *profile = rating_profile(context, record);
    if (!profile) {
        refresh->incomplete = true;
        return;
    }
    profile->seen = refreshed.number;
    refresh->rated++;
    if (profile->due) {
        if (refresh->had_backlog)
            refresh->passed_over = true;
        else
            scoring_enqueue(record->job_id);
        return;
    }
    uint32_t factor =
        rating_site_factor(context, refresh_points(context, record, profile, refresh));
    if (factor == record->site_factor)
        return;
    record->site_factor = factor;
    record->priority = multifactor->set(0, record);
    last_job_update = context->now;
    refresh->changed = true;
}

static bool is_due(const struct context *context, const struct view *view, gint64 now)
{
    /* Until the ledger has been tried, everyone would seem to have used nothing. */
    if (!view && !state.ledger_fault)
        return false;
    if (refreshed.generation != state.generation || refreshed.view != view ||
        refreshed.name_changes != names_changes())
        return true;
    if (refreshed.passed_over && !scoring_has_backlog())
        return true;
    if (context->now < refreshed.period.start || context->now >= refreshed.period.end)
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
    const struct view *view = state.meter->book->overall;
    gint64 now = g_get_monotonic_time();
    bool due = is_due(&context, view, now);
    if (due) {
        refreshed.number++;
        refreshed.generation = state.generation;
        refreshed.name_changes = names_changes();
        refreshed.view = view;
        refreshed.period = rating_period(&context);
        refreshed.at = now;
        refreshed.wall = context.now;
        refresh->had_backlog = scoring_has_backlog();
    }
    state_leave();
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
    int64_t held = walk_jobs(TASK_REFRESH, refresh_job, &refresh);
    state_lock(TASK_UPKEEP, NULL);
    refreshed.held_us = held;
    refreshed.incomplete = refresh.incomplete;
    refreshed.passed_over = refresh.passed_over;
    state_leave();
    profiles_prune(refreshed.number, refresh.rated);
    return scored || refresh.changed;
}

double refresh_seconds(void)
{
    return (double)refreshed.held_us / G_USEC_PER_SEC;
}
