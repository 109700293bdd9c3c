/* Which running jobs are in a waiting job's way, and until when at the latest. */
#include "lib/gate/in_the_way.h"

#include "lib/gate/kept_hours.h"

time_t run_latest_end(const struct run *run)
{
    if (run->progress.suspended || run->progress.limit == UNLIMITED)
        return UNLIMITED;
    return run->ahead.end;
}

static int by_end(const void *left, const void *right)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    if (run_latest_end(a) != run_latest_end(b))
        return COMPARE(run_latest_end(a), run_latest_end(b));
    return COMPARE(a->job_id, b->job_id);
}

double obstacle_share_of(const struct context *context, const struct obstacle *obstacle,
                         const struct run *run)
{
    const struct run_spec *spec = run->spec;
    if (obstacle->kind == OBSTACLE_CAP) {
        if (g_strcmp0(cap_holder(obstacle->cap, &spec->facts), obstacle->holder) != 0)
            return 0;
        return cap_load(context->policy, obstacle->cap, NULL, &spec->size).of[obstacle->resource];
    }
    const struct shortfall *lack = &obstacle->shortfall;
    if (!figure_holder_pays(obstacle->allocation, &lack->holder, lack->unit, &spec->facts))
        return 0;
    struct period period = lack->balance.period;
    time_t seconds = MIN(run->ahead.end, period.end) - MAX(run->ahead.start, period.start);
    return spec->price.per_hour.of[lack->unit] * (double)MAX(seconds, 0) / 3600;
}

static bool can_pass(const struct obstacle *obstacle)
{
    if (obstacle->kind == OBSTACLE_CAP)
        return !obstacle->never;
    return obstacle->shortfall.cover == COVER_SHORT;
}

GPtrArray *obstacle_runs(const struct context *context, const struct obstacle *obstacle)
{
    GPtrArray *runs = g_ptr_array_new();
    if (!can_pass(obstacle))
        return runs;
    GHashTableIter each;
    g_hash_table_iter_init(&each, context->meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        if (obstacle_share_of(context, obstacle, run) > 0)
            g_ptr_array_add(runs, run);
    g_ptr_array_sort(runs, by_end);
    return runs;
}

/* Puts the holder's runs back, the last to end first, until the job no longer fits. */
static time_t room_under_cap(const struct context *context, const struct queued_job *queued,
                             const struct obstacle *obstacle)
{
    guint cap = 0;
    g_ptr_array_find(context->policy->caps, obstacle->cap, &cap);
    struct obstacle any = *obstacle;
    any.resource = CAP_JOBS;
    g_autoptr(GPtrArray) runs = obstacle_runs(context, &any);
    struct holdings *holdings = holdings_create(context->policy);
    time_t room = context->now;
    for (guint i = runs->len; i-- > 0;) {
        const struct run *run = runs->pdata[i];
        struct claim claim = run_spec_claim(run->spec);
        holdings_count(holdings, &claim, 1);
        if (gate_cap_blocks(context->policy, holdings, cap, queued->claims, queued->count, &any)) {
            room = run_latest_end(run);
            break;
        }
    }
    holdings_destroy(holdings);
    return room;
}

/* The start of the first period in which the job could be paid for, as things stand. */
static time_t room_in_allocation(const struct context *context, const struct queued_job *queued,
                                 const struct obstacle *obstacle)
{
    struct outlay *outlay =
        outlay_create(context->policy, obstacle->allocation, queued->claims, queued->count);
    if (!outlay)
        return context->now;
    time_t room = outlay_payable_from(context, outlay);
    outlay_destroy(outlay);
    return room;
}

time_t obstacle_passes_by(const struct context *context, const struct queued_job *queued,
                          const struct obstacle *obstacle)
{
    if (!can_pass(obstacle) && obstacle->shortfall.cover != COVER_NO_AWARD)
        return UNLIMITED;
    if (obstacle->kind == OBSTACLE_CAP)
        return room_under_cap(context, queued, obstacle);
    return room_in_allocation(context, queued, obstacle);
}
