/* Moves a queued job to other partitions, through Slurm's own update. */
#include "plugins/controller/gate/move.h"

#include "plugins/controller/gate/parking.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/notes.h"

const char *move_home_of(job_record_t *record)
{
    if (!note_get(record, NOTE_HOME) || !record->partition)
        return NULL;
    if (!note_get(record, NOTE_LOWER))
        note_set(record, NOTE_LOWER, record->partition);
    if (!partitions_alike(note_get(record, NOTE_LOWER), record->partition)) {
        note_set(record, NOTE_HOME, NULL);
        note_set(record, NOTE_LOWER, NULL);
    }
    return note_get(record, NOTE_HOME);
}

void move_make(const struct move *move)
{
    NEEDS_NO_STATE();
    job_record_t *record = find_job_record(move->job_id);
    if (!record || !IS_JOB_PENDING(record) || xstrcmp(record->partition, move->from) != 0 ||
        slurmctld_config.shutdown_time)
        return;
    job_desc_msg_t *request = xmalloc(sizeof *request);
    slurm_init_job_desc_msg(request);
    REQUEST_JOB_ID(request) = move->job_id;
    request->user_id = record->user_id;
    request->partition = xstrdup(move->to);
    if (move->time == UNLIMITED)
        request->time_limit = INFINITE;
    else if (move->time != UNSET)
        request->time_limit = (uint32_t)move->time;
    slurm_msg_t message;
    slurm_msg_t_init(&message);
    message.data = request;
    /* Slurm lets nobody update a crontab's job. */
    uint64_t cron = record->bit_flags & CRON_JOB;
    record->bit_flags &= ~cron;
    update_job(&message, slurm_conf.slurm_user_id, false);
    record->bit_flags |= cron;
    slurm_free_job_desc_msg(request);

    /* Slurm may report a fault, such as a partition that is down, and move the job all the same. */
    if (!xstrcmp(record->partition, move->from)) {
        debug("sitepolicy: Slurm will not move job %u to %s", move->job_id, move->to);
        return;
    }
    note_set(record, NOTE_HOME, move->home);
    if (move->home)
        note_set(record, NOTE_LOWER, record->partition);
    else
        note_set(record, NOTE_LOWER, NULL);
    if (is_parked(record))
        unpark(record);
    info("sitepolicy: moved job %u from %s to %s: its account has %s", move->job_id, move->from,
         move->to, move->home ? "used up its hours" : "hours again");
}
