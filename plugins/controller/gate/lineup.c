/* What the controller keeps of the pending jobs: their order, and their census. */
#include "plugins/controller/gate/lineup.h"

#include "lib/gate/census.h"
#include "lib/gate/order.h"
#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/choices.h"

/* Guarded by the state. */
static struct {
    struct order *order;
    struct census *census;
    bool in_pass; /* one has begun since they were made */
    bool complete;
} lineup;

/* Whoever asks whether a cap is full holds a job lock. */
static int64_t recount(uint32_t job_id)
{
    return record_queued_tasks(find_job_record(job_id));
}

void lineup_follow(const struct policy *policy)
{
    NEEDS_STATE();
    g_clear_pointer(&lineup.order, order_destroy);
    g_clear_pointer(&lineup.census, census_destroy);
    lineup.in_pass = false;
    lineup.complete = false;
    if (policy && policy_is_ordered(policy))
        lineup.order = order_create(policy);
    if (policy && census_is_needed(policy))
        lineup.census = census_create(policy, recount);
}

void lineup_fill_context(struct context *context)
{
    if (!reload_in_force()->plugins.gate)
        return;
    context->order = lineup.order;
    context->census = lineup.census;
}

bool lineup_is_complete(void)
{
    NEEDS_STATE();
    return lineup.complete;
}

void lineup_begin_pass(struct dirty *dirty)
{
    NEEDS_STATE();
    lineup.in_pass = true;
    if (lineup.order)
        order_take_dirty(lineup.order, dirty);
}

void lineup_end_pass(void)
{
    NEEDS_STATE();
    if (!lineup.in_pass)
        return;
    lineup.in_pass = false;
    lineup.complete = true;
    if (lineup.order)
        order_drop_unseen(lineup.order);
    if (lineup.census)
        census_drop_unseen(lineup.census);
}

void lineup_rerank(const struct context *context, const job_record_t *record)
{
    if (!order_has(context->order, record->job_id))
        return;
    struct rank rank = record_rank(record);
    order_rerank(context->order, record->job_id, &rank);
}

bool lineup_see(const struct context *context, const job_record_t *record)
{
    if (order_has(context->order, record->job_id)) {
        if (eligible_for_room(record, context->now))
            lineup_rerank(context, record);
        else
            order_withdraw(context->order, record->job_id);
    }
    if (!context->census)
        return true;
    int64_t tasks = record_queued_tasks(record);
    return census_update(context->census, record->job_id, tasks) || !tasks;
}

void lineup_count(const struct context *context, const job_record_t *record, const struct job *job)
{
    if (!context->census)
        return;
    g_autoptr(GArray) caps = census_caps_of(context, job);
    census_enter(context->census, record->job_id, caps, job->user, job->account,
                 record_queued_tasks(record));
}

void lineup_consider(const struct context *context, job_record_t *record, struct queued_job *queued)
{
    /* The first component of a heterogeneous job stands in line for them all. */
    if (!context->order || queued->id != record->job_id)
        return;
    if (!eligible_for_room(record, context->now)) {
        order_withdraw(context->order, record->job_id);
        return;
    }
    const struct job *job = queued->components->job;
    g_autoptr(GPtrArray) qos = choices_of_qos(record, job);
    g_autoptr(GPtrArray) reservations = choices_of_reservation(record, job, context->now);
    g_autoptr(GPtrArray) closed = eligible_closed_partitions(record);
    order_consider(context, queued, &(struct choices){qos, reservations}, closed);
}

void lineup_note_begun(const struct context *context, const job_record_t *record)
{
    order_withdraw(context->order, record->job_id);
    if (!context->census)
        return;
    census_update(context->census, record->job_id, 0);
    if (record->array_job_id && record->array_job_id != record->job_id)
        census_update(context->census, record->array_job_id, recount(record->array_job_id));
}
