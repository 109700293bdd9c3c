/* Tells the meter what Slurm's records say of each run. */
#include "plugins/controller/runs.h"

#include "plugins/controller/digest.h"
#include "plugins/controller/placement.h"

struct run *runs_find(const job_record_t *record)
{
    struct run *run = meter_run(state.meter, record->job_id);
    return run && run->start == record->start_time ? run : NULL;
}

static uint64_t fingerprint(const job_record_t *record)
{
    uint64_t digest = placement_fingerprint(record);
    digest_number(&digest, state.generation);
    /* A name or a group that the directory gives late makes a new identity. */
    digest_number(&digest, (uintptr_t)names_peek(record->user_id));
    return digest;
}

static int64_t limit_in_seconds(int64_t minutes)
{
    return minutes == UNLIMITED ? UNLIMITED : minutes * 60;
}

/* Slurm stamps suspend_time at a resume too, and ends a suspended job at its suspend_time. Its
 * tot_sus_time is of no use: it goes on past that end. */
static struct progress read_progress(const job_record_t *record, bool ended, time_t now)
{
    struct progress progress = {
        .until = ended ? record->end_time : now,
        .limit = record->time_limit >= NO_VAL ? UNLIMITED : limit_in_seconds(record->time_limit),
        .suspended = !ended && IS_JOB_SUSPENDED(record),
        .ended = ended,
    };
    /* When its nodes have booted, Slurm gives the job a new start. */
    if (!ended && IS_JOB_POWER_UP_NODE(record))
        progress.until = record->start_time;
    time_t since = record->suspend_time ? record->suspend_time : record->start_time;
    progress.until = progress.suspended ? since : MAX(progress.until, since);
    progress.seconds = (record->suspend_time ? record->pre_sus_time : 0) + progress.until - since;
    return progress;
}

static void stir(const struct shape *shape)
{
    state_stir(shape->facts.user, shape->facts.account);
}

void runs_begin(const struct setting *setting, const job_record_t *record, struct shape *shape)
{
    stir(shape);
    struct progress start = {.until = shape->start, .limit = limit_in_seconds(shape->facts.time)};
    struct run *run = meter_begin(state.meter, shape);
    run->seen = state.sweep;
    run->fingerprint = fingerprint(record);
    meter_advance(state.meter, run, start, setting->now);
}

static void reshape(const struct setting *setting, job_record_t *record, struct run *run,
                    struct progress progress)
{
    const struct identity *owner = names_peek(record->user_id);
    struct shape *shape = owner ? placement_read(setting, record, owner) : NULL;
    if (!shape)
        return;
    /* What has run is charged in the old shape: up to a resize, or else up to now. A shape read as
     * the job began is only the best that could be told then. */
    if (run->counted || record->resize_time) {
        if (record->resize_time >= run->progress.until && record->resize_time < progress.until) {
            progress.seconds -= progress.until - record->resize_time;
            progress.until = record->resize_time;
        }
        progress.ended = false;
        meter_advance(state.meter, run, progress, setting->now);
    }
    stir(run->shape);
    stir(shape);
    meter_reshape(state.meter, run, shape);
    run->fingerprint = fingerprint(record);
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

bool runs_observe(const struct setting *setting, job_record_t *record, bool ending)
{
    if (!has_run(record, ending) && !(ending && runs_find(record)))
        return true;
    struct progress progress =
        read_progress(record, ending || IS_JOB_FINISHED(record), setting->now);
    struct run *run = runs_find(record);
    if (!run) {
        const struct identity *owner = names_peek(record->user_id);
        if (!owner)
            return false;
        struct shape *shape = placement_read(setting, record, owner);
        if (!shape)
            return true;
        stir(shape);
        run = state.primed || (!progress.ended && IS_JOB_POWER_UP_NODE(record))
                  ? meter_begin(state.meter, shape)
                  : meter_recover(state.meter, shape, progress);
        run->fingerprint = fingerprint(record);
    }
    run->seen = state.sweep;
    if (!run->shape)
        return true;
    /* Once a job has finished, Slurm takes its record apart. */
    if ((ending || !progress.ended) && run->fingerprint != fingerprint(record))
        reshape(setting, record, run, progress);
    if (progress.ended || progress.limit != run->progress.limit)
        stir(run->shape);
    meter_advance(state.meter, run, progress, setting->now);
    return true;
}
