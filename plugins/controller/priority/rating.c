/* Works out a queued job's points by the priority formula. */
#include "plugins/controller/priority/rating.h"

#include "plugins/controller/gate/waiting.h"
#include "plugins/controller/priority/points.h"

struct profile *rating_make_profile(const struct context *context, const job_record_t *record,
                                    const struct job *job, const struct identity *owner)
{
    struct profile *profile = profile_make(context, job, owner);
    profile->extra = points_of(context, record);
    profile->due = points_are_due(context, record, owner);
    return profile;
}

struct profile *rating_profile(const struct context *context, const job_record_t *record)
{
    struct profile *profile = profile_find(record->job_id);
    if (profile)
        return profile;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return NULL;
    g_autoptr(job_t) job = waiting_job(context, record, owner);
    return rating_make_profile(context, record, job, owner);
}

struct period rating_period(const struct context *context)
{
    const struct view *view = state.meter ? state.meter->book->overall : NULL;
    struct period period;
    if (view && view_period(view, context->now, &period))
        return period;
    return period_at(context->policy->zone, context->policy->priority.period, context->now);
}

void rating_look_up_standing(const struct context *context, struct payer *payer)
{
    payer->usage = context->usage_source->usage(context->usage_source->user_data,
                                                payer->owner->name, context->now);
    payer->allocation_left = 1;
    for (guint i = 0; i < payer->allocation_count; i++) {
        double left = allocation_left(
            context, context->policy->allocations->pdata[payer->allocations[i]], payer->account);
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

bool rate_job(const struct context *context, const job_record_t *record, struct rating *rating)
{
    struct profile *profile = rating_profile(context, record);
    if (!profile)
        return false;
    const struct priority_policy *policy = &context->policy->priority;
    rating_look_up_standing(context, profile->payer);
    rating->candidate = rating_candidate(profile, record, context->now);
    rating->period = rating_period(context);
    rating->half = half_usage(policy, context->cluster, rating->period);
    rating->score = priority_score(policy, rating->half, &rating->candidate);
    return true;
}

/* Under an audit, the points are only reported. */
uint32_t rating_site_factor(const struct context *context, int64_t points)
{
    return (uint32_t)(NICE_OFFSET + (context->policy->audit ? 0 : points));
}
