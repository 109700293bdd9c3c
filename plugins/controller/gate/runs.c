/* Tells the meter what Slurm's records say of each run. */
#include "plugins/controller/gate/runs.h"

#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/resources.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/slurm/digest.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/snapshot.h"
#include "plugins/controller/slurm/time_limit.h"

struct run *runs_find(const struct context *context, const job_record_t *record)
{
    NEEDS_STATE();
    if (!context->meter)
        return NULL;
    struct run *run = meter_run(context->meter, record->job_id);
    if (!run || run->start != record->start_time)
        return NULL;
    return run;
}

static uint64_t fingerprint(const struct context *context, const job_record_t *record)
{
    uint64_t digest = resources_fingerprint(record);
    digest_number(&digest, context->generation);
    /* A name or a group that the directory gives late makes a new identity. */
    digest_number(&digest, (uintptr_t)names_peek(record->user_id));
    return digest;
}

static int64_t limit_in_seconds(int64_t minutes)
{
    if (minutes == UNLIMITED)
        return UNLIMITED;
    return minutes * 60;
}

/* The seconds after which Slurm ends a job that has got as far as `progress`; 0 if it never does.
 */
static int64_t allowed_seconds(const job_record_t *record, struct run_progress progress)
{
    uint16_t over = over_time_limit(record->part_ptr);
    int64_t allowed = UNLIMITED;
    if (progress.limit != UNLIMITED) {
        allowed = progress.limit;
        /* A limit that is lowered to less than the job has run ends it now, and not in the past. */
        if (!progress.ended && !progress.suspended)
            allowed = MAX(allowed, progress.seconds + record->end_time - progress.until);
        if (over != INFINITE16)
            allowed += (int64_t)over * 60;
    }
    const slurmctld_resv_t *reservation = record->resv_ptr;
    if (reservation && !progress.suspended && !(reservation->flags & RESERVE_FLAG_FLEX) &&
        slurm_conf.resv_over_run != INFINITE16) {
        time_t end = reservation->end_time + (time_t)slurm_conf.resv_over_run * 60;
        allowed = MIN(allowed, MAX(progress.seconds + end - progress.until, 1));
    }
    if (allowed == UNLIMITED)
        return 0;
    return allowed;
}

/* A batch job's script is not launched until all its components have their nodes set up. */
static bool is_configuring(const job_record_t *record)
{
    if (IS_JOB_CONFIGURING(record))
        return true;
    if (!record->het_job_id)
        return false;
    const job_record_t *leader = find_job_record(record->het_job_id);
    if (!leader || !leader->batch_flag || !leader->het_job_list)
        return false;
    slurm_iterator *each = list_iterator_create(leader->het_job_list);
    const job_record_t *other = list_next(each);
    while (other && !IS_JOB_CONFIGURING(other))
        other = list_next(each);
    list_iterator_destroy(each);
    return other != NULL;
}

/* Slurm clears these states as a job ends, so they are noted while they can be seen. When a job's
 * nodes have booted, Slurm gives it a new start: one that ends with the old start never ran. */
static void note_readiness(job_record_t *record, time_t now)
{
    if (IS_JOB_POWER_UP_NODE(record))
        note_set_number(record, NOTE_BOOTING, record->start_time);
    else if (is_configuring(record))
        note_set_number(record, NOTE_READY, now);
    else
        note_set(record, NOTE_BOOTING, NULL);
}

static bool has_nodes_to_boot(const job_record_t *record)
{
    for (int i = 0; record->node_bitmap && i < node_record_count; i++) {
        const node_record_t *node = node_record_table_ptr[i];
        if (node && i < bit_size(record->node_bitmap) && bit_test(record->node_bitmap, i) &&
            (IS_NODE_POWERED_DOWN(node) || IS_NODE_POWERING_UP(node)))
            return true;
    }
    return false;
}

/* The seconds from its start for which the job held its nodes, and could not yet run on them. */
static int64_t seconds_not_ready(const job_record_t *record)
{
    if (note_get_number(record, NOTE_BOOTING) == record->start_time)
        return UNLIMITED;
    return MAX(note_get_number(record, NOTE_READY) - record->start_time, 0);
}

/* A job that is requeued is pending again by the time that a sweep sees it. */
static enum end_state end_state_of(const job_record_t *record)
{
    uint32_t base = record->job_state & JOB_STATE_BASE;
    if (base == JOB_PENDING || base == JOB_RUNNING || base == JOB_SUSPENDED)
        return END_REQUEUED;
    return end_state_named(job_state_string(base));
}

/* Slurm stamps suspend_time at a resume too, and ends a suspended job at its suspend_time. Its
 * tot_sus_time is of no use: it goes on past that end. */
static struct run_progress read_progress(const job_record_t *record, bool ended, time_t now)
{
    struct run_progress progress = {
        .limit = UNLIMITED,
        .open_ended = over_time_limit(record->part_ptr) == INFINITE16,
        .suspended = !ended && IS_JOB_SUSPENDED(record),
        .ended = ended,
    };
    if (ended)
        progress.state = end_state_of(record);
    if (record->time_limit < NO_VAL)
        progress.limit = limit_in_seconds(record->time_limit);

    time_t since = record->start_time;
    time_t seconds_before = 0;
    if (record->suspend_time) {
        since = record->suspend_time;
        seconds_before = record->pre_sus_time;
    }
    if (progress.suspended)
        progress.until = since;
    else if (ended)
        progress.until = MAX(record->end_time, since);
    else
        progress.until = MAX(now, since);
    progress.seconds = seconds_before + progress.until - since;
    progress.seconds -= MIN(seconds_not_ready(record), progress.seconds);
    progress.allowed = allowed_seconds(record, progress);
    return progress;
}

static void invalidate_owner_of(const struct run_spec *spec)
{
    invalidate((struct state_change){CHANGE_OWNER, spec->facts.user, spec->facts.account});
    const GPtrArray *allocations = spec->policy->allocations;
    for (guint i = 0; i < allocations->len; i++) {
        const struct budget *above =
            allocation_budget_above(allocations->pdata[i], spec->facts.account);
        for (; above; above = above->above)
            invalidate((struct state_change){CHANGE_OWNER, NULL, above->account});
    }
}

void runs_begin(const struct context *context, job_record_t *record, struct run_spec *spec,
                int64_t minutes)
{
    invalidate_owner_of(spec);
    if (has_nodes_to_boot(record))
        note_set_number(record, NOTE_BOOTING, record->start_time);
    else
        note_set(record, NOTE_BOOTING, NULL);
    struct run_progress start = {.until = spec->start, .limit = limit_in_seconds(minutes)};
    start.allowed = allowed_seconds(record, start);
    struct run *run = meter_begin(context->meter, spec);
    run->seen = sweep_number();
    run->fingerprint = fingerprint(context, record);
    meter_advance(context->meter, run, start, context->now);
}

static void update_spec(const struct context *context, job_record_t *record, struct run *run,
                        struct run_progress progress)
{
    const struct identity *owner = names_peek(record->user_id);
    if (!owner)
        return;
    struct run_spec *spec = resources_read(context, record, owner);
    if (!spec)
        return;
    /* What has run is charged in the old spec: up to a resize, or else up to now. A spec read as
     * the job began is only the best that could be told then. */
    if (run->counted || record->resize_time) {
        if (record->resize_time >= run->progress.until && record->resize_time < progress.until) {
            progress.seconds -= progress.until - record->resize_time;
            progress.until = record->resize_time;
        }
        progress.ended = false;
        meter_advance(context->meter, run, progress, context->now);
    }
    invalidate_owner_of(run->spec);
    invalidate_owner_of(spec);
    meter_set_spec(context->meter, run, spec);
    run->fingerprint = fingerprint(context, record);
}

static bool has_run(const job_record_t *record, bool ending)
{
    if (!record->nodes || !record->start_time || IS_JOB_REVOKED(record))
        return false;
    if (IS_JOB_RUNNING(record) || IS_JOB_SUSPENDED(record))
        return true;
    /* A requeued job that is cancelled in the queue keeps the nodes of its last run. */
    return (ending || IS_JOB_FINISHED(record)) &&
           (record->end_time > record->start_time || !record->restart_cnt);
}

bool runs_observe(const struct context *context, job_record_t *record, bool ending)
{
    if (!has_run(record, ending) && !(ending && runs_find(context, record)))
        return true;
    bool ended = ending || IS_JOB_FINISHED(record);
    if (!ended) {
        time_limit_enforce(record);
        note_readiness(record, context->now);
    }
    struct run_progress progress = read_progress(record, ended, context->now);
    struct run *run = runs_find(context, record);
    if (!run) {
        const struct identity *owner = names_peek(record->user_id);
        if (!owner)
            return false;
        struct run_spec *spec = resources_read(context, record, owner);
        if (!spec)
            return true;
        invalidate_owner_of(spec);
        if (metering_has_recovered() || (!progress.ended && IS_JOB_POWER_UP_NODE(record)))
            run = meter_begin(context->meter, spec);
        else
            run = meter_recover(context->meter, spec, progress);
        run->fingerprint = fingerprint(context, record);
    }
    run->seen = sweep_number();
    if (!run->spec)
        return true;
    /* By now Slurm has applied the update, or has refused it. */
    if (run->foreseen) {
        invalidate_owner_of(run->spec);
        meter_foresee(context->meter, run, NULL);
    }
    /* Once a job has finished, Slurm takes its record apart. */
    if ((ending || !progress.ended) && run->fingerprint != fingerprint(context, record))
        update_spec(context, record, run, progress);
    if (progress.ended || progress.limit != run->progress.limit)
        invalidate_owner_of(run->spec);
    meter_advance(context->meter, run, progress, context->now);
    return true;
}
