/* When a keeper will have room, and whether another job could delay that. */
#include "lib/gate/keeper.h"

#include "lib/gate/order.h"

/* A line that many holders share can have a keeper for each of their own lines. A job gives way to
 * its first few, and to the first job that waits in it, so that a decision's cost has a bound. */
#define KEEPERS_ASKED_MAX 16

static const struct timeline *timeline_of(const struct context *context, struct line *line)
{
    timeline_refresh(&line->timeline, context, line->cap_number, line->key.holder);
    return &line->timeline;
}

time_t keeper_room_at(const struct context *context, const struct waiter *keeper)
{
    time_t room = MAX(context->now, keeper->not_before);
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

/* The obstacle borrows `key`'s holder. */
static bool gives_way(const struct context *context, const struct queued_job *queued,
                      const struct waiter *keeper, const struct line_key *key,
                      struct obstacle *obstacle)
{
    if (!keeper || !outranks(keeper, queued))
        return false;
    time_t room = keeper_room_at(context, keeper);
    if (!could_delay(context, queued, keeper, room))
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

static bool line_blocks(const struct context *context, const struct queued_job *queued,
                        const struct line_key *key, struct obstacle *obstacle)
{
    const struct line *line = line_find(context->order, key);
    if (!line)
        return false;
    GSequenceIter *each = g_sequence_get_begin_iter(line->keepers);
    for (int asked = 0; asked < KEEPERS_ASKED_MAX; asked++) {
        if (g_sequence_iter_is_end(each))
            return false;
        if (gives_way(context, queued, g_sequence_get(each), key, obstacle))
            return true;
        each = g_sequence_iter_next(each);
    }
    return gives_way(context, queued, line_first(line), key, obstacle);
}

bool order_blocks(const struct context *context, const struct queued_job *queued,
                  struct obstacle *obstacle)
{
    /* The rest of a heterogeneous job was allowed for when its first component started. */
    if (!context->order || !context->order->keepers || queued->under_way)
        return false;
    const GPtrArray *caps = context->policy->caps;
    for (guint i = 0; i < caps->len; i++) {
        const struct cap *cap = caps->pdata[i];
        const char *asked = NULL;
        for (size_t c = 0; cap_keeps_room(cap) && c < queued->count; c++) {
            struct line_key key = {.cap = cap, .holder = cap_holder(cap, queued->claims[c].facts)};
            if (!key.holder || !g_strcmp0(key.holder, asked))
                continue;
            if (line_blocks(context, queued, &key, obstacle))
                return true;
            asked = key.holder;
        }
    }
    return false;
}
