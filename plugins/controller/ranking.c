/* Gives queued jobs their points, as Slurm's site factor, and keeps those up to date. */
#include "plugins/controller/ranking.h"

#include "lib/lua/hooks.h"
#include "plugins/controller/multifactor.h"
#include "plugins/controller/notes.h"
#include "plugins/controller/profiles.h"
#include "plugins/controller/report.h"
#include "plugins/controller/waiting.h"
#include "plugins/controller/walk.h"

/* Guarded by the state. */
static struct {
    unsigned number, generation;
    const struct view *view;
    struct period period;
    gint64 at;
    time_t wall; /* usage is counted by this clock, which can jump */
    int64_t held_us;
} refreshed;

struct refresh {
    size_t rated;
    bool changed;
    /* These hold for one time, policy and cluster, which the locks' being let go can change. */
    time_t now;
    unsigned generation;
    double half;
};

static struct profile *profile_job(const struct setting *setting, const job_record_t *record,
                                   const struct job *job)
{
    struct profile *profile = profile_make(setting, job);
    bool hooked = setting->hooks && hooks_names(setting->hooks, true)->len;
    const char *points = hooked ? note_get(record, NOTE_POINTS) : NULL;
    profile->extra = points ? g_ascii_strtoll(points, NULL, 10) : 0;
    profile->seen = refreshed.number;
    return profile;
}

static struct profile *profile_of(const struct setting *setting, const job_record_t *record)
{
    struct profile *profile = profile_find(record->job_id);
    const struct identity *owner = profile ? NULL : names_peek(record->user_id);
    if (!owner)
        return profile;
    g_autoptr(job_t) job = waiting_job(setting, record, owner);
    return profile_job(setting, record, job);
}

static struct period current_period(const struct setting *setting)
{
    const struct view *view = state.meter ? state.meter->book->overall : NULL;
    struct period period;
    return view && view_period(view, setting->now, &period)
               ? period
               : period_at(setting->policy->zone, setting->policy->priority.period, setting->now);
}

static void look_up_standing(const struct setting *setting, struct payer *payer)
{
    payer->refresh = refreshed.number;
    payer->usage = setting->standing->usage(setting->standing->context, payer->user, setting->now);
    payer->allocation_left = 1;
    for (guint i = 0; i < payer->allocation_count; i++) {
        double left = allocation_left(
            setting, setting->policy->allocations->pdata[payer->allocations[i]], payer->account);
        payer->allocation_left = MIN(payer->allocation_left, left);
    }
}

static struct candidate candidate_of(const struct profile *profile, const job_record_t *record,
                                     time_t now)
{
    time_t eligible = record->details->begin_time;
    return (struct candidate){
        .usage = profile->payer->usage,
        .shares = profile->payer->shares,
        .allocation_left = profile->payer->allocation_left,
        .size = profile->size,
        .eligible = eligible ? MAX(now - eligible, 0) : 0,
        .time = profile->time,
        .extra = profile->extra,
    };
}

bool ranking_rate(const struct setting *setting, const job_record_t *record, struct rating *rating)
{
    struct profile *profile = profile_of(setting, record);
    if (!profile)
        return false;
    const struct priority_policy *policy = &setting->policy->priority;
    look_up_standing(setting, profile->payer);
    rating->candidate = candidate_of(profile, record, setting->now);
    rating->period = current_period(setting);
    rating->half = half_usage(policy, setting->cluster, rating->period);
    rating->score = priority_score(policy, rating->half, &rating->candidate);
    return true;
}

/* Under an audit, the points are only reported. */
static uint32_t site_factor_of(const struct setting *setting, int64_t points)
{
    return (uint32_t)(NICE_OFFSET + (setting->policy->audit ? 0 : points));
}

static void run_hooks(const struct setting *setting, job_record_t *record, const struct job *job)
{
    if (!setting->hooks || !hooks_names(setting->hooks, true)->len)
        return;
    struct verdict *verdict = verdict_create();
    g_autoptr(GString) note = g_string_new(NULL);
    g_string_printf(note, "%" G_GINT64_FORMAT, (gint64)hooks_on_priority(setting, job, verdict));
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        g_autofree char *line =
            finding->kind == FINDING_REMARK && !finding->audit ? finding_line(finding) : NULL;
        if (line)
            g_string_append_printf(note, "\n%s", line);
    }
    note_set(record, NOTE_POINTS, note->str);
    report_findings(job, verdict);
    verdict_destroy(verdict);
}

uint32_t sitepolicy_priority(uint32_t last, struct job_record *record)
{
    if (layout_fits_record(record) && record->details && IS_JOB_PENDING(record)) {
        waiting_note_time_limit(record);
        const struct identity *owner = names_await(record->user_id);
        struct setting setting;
        state_lock(TASK_PRIORITY, &setting);
        if (owner) {
            g_autoptr(job_t) job = waiting_job(&setting, record, owner);
            run_hooks(&setting, record, job);
            profile_job(&setting, record, job);
            if (is_parked(record))
                state_stir(owner->name, NULL);
        }
        struct rating rating;
        bool rated = ranking_rate(&setting, record, &rating);
        record->site_factor = site_factor_of(&setting, rated ? rating.score.points : POINTS_BASE);
        state_leave();
    }
    return multifactor->set(last, record);
}

/* As ranking_rate, but what jobs have in common is worked out once. */
static int64_t refresh_points(const struct setting *setting, const job_record_t *record,
                              struct refresh *refresh)
{
    struct profile *profile = profile_of(setting, record);
    if (!profile)
        return POINTS_BASE;
    profile->seen = refreshed.number;
    refresh->rated++;
    const struct priority_policy *policy = &setting->policy->priority;
    if (refresh->now != setting->now || refresh->generation != state.generation) {
        refresh->now = setting->now;
        refresh->generation = state.generation;
        refresh->half = half_usage(policy, setting->cluster, current_period(setting));
    }
    if (profile->payer->refresh != refreshed.number)
        look_up_standing(setting, profile->payer);
    struct candidate candidate = candidate_of(profile, record, setting->now);
    return priority_score(policy, refresh->half, &candidate).points;
}

static void refresh_job(const struct setting *setting, job_record_t *record, void *context)
{
    struct refresh *refresh = context;
    /* Giving a held job a priority would release it. */
    if (!IS_JOB_PENDING(record) || !record->details || !record->priority || record->direct_set_prio)
        return;
    __builtin_prefetch(record->prio_factors);
    uint32_t factor = site_factor_of(setting, refresh_points(setting, record, refresh));
    if (factor == record->site_factor)
        return;
    record->site_factor = factor;
    record->priority = multifactor->set(0, record);
    last_job_update = setting->now;
    refresh->changed = true;
}

/* Not before the ledger has been tried: until then, everyone would seem to have used nothing. */
static bool start_refresh_if_due(void)
{
    struct setting setting;
    state_lock(TASK_UPKEEP, &setting);
    const struct view *view = state.meter->book->overall;
    gint64 now = g_get_monotonic_time();
    /* A second early, as the sweeps are a second apart. */
    int interval = setting.policy->priority.interval - 1;
    bool due = (view || state.ledger_fault) &&
               (refreshed.generation != state.generation || refreshed.view != view ||
                setting.now < refreshed.period.start || setting.now >= refreshed.period.end ||
                now - refreshed.at >= interval * G_TIME_SPAN_SECOND ||
                setting.now - refreshed.wall >= interval);
    if (due) {
        refreshed.number++;
        refreshed.generation = state.generation;
        refreshed.view = view;
        refreshed.period = current_period(&setting);
        refreshed.at = now;
        refreshed.wall = setting.now;
    }
    state_leave();
    return due;
}

bool ranking_refresh_if_due(void)
{
    if (!multifactor || !start_refresh_if_due())
        return false;
    struct refresh refresh = {0};
    int64_t held = walk_jobs(TASK_REFRESH, refresh_job, &refresh);
    state_lock(TASK_UPKEEP, NULL);
    refreshed.held_us = held;
    state_leave();
    profiles_prune(refreshed.number, refresh.rated);
    return refresh.changed;
}

double ranking_refresh_seconds(void)
{
    return (double)refreshed.held_us / G_USEC_PER_SEC;
}
