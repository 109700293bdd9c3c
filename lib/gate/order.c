/* Which jobs wait in which lines. What that means for the other jobs is in keeper.c. */
#include "lib/gate/order.h"

#include "lib/accounting/meter.h"
#include "lib/gate/keeper.h"

struct order *order_create(const struct policy *policy)
{
    struct order *order = g_new0(struct order, 1);
    order->policy = policy;
    lines_init(order);
    return order;
}

void order_destroy(struct order *order)
{
    if (!order)
        return;
    lines_clear(order);
    g_free(order);
}

static struct waiter *find_waiter(const struct order *order, uint32_t job_id)
{
    if (!order)
        return NULL;
    return g_hash_table_lookup(order->waiters, GUINT_TO_POINTER(job_id));
}

/* What the job lacks with one of its choices. */
enum lack {
    LACKS_NO_ORDERED_ROOM,
    LACKS_ORDERED_ROOM,
    CANNOT_START, /* as things stand */
};

static void wait_in_line_of(struct order *order, struct waiter *waiter,
                            const struct obstacle *obstacle)
{
    struct line_key key = {obstacle->cap, obstacle->allocation, obstacle->holder,
                           obstacle->shortfall.holder.member};
    waiter_stake(order, waiter, &key)->waits = true;
}

/* A job that lacks hours does not wait in its caps' lines. It might head them for weeks, and hide
 * the jobs that lack only room. */
static enum lack stake_in_caps(const struct context *context, const struct queued_job *queued,
                               bool has_hours, struct waiter *waiter)
{
    const struct policy *policy = context->policy;
    enum lack lack = LACKS_NO_ORDERED_ROOM;
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (cap->audit)
            continue;
        for (size_t c = 0; c < queued->count; c++) {
            const struct claim *claim = &queued->claims[c];
            struct line_key key = {.cap = cap, .holder = cap_holder(cap, claim->facts)};
            if (!key.holder)
                continue;
            struct load load = cap_load(policy, cap, claim->estimate, claim->size);
            load_add(&waiter_stake(context->order, waiter, &key)->load, &load, 1);
        }
        struct obstacle obstacle;
        if (!gate_cap_blocks(policy, context->meter->holdings, i, queued->claims, queued->count,
                             &obstacle))
            continue;
        if (obstacle.never)
            return CANNOT_START;
        if (cap->ordered && has_hours) {
            wait_in_line_of(context->order, waiter, &obstacle);
            lack = LACKS_ORDERED_ROOM;
        }
    }
    return lack;
}

static void stake_in_figures(struct order *order, struct outlay *outlay, struct waiter *waiter)
{
    g_ptr_array_add(waiter->outlays, outlay);
    for (size_t i = 0; i < outlay->count; i++) {
        struct line_key keys[FIGURE_KEYS_MAX];
        int count = line_keys_of_figures(outlay->allocation, outlay->jobs[i].facts, keys);
        for (int k = 0; k < count; k++)
            waiter_stake(order, waiter, &keys[k]);
    }
}

static enum lack stake_in_allocations(const struct context *context,
                                      const struct queued_job *queued, struct waiter *waiter)
{
    const struct policy *policy = context->policy;
    enum lack lack = LACKS_NO_ORDERED_ROOM;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        struct outlay *outlay = NULL;
        if (allocation_keeps_hours(allocation))
            outlay = outlay_create(policy, allocation, queued->claims, queued->count);
        if (outlay)
            stake_in_figures(context->order, outlay, waiter);
        struct obstacle obstacle;
        if (allocation->audit ||
            !gate_allocation_blocks(context, allocation, queued->claims, queued->count, &obstacle))
            continue;
        if (!outlay || !outlay_may_be_payable(context, outlay))
            return CANNOT_START;
        wait_in_line_of(context->order, waiter, &obstacle);
        time_t payable = outlay_payable_from(context, outlay);
        waiter->not_before = MAX(waiter->not_before, payable);
        lack = LACKS_ORDERED_ROOM;
    }
    return lack;
}

static enum lack add_stakes(const struct context *context, const struct queued_job *queued,
                            struct waiter *waiter)
{
    enum lack hours = stake_in_allocations(context, queued, waiter);
    if (hours == CANNOT_START)
        return CANNOT_START;
    enum lack room = stake_in_caps(context, queued, hours == LACKS_NO_ORDERED_ROOM, waiter);
    if (room != LACKS_NO_ORDERED_ROOM)
        return room;
    struct obstacle obstacle;
    if (hours != LACKS_NO_ORDERED_ROOM || !order_blocks(context, queued, &obstacle))
        return hours;
    wait_in_line_of(context->order, waiter, &obstacle);
    waiter->not_before = obstacle.kept_until;
    return LACKS_ORDERED_ROOM;
}

static bool can_run_as_placed(const struct queued_job *queued, GPtrArray *closed)
{
    for (size_t i = 0; i < queued->count; i++) {
        const struct estimate *estimate = &queued->components[i].estimate;
        if (estimate->misfit.what != MISFIT_NONE)
            return false;
    }
    const char *partition = queued->components->estimate.partition->name;
    return !closed || !g_ptr_array_find_with_equal_func(closed, partition, g_str_equal, NULL);
}

/* The waiter that the job would be with the choice that it is placed in; NULL if it would be none.
 * `was_kept` says that room has been kept for it with this choice. */
static struct waiter *waiter_as_placed(const struct context *context,
                                       const struct queued_job *queued, bool was_kept)
{
    struct waiter *waiter = waiter_create(queued->id, &queued->rank);
    enum lack lack = add_stakes(context, queued, waiter);
    waiter->promised = lack == LACKS_NO_ORDERED_ROOM && was_kept;
    if (lack == LACKS_ORDERED_ROOM || waiter->promised)
        return waiter;
    waiter_destroy(waiter);
    return NULL;
}

void order_consider(const struct context *context, struct queued_job *queued,
                    const struct choices *choices, GPtrArray *closed)
{
    struct order *order = context->order;
    if (!order)
        return;
    const struct waiter *earlier = find_waiter(order, queued->id);
    g_autoptr(GPtrArray) partitions = job_partitions(queued->components->job, context->cluster);
    guint count = MIN(choices_count(choices, partitions), MAX(CHOICES_MAX, partitions->len));
    struct waiter *best = NULL;
    for (guint choice = 0; choice < count; choice++) {
        queued_job_choose(context, queued, partitions, choices, choice);
        bool was_kept = earlier && earlier->is_keeper && earlier->choice == choice;
        struct waiter *waiter = NULL;
        if (can_run_as_placed(queued, closed))
            waiter = waiter_as_placed(context, queued, was_kept);
        if (!waiter)
            continue;
        waiter->choice = choice;
        if (best && keeper_room_at(context, best) <= keeper_room_at(context, waiter)) {
            waiter_destroy(waiter);
            continue;
        }
        if (best)
            waiter_destroy(best);
        best = waiter;
    }
    if (best)
        lines_add(order, best);
    else
        order_withdraw(order, queued->id);
}

bool order_has(const struct order *order, uint32_t job_id)
{
    return find_waiter(order, job_id) != NULL;
}

void order_rerank(struct order *order, uint32_t job_id, const struct rank *rank)
{
    struct waiter *waiter = find_waiter(order, job_id);
    if (!waiter)
        return;
    waiter->seen = order->pass;
    lines_rerank(order, waiter, rank);
}

void order_withdraw(struct order *order, uint32_t job_id)
{
    struct waiter *waiter = find_waiter(order, job_id);
    if (waiter)
        lines_remove(order, waiter);
}

void order_drop_unseen(struct order *order)
{
    g_autoptr(GPtrArray) unseen = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, order->waiters);
    for (struct waiter *waiter; g_hash_table_iter_next(&each, NULL, (void **)&waiter);)
        if (waiter->seen != order->pass)
            g_ptr_array_add(unseen, waiter);
    for (guint i = 0; i < unseen->len; i++)
        lines_remove(order, unseen->pdata[i]);
    lines_drop_unused(order);
    order->pass++;
}

void order_take_dirty(struct order *order, struct dirty *dirty)
{
    dirty_take(dirty, &order->dirty);
}

struct line_standing order_standing(const struct order *order, uint32_t job_id)
{
    struct line_standing standing = {0};
    const struct waiter *waiter = find_waiter(order, job_id);
    if (!waiter)
        return standing;
    standing.is_keeper = waiter->is_keeper;
    for (guint i = 0; i < waiter->stakes->len; i++) {
        const struct stake *stake = &g_array_index(waiter->stakes, struct stake, i);
        GSequenceIter *places[] = {stake->in_waiting, stake->in_keepers};
        for (size_t p = 0; p < G_N_ELEMENTS(places); p++) {
            if (!places[p] || g_sequence_iter_get_position(places[p]) <= standing.ahead)
                continue;
            standing.ahead = g_sequence_iter_get_position(places[p]);
            GSequenceIter *top = g_sequence_get_begin_iter(g_sequence_iter_get_sequence(places[p]));
            standing.first = ((const struct waiter *)g_sequence_get(top))->rank.id;
        }
    }
    return standing;
}
