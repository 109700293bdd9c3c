/* When a keeper will have room, and whether another job could delay that. */
#include "lib/gate/keeper.h"

#include <string.h>

#include "lib/gate/order.h"

/* A line that many holders share can have a keeper for each of their own lines. A job gives way to
 * its first few, and to the first job that waits in it, so that a decision's cost has a bound. */
#define KEEPERS_ASKED_MAX 16

static const struct timeline *timeline_of(const struct context *context, struct line *line)
{
    timeline_refresh(&line->timeline, context, line->cap_number, line->key.holder);
    return &line->timeline;
}

static time_t room_under_caps(const struct context *context, const struct waiter *keeper)
{
    time_t room = context->now;
    for (guint i = 0; i < keeper->stakes->len; i++) {
        const struct stake *stake = &g_array_index(keeper->stakes, struct stake, i);
        const struct line_key *key = &stake->line->key;
        if (!key->cap)
            continue;
        time_t own = timeline_room_at(timeline_of(context, stake->line),
                                      cap_max(key->cap, key->holder), &stake->load);
        room = MAX(room, own);
    }
    return room;
}

time_t keeper_room_at(const struct context *context, const struct waiter *keeper)
{
    time_t room = room_under_caps(context, keeper);
    return MAX(room, keeper->not_before);
}

static bool ends_by(const struct context *context, const struct claim *claim, time_t at)
{
    return claim->facts->time != UNLIMITED && claim->facts->time <= (at - context->now) / 60;
}

/* Whether what is left of the job at `room` would keep the keeper from fitting under this cap. */
static bool crowds_out(const struct context *context, const struct queued_job *queued,
                       const struct stake *stake, time_t room)
{
    const struct line_key *key = &stake->line->key;
    struct load left = {0};
    for (size_t i = 0; i < queued->count; i++) {
        const struct claim *claim = &queued->claims[i];
        if (ends_by(context, claim, room) ||
            g_strcmp0(cap_holder(key->cap, claim->facts), key->holder) != 0)
            continue;
        struct load load = cap_load(context->policy, key->cap, claim->estimate, claim->size);
        load_add(&left, &load, 1);
    }
    struct load held = timeline_held_at(timeline_of(context, stake->line), room);
    const double *max = cap_max(key->cap, key->holder);
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        if (left.of[r] > 0 && stake->load.of[r] > 0 &&
            held.of[r] + left.of[r] + stake->load.of[r] > max[r] + LOAD_TOLERANCE)
            return true;
    return false;
}

static bool could_delay(const struct context *context, const struct queued_job *queued,
                        const struct waiter *keeper, time_t room)
{
    for (guint i = 0; i < keeper->stakes->len; i++) {
        const struct stake *stake = &g_array_index(keeper->stakes, struct stake, i);
        if (stake->line->key.cap && crowds_out(context, queued, stake, room))
            return true;
    }
    return false;
}

static bool outranks(const struct waiter *keeper, const struct queued_job *queued)
{
    return keeper->job_id != queued->id && rank_compare(&keeper->rank, &queued->rank) < 0;
}

/* Whether a job may start, as far as one cap or allocation goes. */
struct question {
    const struct context *context;
    const struct queued_job *queued;
    uint64_t number;
    const struct spending *spendings; /* the most that it can spend of an allocation */
    size_t spenders;
};

/* The obstacle borrows `key`'s holder. */
static bool takes_kept_room(const struct question *question, const struct waiter *keeper,
                            const struct line_key *key, struct obstacle *obstacle)
{
    time_t room = keeper_room_at(question->context, keeper);
    if (!could_delay(question->context, question->queued, keeper, room))
        return false;
    *obstacle = (struct obstacle){.kind = OBSTACLE_CAP,
                                  .name = key->cap->name,
                                  .message = key->cap->message,
                                  .holder = key->holder,
                                  .cap = key->cap,
                                  .kept = true,
                                  .kept_until = room,
                                  .other_job = keeper->rank.id};
    return true;
}

static const struct outlay *outlay_in(const struct waiter *keeper,
                                      const struct allocation *allocation)
{
    for (guint i = 0; i < keeper->outlays->len; i++) {
        const struct outlay *outlay = keeper->outlays->pdata[i];
        if (outlay->allocation == allocation)
            return outlay;
    }
    return NULL;
}

/* The figure that a keeper would lack, in names that the job in question holds. A keeper's own may
 * be freed before the obstacle is. */
static struct figure_holder shared_figure(const struct question *question,
                                          const struct line_key *asked,
                                          const struct figure_holder *lacked)
{
    for (size_t i = 0; i < question->spenders; i++) {
        const struct job_facts *facts = question->spendings[i].facts;
        struct line_key keys[FIGURE_KEYS_MAX];
        int count = line_keys_of_figures(asked->allocation, facts, keys);
        for (int k = 0; k < count; k++)
            if (!strcmp(keys[k].holder, lacked->account) &&
                (!keys[k].member || !g_strcmp0(keys[k].member, lacked->member)))
                return (struct figure_holder){keys[k].holder, keys[k].member, facts->account};
    }
    return (struct figure_holder){asked->holder, asked->member, asked->holder};
}

static bool takes_kept_hours(const struct question *question, const struct waiter *keeper,
                             const struct line_key *key, struct obstacle *obstacle)
{
    const struct context *context = question->context;
    const struct allocation *allocation = key->allocation;
    const struct outlay *outlay = outlay_in(keeper, allocation);
    time_t from = room_under_caps(context, keeper);
    if (from == UNLIMITED)
        from = context->now;
    struct shortfall lack;
    if (!outlay ||
        !outlay_is_delayed(context, outlay, from, question->spendings, question->spenders, &lack))
        return false;
    struct figure_holder holder = shared_figure(question, key, &lack.holder);
    *obstacle = (struct obstacle){.kind = OBSTACLE_ALLOCATION,
                                  .name = allocation->name,
                                  .message = allocation->message,
                                  .holder = holder.account,
                                  .allocation = allocation,
                                  .shortfall = {.holder = holder, .unit = lack.unit},
                                  .kept = true,
                                  .kept_until = keeper_room_at(context, keeper),
                                  .other_job = keeper->rank.id};
    return true;
}

static bool gives_way(const struct question *question, struct waiter *keeper,
                      const struct line_key *key, struct obstacle *obstacle)
{
    /* A keeper is in the line of each account above its own, and one answer does for them all. */
    if (!keeper || keeper->asked == question->number || !outranks(keeper, question->queued))
        return false;
    keeper->asked = question->number;
    if (key->cap)
        return takes_kept_room(question, keeper, key, obstacle);
    return takes_kept_hours(question, keeper, key, obstacle);
}

static bool line_blocks(const struct question *question, const struct line_key *key,
                        struct obstacle *obstacle)
{
    const struct line *line = line_find(question->context->order, key);
    if (!line)
        return false;
    GSequenceIter *each = g_sequence_get_begin_iter(line->keepers);
    for (int asked = 0; asked < KEEPERS_ASKED_MAX; asked++) {
        if (g_sequence_iter_is_end(each))
            return false;
        if (gives_way(question, g_sequence_get(each), key, obstacle))
            return true;
        each = g_sequence_iter_next(each);
    }
    return gives_way(question, line_first(line), key, obstacle);
}

static bool cap_blocks(const struct context *context, const struct queued_job *queued,
                       const struct cap *cap, struct obstacle *obstacle)
{
    struct question question = {context, queued, .number = ++context->order->questions};
    for (size_t i = 0; i < queued->count; i++) {
        struct line_key key = {.cap = cap, .holder = cap_holder(cap, queued->claims[i].facts)};
        if (key.holder && line_blocks(&question, &key, obstacle))
            return true;
    }
    return false;
}

static bool allocation_blocks(const struct context *context, const struct queued_job *queued,
                              const struct allocation *allocation, struct obstacle *obstacle)
{
    struct spending jobs[COMPONENTS_MAX];
    size_t spenders =
        gate_spendings(context->policy, allocation, queued->claims, queued->count, jobs);
    /* A job with a --time-min is given as much of its limit as can be paid for. */
    for (size_t i = 0; i < spenders; i++)
        jobs[i].minutes = jobs[i].facts->time;
    struct question question = {context, queued, ++context->order->questions, jobs, spenders};
    for (size_t i = 0; i < spenders; i++) {
        struct line_key keys[FIGURE_KEYS_MAX];
        int count = line_keys_of_figures(allocation, jobs[i].facts, keys);
        for (int k = 0; k < count; k++)
            if (line_blocks(&question, &keys[k], obstacle))
                return true;
    }
    return false;
}

bool order_blocks(const struct context *context, const struct queued_job *queued,
                  struct obstacle *obstacle)
{
    /* The rest of a heterogeneous job was allowed for when its first component started. */
    if (!context->order || !context->order->keepers || queued->under_way)
        return false;
    const struct policy *policy = context->policy;
    for (guint i = 0; i < policy->caps->len; i++)
        if (cap_keeps_room(policy->caps->pdata[i]) &&
            cap_blocks(context, queued, policy->caps->pdata[i], obstacle))
            return true;
    for (guint i = 0; i < policy->allocations->len; i++)
        if (allocation_keeps_hours(policy->allocations->pdata[i]) &&
            allocation_blocks(context, queued, policy->allocations->pdata[i], obstacle))
            return true;
    return false;
}
