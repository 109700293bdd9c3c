/* The gate's hooks: whether a job may start, and each run's begin and end. Slurm calls them with
 * the job write lock held. */
#include "plugins/controller/carried.h"
#include "plugins/controller/choices.h"
#include "plugins/controller/notes.h"
#include "plugins/controller/placement.h"
#include "plugins/controller/recheck.h"
#include "plugins/controller/record.h"
#include "plugins/controller/reload.h"
#include "plugins/controller/report.h"
#include "plugins/controller/runs.h"
#include "plugins/controller/scribe.h"
#include "plugins/controller/sweep.h"
#include "plugins/controller/waiting.h"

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
    carried_by_record(record);
    names_await(record->user_id);
    time_limit_note_new(record);
    int64_t nodes = note_get_number(record, NOTE_NODE_LIMIT);
    if (nodes != UNSET && record->details && nodes >= record->details->min_nodes) {
        record->details->max_nodes = (uint32_t)nodes;
        record->bit_flags &= ~(uint64_t)JOB_IMPLICIT_MAX_NODES;
    }
    note_set(record, NOTE_NODE_LIMIT, NULL);
}

static bool admit(const struct setting *setting, job_record_t *record, const struct identity *owner)
{
    const struct partition *partition =
        record->part_ptr ? cluster_partition(setting->cluster, record->part_ptr->name) : NULL;
    if (!partition || !record->details)
        return false;
    struct waiting waiting;
    struct obstacle obstacle;
    waiting_read(setting, record, owner, &waiting);
    bool unsound = park_if_unsound(setting, &waiting);
    bool blocked = unsound || waiting_blocked_in(setting, &waiting, partition, &obstacle);
    if (!blocked) {
        waiting_pin(record, waiting.components->node_limit);
    } else if (choices_are_listed(record)) {
        state_stir(owner->name, NULL); /* the sweep parks it, if it has no choice left */
    } else if (!unsound && waiting_blocked(setting, &waiting, &obstacle)) {
        park(record, &obstacle, setting->policy);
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
    struct setting setting;
    state_lock_fresh(TASK_GATE, &setting);
    bool allowed = true;
    if (layout_refused() || !(policy_gates(setting.policy) || recheck_is_due(record))) {
        allowed = true;
    } else if (sweep_has_counted(owner) && state.primed && !state.closing) {
        allowed = admit(&setting, record, owner);
    } else {
        allowed = false;
        sweep_note_deferred();
    }
    state_leave();
    return allowed;
}

static void report_audit(const struct setting *setting, const job_record_t *record,
                         const struct claim *claim)
{
    struct obstacle obstacle;
    if (!gate_blocks(setting, state.meter->holdings, claim, 1, true, &obstacle))
        return;
    g_autofree char *reason = obstacle_describe(&obstacle, setting->policy);
    struct verdict *verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, obstacle.name, true, "It would have waited (%s).", reason);
    struct job job = {.id = record->job_id, .uid = record->user_id, .user = claim->facts->user};
    report_findings(&job, verdict);
    report_audited_wait(setting, &job, obstacle.name, reason);
    verdict_destroy(verdict);
}

/* Only now is the job's size exact. If it is more than was foreseen and does not fit, Slurm holds
 * the job, and the sweep puts it back in the queue. */
static bool begin(const struct setting *setting, job_record_t *record, const struct identity *owner)
{
    struct shape *shape = placement_read(setting, record, owner);
    if (!shape)
        return true;
    struct claim claim = shape_claim(shape);
    claim.under_way = waiting_is_under_way(record);
    struct job times = {.time = shape->facts.time,
                        .time_min = figure_from_32(record->time_min),
                        .het_offset = record->het_job_id ? 0 : UNSET};
    time_limit_read(record, &times);
    claim.minutes = job_least_time(&times, &shape->facts);
    struct obstacle obstacle;
    if (gate_blocks(setting, state.meter->holdings, &claim, 1, false, &obstacle)) {
        obstacle.never = false;
        park(record, &obstacle, setting->policy);
        info("sitepolicy: job %u goes back to the queue, as what Slurm picked for it does not fit "
             "(%s)",
             record->job_id, record->state_desc);
        waiting_turn_back(record, setting->now);
        shape_unref(shape);
        worker_wake(&sweeper);
        return false;
    }
    note_set(record, NOTE_PRIORITY, NULL);
    report_audit(setting, record, &claim);
    int64_t minutes = gate_longest_time(setting, &claim);
    if (minutes < shape->facts.time)
        info(
            "sitepolicy: the time limit of job %u is cut to %s, which is what its account has left",
            record->job_id, show_time(minutes).text);
    if (policy_gates(setting->policy) && time_limit_grant(record, minutes))
        worker_wake(&sweeper);
    runs_begin(setting, record, shape, minutes);
    return true;
}

bool sitepolicy_begin(struct job_record *record)
{
    /* At a restart, Slurm begins a job again if its nodes were booting. */
    if (!layout_fits_record(record) || !IS_JOB_PENDING(record))
        return true;
    const struct identity *owner = names_peek(record->user_id);
    struct setting setting;
    state_lock(TASK_RUN, &setting);
    bool allowed = !owner || !state.meter || begin(&setting, record, owner);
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
    struct setting setting;
    state_lock(TASK_RUN, &setting);
    if (state.meter) {
        runs_observe(&setting, record, true);
        sweep_note_room();
        worker_wake(&scribe);
    }
    state_leave();
}
