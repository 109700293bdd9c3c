/* The priority inputs of Slurm's queued jobs. */
#include "plugins/controller/priority/rating.h"

#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/priority/points.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/runtime/worker.h"

static struct priority_cache cache; /* guarded by the state */

struct priority_inputs *rating_find_inputs(const struct context *context,
                                           const job_record_t *record)
{
    return priority_cache_find(&cache, context, record->job_id);
}

void rating_prefetch(const job_record_t *record)
{
    __builtin_prefetch(record->prio_factors);
    priority_cache_prefetch(&cache, record->job_id);
}

struct priority_inputs *rating_read_inputs(const struct context *context,
                                           const job_record_t *record, const struct job *job,
                                           const struct identity *owner)
{
    NEEDS_STATE();
    struct priority_inputs *inputs = priority_cache_add(&cache, context, job, owner);
    inputs->extra = points_of(context, record);
    inputs->due = points_are_due(context, record, owner);
    return inputs;
}

struct priority_inputs *rating_inputs(const struct context *context, const job_record_t *record)
{
    struct priority_inputs *inputs = rating_find_inputs(context, record);
    if (inputs)
        return inputs;
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return NULL;
    g_autoptr(job_t) job = pending_plain_job(context, record, owner);
    return rating_read_inputs(context, record, job, owner);
}

uint32_t rating_site_factor(const struct context *context, int64_t points)
{
    /* Under an audit, the points are only reported. */
    if (context->policy->audit)
        return NICE_OFFSET;
    return (uint32_t)(NICE_OFFSET + points);
}

void rating_prune(const struct priority_pass *pass)
{
    for (int part = 0; part < PRIORITY_CACHE_PARTS; part++) {
        state_lock(TASK_UPKEEP, NULL);
        bool more = priority_cache_prune(&cache, pass, part);
        state_unlock();
        if (!more)
            return;
        rest(PAUSE_MS);
    }
}
