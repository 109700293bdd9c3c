/* Gives queued jobs their points, as Slurm's site factor, and keeps those up to date. */
#include "plugins/controller/ranking.h"

#include "lib/lua/hooks.h"
#include "plugins/controller/multifactor.h"
#include "plugins/controller/notes.h"
#include "plugins/controller/report.h"
#include "plugins/controller/waiting.h"
#include "plugins/controller/walk.h"

/* What the formula needs of a job that changes only with the job or the policy. Reading a job takes
 * longer than all the rest of its refresh. */
struct profile {
    uint32_t job_id;
    unsigned generation, seen;
    const char *user, *account; /* interned */
    double size, shares;
    int64_t time, extra;
    guint allocation_count;
    guint16 allocations[]; /* those that it draws on, by their place in the policy */
};

/* Guarded by the state. */
static GHashTable *profiles; /* job id -> struct profile */
static struct {
    unsigned number, generation;
    const struct view *view;
    struct period period;
    gint64 at;
    int64_t held_us;
} refreshed;

static struct profile *profile_job(const struct setting *setting, const job_record_t *record,
                                   const struct job *job)
{
    const struct policy *policy = setting->policy;
    struct profile *profile =
        g_malloc(sizeof *profile + policy->allocations->len * sizeof(guint16));
    bool hooked = setting->hooks && hooks_names(setting->hooks, true)->len;
    const char *points = hooked ? note_get(record, NOTE_POINTS) : NULL;
    *profile = (struct profile){
        .job_id = record->job_id,
        .generation = state.generation,
        .seen = refreshed.number,
        .user = job->user,
        .account = g_intern_string(job->account),
        .shares = user_shares(&policy->priority, job->user),
        .time = UNLIMITED,
        .extra = points ? g_ascii_strtoll(points, NULL, 10) : 0,
    };
    g_autoptr(GPtrArray) partitions = job_partitions(job, setting->cluster);
    if (partitions->len) {
        struct reading reading;
        job_read(job, setting->cluster, partitions->pdata[0], policy, &reading);
        profile->size = size_factor(&policy->priority, setting->cluster, &reading.least);
        profile->time = reading.facts.time;
        for (guint i = 0; i < policy->allocations->len; i++) {
            const struct allocation *allocation = policy->allocations->pdata[i];
            if (selector_matches(&allocation->selector, &reading.facts))
                profile->allocations[profile->allocation_count++] = (guint16)i;
        }
    }
    if (!profiles)
        profiles = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, g_free);
    g_hash_table_replace(profiles, &profile->job_id, profile);
    return profile;
}

static struct profile *profile_of(const struct setting *setting, const job_record_t *record)
{
    struct profile *profile = profiles ? g_hash_table_lookup(profiles, &record->job_id) : NULL;
    if (profile && profile->generation == state.generation)
        return profile;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return NULL;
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

bool ranking_rate(const struct setting *setting, const job_record_t *record, struct rating *rating)
{
    struct profile *profile = profile_of(setting, record);
    if (!profile)
        return false;
    profile->seen = refreshed.number;
    const struct policy *policy = setting->policy;
    time_t eligible = record->details->begin_time;
    struct candidate *candidate = &rating->candidate;
    *candidate = (struct candidate){
        .usage = setting->standing->usage(setting->standing->context, profile->user, setting->now),
        .shares = profile->shares,
        .allocation_left = 1,
        .size = profile->size,
        .eligible = eligible ? MAX(setting->now - eligible, 0) : 0,
        .time = profile->time,
        .extra = profile->extra,
    };
    for (guint i = 0; i < profile->allocation_count; i++) {
        double left = allocation_left(setting, policy->allocations->pdata[profile->allocations[i]],
                                      profile->account);
        candidate->allocation_left = MIN(candidate->allocation_left, left);
    }
    rating->period = current_period(setting);
    rating->half = half_usage(&policy->priority, setting->cluster, rating->period);
    rating->score = priority_score(&policy->priority, rating->half, candidate);
    return true;
}

/* Returns whether it changed. Under an audit, the points are only reported. */
static bool set_site_factor(const struct setting *setting, job_record_t *record)
{
    struct rating rating;
    int64_t points = ranking_rate(setting, record, &rating) ? rating.score.points : POINTS_BASE;
    uint32_t factor = (uint32_t)(NICE_OFFSET + (setting->policy->audit ? 0 : points));
    bool changed = factor != record->site_factor;
    record->site_factor = factor;
    return changed;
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
        set_site_factor(&setting, record);
        state_leave();
    }
    return multifactor->set(last, record);
}

static void refresh_job(const struct setting *setting, job_record_t *record, void *changed)
{
    /* Giving a held job a priority would release it. */
    if (!IS_JOB_PENDING(record) || !record->details || !record->priority ||
        record->direct_set_prio || !set_site_factor(setting, record))
        return;
    record->priority = multifactor->set(0, record);
    last_job_update = setting->now;
    *(bool *)changed = true;
}

static gboolean has_left_the_queue(void *job_id, void *profile, void *unused)
{
    (void)job_id;
    (void)unused;
    return ((struct profile *)profile)->seen != refreshed.number;
}

/* Not before the ledger has been tried: until then, everyone would seem to have used nothing. */
static bool start_refresh_if_due(void)
{
    struct setting setting;
    state_lock(TASK_UPKEEP, &setting);
    const struct view *view = state.meter->book->overall;
    gint64 now = g_get_monotonic_time();
    bool due = (view || state.ledger_fault) &&
               (refreshed.generation != state.generation || refreshed.view != view ||
                setting.now < refreshed.period.start || setting.now >= refreshed.period.end ||
                /* A second early, as the sweeps are a second apart. */
                now - refreshed.at >= (setting.policy->priority.interval - 1) * G_TIME_SPAN_SECOND);
    if (due) {
        refreshed.number++;
        refreshed.generation = state.generation;
        refreshed.view = view;
        refreshed.period = current_period(&setting);
        refreshed.at = now;
    }
    state_leave();
    return due;
}

bool ranking_refresh_if_due(void)
{
    if (!multifactor || !start_refresh_if_due())
        return false;
    bool changed = false;
    int64_t held = walk_jobs(TASK_REFRESH, refresh_job, &changed);
    state_lock(TASK_UPKEEP, NULL);
    refreshed.held_us = held;
    if (profiles)
        g_hash_table_foreach_remove(profiles, has_left_the_queue, NULL);
    state_leave();
    return changed;
}

double ranking_refresh_seconds(void)
{
    return (double)refreshed.held_us / G_USEC_PER_SEC;
}
