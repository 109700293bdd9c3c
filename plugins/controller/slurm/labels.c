/* A run keeps the labels that it started with. */
#include "plugins/controller/slurm/labels.h"

#include "plugins/controller/slurm/notes.h"

#define NOTE_NAME "RUN_NAME"
#define NOTE_RESERVATION "RUN_RESERVATION"
#define NOTE_LIMIT "RUN_TIME"
#define NOTE_MEMORY "RUN_MEMORY"

static const char *const keys[] = {NOTE_NAME, NOTE_RESERVATION, NOTE_LIMIT, NOTE_MEMORY};

static const char *kept_text(job_record_t *record, const char *key, const char *present)
{
    if (!note_get(record, key))
        note_set(record, key, present ? present : "");
    const char *text = note_get(record, key);
    if (!*text)
        return NULL;
    return text;
}

static int64_t kept_number(job_record_t *record, const char *key, int64_t present)
{
    if (!note_get(record, key))
        note_set_number(record, key, MAX(present, 0));
    return note_get_number(record, key);
}

void labels_apply(job_record_t *record, bool beginning, struct job_facts *facts)
{
    /* A job may have been requeued, and started again, while the plugins were not loaded. */
    bool running = IS_JOB_RUNNING(record) || IS_JOB_SUSPENDED(record);
    if (beginning || (running && note_get_number(record, NOTE_RUN) != record->restart_cnt)) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            note_set(record, keys[i], NULL);
        note_set_number(record, NOTE_RUN, record->restart_cnt);
    }
    facts->name = kept_text(record, NOTE_NAME, facts->name);
    facts->reservation = kept_text(record, NOTE_RESERVATION, facts->reservation);
    facts->time = kept_number(record, NOTE_LIMIT, facts->time);
    facts->memory = kept_number(record, NOTE_MEMORY, facts->memory);
}

void labels_release(job_record_t *record, const job_desc_msg_t *request)
{
    if (request->name)
        note_set(record, NOTE_NAME, NULL);
    if (request->reservation)
        note_set(record, NOTE_RESERVATION, NULL);
    if (request->time_limit != NO_VAL || request->end_time)
        note_set(record, NOTE_LIMIT, NULL);
    if (request->pn_min_memory != NO_VAL64)
        note_set(record, NOTE_MEMORY, NULL);
}

bool labels_are_missing(const job_record_t *record)
{
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (!note_get(record, keys[i]))
            return true;
    return false;
}
