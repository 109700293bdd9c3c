/* A queued job's true time limit, and cutting it to what its account can pay for. */
#include "plugins/controller/slurm/time_limit.h"

#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"

static bool has_no_reserve(const job_record_t *record)
{
    return record->qos_ptr && (record->qos_ptr->flags & QOS_FLAG_NO_RESERVE);
}

/* Of several QOSs, the record shows only the one that Slurm tried last. */
static bool can_be_lowered(const job_record_t *record)
{
    return record->time_min || has_no_reserve(record) || QOS_LIST(record);
}

static bool looks_lowered(const job_record_t *record)
{
    return record->time_limit == record->time_min || record->time_limit == 1;
}

void time_limit_note(job_record_t *record)
{
    if (can_be_lowered(record))
        note_set_number(record, NOTE_TIME, record->time_limit);
    else
        note_set(record, NOTE_TIME, NULL);
}

void time_limit_note_new(job_record_t *record)
{
    time_limit_note(record);
    if (record->time_min)
        note_set_number(record, NOTE_FIRST_TIME, record->time_limit);
}

void time_limit_note_update(job_record_t *record, const job_desc_msg_t *request, bool by_operator)
{
    if (!IS_JOB_PENDING(record)) {
        if (by_operator && (request->time_limit != NO_VAL || request->end_time))
            note_set(record, NOTE_PAID_TIME, NULL);
        return;
    }
    if (request->time_min != NO_VAL)
        note_set(record, NOTE_FIRST_TIME, NULL);
    /* Slurm may yet refuse the update, so the longer limit holds until the next sweep. */
    uint32_t longer = record->time_limit;
    if (request->time_limit != NO_VAL && (longer == NO_VAL || request->time_limit > longer))
        longer = request->time_limit;
    if (can_be_lowered(record) || request->time_min != NO_VAL || request->qos)
        note_set_number(record, NOTE_TIME, longer);
}

void time_limit_read(const job_record_t *record, struct job *job)
{
    if (!IS_JOB_PENDING(record))
        return;
    int64_t noted = UNSET;
    if (looks_lowered(record))
        noted = note_get_number(record, NOTE_TIME);
    if (noted != UNSET)
        job->time = minutes_from_slurm((uint32_t)noted);
    if (!record->time_min)
        return;
    int64_t first = note_get_number(record, NOTE_FIRST_TIME);
    if (first != UNSET && first != NO_VAL && job->time > minutes_from_slurm((uint32_t)first))
        job->time_min = UNSET;
}

static bool is_longer(const job_record_t *record, int64_t minutes)
{
    return minutes < NO_VAL && record->time_limit > minutes;
}

static void set_limit(job_record_t *record, int64_t minutes)
{
    record->time_limit = (uint32_t)minutes;
    job_end_time_reset(record);
    last_job_update = time(NULL);
}

bool time_limit_grant(job_record_t *record, int64_t minutes)
{
    if (!can_be_lowered(record) || minutes >= NO_VAL) {
        note_set(record, NOTE_PAID_TIME, NULL);
        return false;
    }
    if (is_longer(record, minutes))
        set_limit(record, minutes);
    note_set_number(record, NOTE_PAID_TIME, minutes);
    return true;
}

void time_limit_enforce(job_record_t *record)
{
    if (!can_be_lowered(record))
        return;
    int64_t minutes = note_get_number(record, NOTE_PAID_TIME);
    if (minutes == UNSET)
        return;
    note_set(record, NOTE_PAID_TIME, NULL);
    if (!is_longer(record, minutes))
        return;
    acct_policy_alter_job(record, (uint32_t)minutes);
    set_limit(record, minutes);
}
