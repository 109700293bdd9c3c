/* What a pass of the sweep does with one pending job. */
#include "plugins/controller/gate/sweep_pending.h"

#include <inttypes.h>

#include "lib/gate/order.h"
#include "lib/gate/reason.h"
#include "lib/gate/release.h"
#include "lib/rules/judge.h"
#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/gate/move.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/time_limit.h"

#define TURNED_BACK_SECONDS 60

/* Parking a job that waits for something else would hide that reason, and stop its clock. */
static bool only_waits_its_turn(const job_record_t *record, time_t now)
{
    return eligible_reason_is_turn(eligible_real_reason(record, now)) &&
           record->job_state == JOB_PENDING && record->priority && record->details->begin_time;
}

static void count_parked(const struct policy *policy, const job_record_t *record,
                         struct parked *parked)
{
    struct parked_key key = {
        .name = reason_name_in(record->state_desc, policy), .user = "", .account = record->account};
    if (!key.name)
        return;
    const struct identity *owner = names_peek(record->user_id);
    if (owner)
        key.user = owner->name;
    if (!key.account)
        key.account = key.user;
    parked_add(parked, &key, record->array_job_id, record_queued_tasks(record));
    key.name = reason_second_name_in(record->state_desc, policy);
    if (key.name)
        parked_add(parked, &key, record->array_job_id, record_queued_tasks(record));
}

static void add_fitting(struct sweep_pass *pass, const job_record_t *record,
                        const struct identity *owner)
{
    struct fitting_job fitting = {record->job_id, record->user_id, record->priority, owner->name,
                                  record->het_job_id != 0};
    g_array_append_val(pass->fitting, fitting);
}

static void decide_on(const struct context *context, job_record_t *record,
                      const struct identity *owner, struct sweep_pass *pass)
{
    struct queued_job queued;
    struct obstacle obstacle;
    pending_job_read(context, record, owner, &queued);
    struct move *move =
        move_plan(context, queued.components->job, move_home_of(record), judge_move);
    if (move)
        g_ptr_array_add(pass->moves, move);
    lineup_count(context, record, queued.components->job);
    if (!is_parked(record) && !only_waits_its_turn(record, context->now)) {
        /* If a check after an update is due, it is made now: a later policy may be stricter. */
        if (queued_job_passes_recheck(context, &queued))
            lineup_consider(context, record, &queued);
    } else if (queued_job_is_barred(context, &queued, &obstacle)) {
        park(record, &obstacle, context->policy);
        order_withdraw(context->order, record->job_id);
    } else {
        if (pending_job_lacks_room(context, record, &queued, &obstacle))
            park(record, &obstacle, context->policy);
        else if (is_parked(record))
            add_fitting(pass, record, owner);
        lineup_consider(context, record, &queued);
    }
    pending_job_finish(record, &queued);
}

/* A job that was turned back as it began seems to fit, because the cause is not in its request. So
 * it waits for a change, or for a while. */
static bool was_just_turned_back(const job_record_t *record, time_t now)
{
    if (!is_parked(record))
        return false;
    int64_t turned_back = note_get_number(record, NOTE_TURNED_BACK);
    return turned_back != UNSET && imaxabs(now - turned_back) <= TURNED_BACK_SECONDS;
}

/* Under such a cap, a change for anyone is a change for everyone. */
static bool waits_for_shared_cap(const struct policy *policy, const job_record_t *record)
{
    const struct cap *cap = NULL;
    if (is_parked(record))
        cap = reason_cap(record->state_desc, policy);
    return cap && cap->per == PER_ALL;
}

void sweep_pending_decide(const struct context *context, job_record_t *record, bool due,
                          struct sweep_pass *pass)
{
    pass->pending++;
    if (record->job_id > pass->newest_job_before ||
        (record->job_id + pass->number) % pass->round == 0)
        due = true;
    if (!due && dirty_is_empty(&pass->dirty))
        return;
    unpin_node_count(record);
    if (!gate_is_needed(context->policy) && !context->census && !is_parked(record) &&
        !note_get(record, NOTE_HOME) && !note_get(record, NOTE_RECHECK))
        return;
    const struct identity *owner = names_peek(record->user_id);
    if (!sweep_has_counted(owner))
        return;
    if (was_just_turned_back(record, context->now))
        due = false;
    else if (!due)
        due = waits_for_shared_cap(context->policy, record);
    if (due || dirty_has(&pass->dirty, owner->name, record->account) ||
        dirty_has_above(&pass->dirty, context->policy, record->account)) {
        time_limit_note(record);
        decide_on(context, record, owner, pass);
    }
}

/* Slurm's schedulers end such a job when they reach it, but they pass a parked one by. */
static bool misses_deadline(const job_record_t *record, time_t now)
{
    uint32_t minutes = record->time_limit;
    if (record->time_min)
        minutes = record->time_min;
    return record->deadline && record->deadline != NO_VAL && minutes < NO_VAL &&
           record->deadline < now + (time_t)minutes * 60;
}

void sweep_pending_record_parked(const struct context *context, const job_record_t *record,
                                 struct sweep_pass *pass)
{
    count_parked(context->policy, record, pass->parked);
    if (misses_deadline(record, context->now))
        g_array_append_val(pass->overdue, record->job_id);
}
