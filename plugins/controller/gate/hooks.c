/* The gate's hooks: whether a job may start, and each run's begin and end. Slurm calls them with
 * the job write lock held. */
#include "lib/gate/running.h"
#include "plugins/controller/gate/admission.h"
#include "plugins/controller/gate/ledger_writer.h"
#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/gate/resources.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/policy/decision_log.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/choices.h"
#include "plugins/controller/slurm/client_identity.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"
#include "plugins/controller/slurm/time_limit.h"

void sitepolicy_request_arrived(job_desc_msg_t *request)
{
    if (layout_refused())
        return;
    state_lock(TASK_GATE, NULL);
    /* Otherwise job_submit has dropped what the client sent, and the notes are its own. */
    if (!reload_in_force()->plugins.job_submit)
        notes_clear(request);
    state_unlock();
}

/* NULL, or the message with which to refuse the job. */
static char *count_new_job(job_record_t *record)
{
    const struct identity *owner = names_peek(record->user_id);
    if (!owner || !note_get(record, NOTE_QUEUED))
        return NULL;
    struct context context;
    state_lock(TASK_SUBMIT, &context);
    char *refusal = admission_count(&context, record, owner->name);
    state_unlock();
    return refusal;
}

int sitepolicy_job_created(struct job_record *record, char **message)
{
    if (!layout_fits_record(record))
        return SLURM_SUCCESS;
    client_identity_from_record(record);
    names_await(record->user_id);
    time_limit_note_new(record);
    int64_t nodes = note_get_number(record, NOTE_NODE_LIMIT);
    if (nodes != UNSET && record->details && nodes >= record->details->min_nodes) {
        record->details->max_nodes = (uint32_t)nodes;
        record->bit_flags &= ~(uint64_t)JOB_IMPLICIT_MAX_NODES;
    }
    note_set(record, NOTE_NODE_LIMIT, NULL);
    g_autofree char *refusal = count_new_job(record);
    if (!refusal)
        return SLURM_SUCCESS;
    if (message && !*message)
        *message = xstrdup(refusal);
    return ESLURM_ACCOUNTING_POLICY;
}

/* The job cannot start as Slurm is trying it. It is parked if no other choice would do either. */
static void turn_away(const struct context *context, job_record_t *record,
                      struct queued_job *queued, struct obstacle *obstacle)
{
    if (!obstacle_is_lack_of_room(obstacle)) {
        park(record, obstacle, context->policy);
    } else if (choices_are_listed(record)) {
        /* The sweep can read its choices. */
        invalidate(
            (struct state_change){.kind = CHANGE_OWNER, .user = queued->components->job->user});
    } else {
        if (pending_job_lacks_room(context, record, queued, obstacle)) {
            park(record, obstacle, context->policy);
            sweep_note_parked(record->user_id);
        }
        /* At once, as the scheduler is about to try the jobs that rank below it. */
        lineup_consider(context, record, queued);
    }
}

static bool admit(const struct context *context, job_record_t *record, const struct identity *owner)
{
    const struct partition *partition = record_partition(context, record);
    if (!partition || !record->details)
        return false;
    struct queued_job queued;
    struct obstacle obstacle;
    pending_job_read(context, record, owner, &queued);
    bool waits = queued_job_waits_in(context, &queued, partition, &obstacle);
    if (waits)
        turn_away(context, record, &queued, &obstacle);
    else
        pin_node_count(record, queued.components->node_limit);
    pending_job_finish(record, &queued);
    return !waits;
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
    if (layout_refused() || !(gate_is_needed(context.policy) || note_get(record, NOTE_RECHECK))) {
        allowed = true;
    } else if (sweep_has_counted(owner) && metering_has_recovered() && !sweep_is_closing() &&
               (!context.order || lineup_is_complete())) {
        allowed = admit(&context, record, owner);
    } else {
        allowed = false;
        sweep_note_deferred();
    }
    state_unlock();
    return allowed;
}

static void log_audit(const struct context *context, const job_record_t *record, const char *user,
                      const struct obstacle *obstacle)
{
    g_autofree char *reason = obstacle_describe(obstacle, context->policy);
    g_autoptr(verdict_t) verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, obstacle->name, true, "It would have waited (%s).", reason);
    struct job job = {.id = record->job_id, .uid = record->user_id, .user = user};
    verdict_log_findings(&job, verdict);
    decision_log_add_wait(context, &job, obstacle->name, reason);
}

/* If the job is turned back here, Slurm holds it, and the sweep puts it back in the queue. */
static bool begin(const struct context *context, job_record_t *record, const struct identity *owner)
{
    struct run_spec *spec = resources_read(context, record, owner);
    if (!spec)
        return true;
    struct claim claim = run_spec_claim(spec);
    claim.under_way = pending_is_under_way(record);
    struct job times = {.time = spec->facts.time,
                        .time_min = figure_from_32(record->time_min),
                        .het_offset = UNSET};
    if (record->het_job_id)
        times.het_offset = 0;
    time_limit_read(record, &times);
    claim.minutes = job_least_time(&times, &spec->facts);
    struct start_decision decision = gate_decide_start(context, &claim);
    if (decision.blocked) {
        park(record, &decision.obstacle, context->policy);
        info("sitepolicy: job %u goes back to the queue, as what Slurm picked for it does not fit "
             "(%s)",
             record->job_id, record->state_desc);
        turn_back(record, context->now);
        run_spec_unref(spec);
        worker_wake(&sweeper);
        return false;
    }
    note_set(record, NOTE_PRIORITY, NULL);
    if (decision.audited)
        log_audit(context, record, owner->name, &decision.obstacle);
    int64_t minutes = decision.minutes;
    if (minutes < spec->facts.time)
        info(
            "sitepolicy: the time limit of job %u is cut to %s, which is what its account has left",
            record->job_id, show_time(minutes).text);
    if (gate_is_needed(context->policy) && time_limit_grant(record, minutes))
        worker_wake(&sweeper);
    runs_begin(context, record, spec, minutes);
    lineup_note_begun(context, record);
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
    bool allowed = true;
    if (owner && context.meter)
        allowed = begin(&context, record, owner);
    state_unlock();
    return allowed;
}

void sitepolicy_revoke(struct job_record *record)
{
    if (!layout_fits_record(record))
        return;
    struct context context;
    state_lock(TASK_RUN, &context);
    struct run *run = runs_find(&context, record);
    if (run) {
        meter_revoke(context.meter, run);
        invalidate((struct state_change){.kind = CHANGE_EVERYONE});
    }
    state_unlock();
}

void sitepolicy_end(struct job_record *record)
{
    if (!layout_fits_record(record) || !record->nodes)
        return;
    struct context context;
    state_lock(TASK_RUN, &context);
    if (context.meter) {
        runs_observe(&context, record, true);
        sweep_note_room();
        worker_wake(&ledger_writer);
    }
    state_unlock();
}
