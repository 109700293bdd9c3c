/* What a job that lacks room can expect, and what would let it start sooner. */
#include "lib/gate/outlook.h"

#include "lib/gate/in_the_way.h"
#include "lib/gate/order.h"

#define TYPING_SECONDS 60
#define LONGEST_TRIED_MINUTES (INT64_C(366) * 24 * 60)

static void add_hindrance(const struct context *context, const struct queued_job *queued,
                          const struct obstacle *obstacle, GArray *hindrances)
{
    struct hindrance hindrance = {*obstacle, obstacle->kept_until};
    if (!obstacle->kept)
        hindrance.passes_by = obstacle_passes_by(context, queued, obstacle);
    g_array_append_val(hindrances, hindrance);
}

static int longest_first(const void *left, const void *right)
{
    const struct hindrance *a = left;
    const struct hindrance *b = right;
    if (a->obstacle.never != b->obstacle.never)
        return COMPARE(b->obstacle.never, a->obstacle.never);
    if (obstacle_is_lack_of_slice(&a->obstacle) != obstacle_is_lack_of_slice(&b->obstacle))
        return obstacle_is_lack_of_slice(&a->obstacle) ? 1 : -1;
    return COMPARE(b->passes_by, a->passes_by);
}

GArray *outlook_hindrances(const struct context *context, const struct queued_job *queued)
{
    const struct policy *policy = context->policy;
    GArray *hindrances = g_array_new(FALSE, FALSE, sizeof(struct hindrance));
    struct obstacle obstacle;
    for (guint i = 0; i < policy->caps->len; i++)
        if (!((struct cap *)policy->caps->pdata[i])->audit &&
            gate_cap_blocks(policy, context->meter->holdings, i, queued->claims, queued->count,
                            &obstacle))
            add_hindrance(context, queued, &obstacle, hindrances);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!allocation->audit &&
            gate_allocation_blocks(context, allocation, queued->claims, queued->count, &obstacle))
            add_hindrance(context, queued, &obstacle, hindrances);
    }
    if (!hindrances->len && order_blocks(context, queued, &obstacle))
        add_hindrance(context, queued, &obstacle, hindrances);
    g_array_sort(hindrances, longest_first);
    return hindrances;
}

static bool fits_now(const struct context *context, struct queued_job *queued, int64_t minutes)
{
    const struct partition *partition = queued->components->estimate.partition;
    struct obstacle obstacle;
    queued->components->job->time = minutes;
    return !queued_job_waits_in(context, queued, partition, &obstacle);
}

/* An allocation is asked as of now, because what running jobs have committed is counted from now.
 * The order is asked only as of later: it sorts the running jobs again whenever the time changes.
 */
static bool fits_with(const struct context *context, struct queued_job *queued, int64_t minutes)
{
    struct context unordered = *context;
    unordered.order = NULL;
    struct context later = *context;
    later.now += TYPING_SECONDS;
    struct obstacle obstacle;
    return fits_now(&unordered, queued, minutes) && !order_blocks(&later, queued, &obstacle);
}

int64_t outlook_time_that_fits(const struct context *context, struct queued_job *queued)
{
    /* The components of a heterogeneous job each have a limit of their own. */
    if (queued->count > 1)
        return 0;
    struct job *job = queued->components->job;
    int64_t own = job->time;
    int64_t fitting = 0;
    int64_t too_long = MIN(queued->claims->facts->time, LONGEST_TRIED_MINUTES);
    int64_t shortest = MAX(job->time_min, 1);
    if (shortest < too_long && fits_with(context, queued, shortest))
        fitting = shortest;
    while (fitting && too_long - fitting > 1) {
        int64_t middle = fitting + (too_long - fitting) / 2;
        if (fits_with(context, queued, middle))
            fitting = middle;
        else
            too_long = middle;
    }
    if (fitting && !fits_now(context, queued, fitting))
        fitting = 0;
    fits_now(context, queued, own);
    return fitting;
}

double outlook_unless_exclusive(const struct context *context, const struct queued_job *queued,
                                const struct obstacle *obstacle)
{
    const struct estimate *estimate = &queued->components->estimate;
    if (!obstacle->cap || obstacle->kept || queued->count > 1 || !estimate->facts.exclusive)
        return -1;
    struct job shared = *estimate->job;
    shared.exclusive = false;
    struct partition partition = *estimate->partition;
    partition.exclusive = false;
    struct estimate smaller;
    context_estimate(context, &shared, &partition, &smaller);
    struct load load = cap_load(context->policy, obstacle->cap, &smaller, &smaller.most);
    if (load.of[obstacle->resource] < obstacle->needed - LOAD_TOLERANCE)
        return load.of[obstacle->resource];
    return -1;
}
