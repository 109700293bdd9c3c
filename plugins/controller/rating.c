/* Works out a queued job's points by the priority formula. */
#include "plugins/controller/rating.h"

#include "plugins/controller/points.h"
#include "plugins/controller/waiting.h"

struct profile *rating_make_profile(const struct setting *setting, const job_record_t *record,
                                    const struct job *job, const struct identity *owner)
{
    struct profile *profile = profile_make(setting, job, owner);
    profile->extra = points_of(setting, record);
    profile->due = points_are_due(setting, record, owner);
    return profile;
}

struct profile *rating_profile(const struct setting *setting, const job_record_t *record)
{
    struct profile *profile = profile_find(record->job_id);
    if (profile)
        return profile;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return NULL;
    g_autoptr(job_t) job = waiting_job(setting, record, owner);
    return rating_make_profile(setting, record, job, owner);
}

struct period rating_period(const struct setting *setting)
{
    const struct view *view = state.meter ? state.meter->book->overall : NULL;
    struct period period;
    if (view && view_period(view, setting->now, &period))
        return period;
    return period_at(setting->policy->zone, setting->policy->priority.period, setting->now);
}

void rating_look_up_standing(const struct setting *setting, struct payer *payer)
{
    payer->usage =
        setting->standing->usage(setting->standing->context, payer->owner->name, setting->now);
    payer->allocation_left = 1;
    for (guint i = 0; i < payer->allocation_count; i++) {
        double left = allocation_left(
            setting, setting->policy->allocations->pdata[payer->allocations[i]], payer->account);
        payer->allocation_left = MIN(payer->allocation_left, left);
    }
}

struct candidate rating_candidate(const struct profile *profile, const job_record_t *record,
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

bool rate_job(const struct setting *setting, const job_record_t *record, struct rating *rating)
{
    struct profile *profile = rating_profile(setting, record);
    if (!profile)
        return false;
    const struct priority_policy *policy = &setting->policy->priority;
    rating_look_up_standing(setting, profile->payer);
    rating->candidate = rating_candidate(profile, record, setting->now);
    rating->period = rating_period(setting);
    rating->half = half_usage(policy, setting->cluster, rating->period);
    rating->score = priority_score(policy, rating->half, &rating->candidate);
    return true;
}

/* Under an audit, the points are only reported. */
uint32_t rating_site_factor(const struct setting *setting, int64_t points)
{
    return (uint32_t)(NICE_OFFSET + (setting->policy->audit ? 0 : points));
}
