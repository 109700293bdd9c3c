/* The gate's hooks: whether a job may start, and each run's begin and end. Slurm calls them with
 * the job write lock held. */
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/recheck.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/gate/waiting.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/slurm/choices.h"
#include "plugins/controller/slurm/client_identity.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"
#include "plugins/controller/slurm/resources.h"

void sitepolicy_request_arrived(job_desc_msg_t *request)
{
    if (layout_refused())
        return;
    state_lock(TASK_GATE, NULL);
    /* Otherwise job_submit has dropped what the client sent, and the notes are its own. */
    if (!reload_plugins().job_submit)
        notes_clear(request);
    state_leave();
}

void sitepolicy_job_created(struct job_record *record)
{
    if (!layout_fits_record(record))
        return;
    client_identity_from_record(record);
    names_await(record->user_id);
    time_limit_note_new(record);
    int64_t nodes = note_get_number(record, NOTE_NODE_LIMIT);
    if (nodes != UNSET && record->details && nodes >= record->details->min_nodes) {
        record->details->max_nodes = (uint32_t)nodes;
        record->bit_flags &= ~(uint64_t)JOB_IMPLICIT_MAX_NODES;
    }
    note_set(record, NOTE_NODE_LIMIT, NULL);
}

static bool admit(const struct context *context, job_record_t *record, const struct identity *owner)
{
    const struct partition *partition =
        record->part_ptr ? cluster_partition(context->cluster, record->part_ptr->name) : NULL;
    if (!partition || !record->details)
        return false;
    struct waiting waiting;
    struct obstacle obstacle;
    waiting_read(context, record, owner, &waiting);
    bool unsound = park_if_unsound(context, &waiting);
    bool blocked = unsound || waiting_blocked_in(context, &waiting, partition, &obstacle);
    if (!blocked) {
        waiting_pin(record, waiting.components->node_limit);
    } else if (choices_are_listed(record)) {
        state_stir(owner->name, NULL); /* the sweep parks it, if it has no choice left */
    } else if (!unsound && waiting_blocked(context, &waiting, &obstacle)) {
        park(record, &obstacle, context->policy);
        sweep_note_parked(record->user_id);
    }
    waiting_clear(&waiting);
    return !blocked;
}

bool sitepolicy_may_start(struct job_record *record)
{
    if (!layout_fits_record(record))
        return true;
    /* Slurm asks once more in the pass in which the job was parked, if it has several partitions.
     */
    if (is_parked(record))
        return false;
    const struct identity *owner = names_peek(record->user_id);
    struct context context;
    state_lock_fresh(TASK_GATE, &context);
    bool allowed = true;
    if (layout_refused() || !(gate_is_needed(context.policy) || recheck_is_due(record))) {
        allowed = true;
    } else if (sweep_has_counted(owner) && state.recovered && !state.closing) {
        allowed = admit(&context, record, owner);
    } else {
        allowed = false;
        sweep_note_deferred();
    }
    state_leave();
    return allowed;
}

static void report_audit(const struct context *context, const job_record_t *record,
                         const struct claim *claim)
{
    struct obstacle obstacle;
    if (!gate_blocks(context, state.meter->holdings, claim, 1, true, &obstacle))
        return;
    g_autofree char *reason = obstacle_describe(&obstacle, context->policy);
    struct verdict *verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, obstacle.name, true, "It would have waited (%s).", reason);
    struct job job = {.id = record->job_id, .uid = record->user_id, .user = claim->facts->user};
    report_findings(&job, verdict);
    report_audited_wait(context, &job, obstacle.name, reason);
    verdict_destroy(verdict);
}

/* Only now is the job's size exact. If it is more than was foreseen and does not fit, Slurm holds
 * the job, and the sweep puts it back in the queue. */
static bool begin(const struct context *context, job_record_t *record, const struct identity *owner)
{
    struct run_spec *spec = resources_read(context, record, owner);
    if (!spec)
        return true;
    struct claim claim = run_spec_claim(spec);
    claim.under_way = waiting_is_under_way(record);
    struct job times = {.time = spec->facts.time,
                        .time_min = figure_from_32(record->time_min),
                        .het_offset = record->het_job_id ? 0 : UNSET};
    time_limit_read(record, &times);
    claim.minutes = job_least_time(&times, &spec->facts);
    struct obstacle obstacle;
    if (gate_blocks(context, state.meter->holdings, &claim, 1, false, &obstacle)) {
        obstacle.never = false;
        park(record, &obstacle, context->policy);
        info("sitepolicy: job %u goes back to the queue, as what Slurm picked for it does not fit "
             "(%s)",
             record->job_id, record->state_desc);
        waiting_turn_back(record, context->now);
        run_spec_unref(spec);
        worker_wake(&sweeper);
        return false;
    }
    note_set(record, NOTE_PRIORITY, NULL);
    report_audit(context, record, &claim);
    int64_t minutes = gate_longest_time(context, &claim);
    if (minutes < spec->facts.time)
        info(
            "sitepolicy: the time limit of job %u is cut to %s, which is what its account has left",
            record->job_id, show_time(minutes).text);
    if (gate_is_needed(context->policy) && time_limit_grant(record, minutes))
        worker_wake(&sweeper);
    runs_begin(context, record, spec, minutes);
    return true;
}

bool sitepolicy_begin(struct job_record *record)
{
    /* At a restart, Slurm begins a job again if its nodes were booting. */
    if (!layout_fits_record(record) || !IS_JOB_PENDING(record))
        return true;
    const struct identity *owner = names_peek(record->user_id);
    struct context context;
    state_lock(TASK_RUN, &context);
    bool allowed = !owner || !state.meter || begin(&context, record, owner);
    state_leave();
    return allowed;
}

void sitepolicy_revoke(struct job_record *record)
{
    if (!layout_fits_record(record))
        return;
    state_lock(TASK_RUN, NULL);
    struct run *run = state.meter ? runs_find(record) : NULL;
    if (run) {
        meter_revoke(state.meter, run);
        state.stir.everyone = true;
    }
    state_leave();
}

void sitepolicy_end(struct job_record *record)
{
    if (!layout_fits_record(record) || !record->nodes)
        return;
    struct context context;
    state_lock(TASK_RUN, &context);
    if (state.meter) {
        runs_observe(&context, record, true);
        sweep_note_room();
        worker_wake(&ledger_writer);
    }
    state_leave();
}
