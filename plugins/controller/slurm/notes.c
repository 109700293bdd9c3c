/* Notes that we keep on a job, in its SPANK environment. */
#include "plugins/controller/slurm/notes.h"

#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "lib/util/quantity.h"
#include "plugins/controller/runtime/lock_check.h"

/* Slurm puts "SPANK_" before any entry that lacks it. */
#define SPANK_PREFIX "SPANK_"
#define NOTE_PREFIX SPANK_PREFIX "SITEPOLICY_NOTE_"

static const char *value_of(const char *entry, const char *key)
{
    size_t length = strlen(key);
    if (!entry || strncmp(entry, NOTE_PREFIX, strlen(NOTE_PREFIX)) != 0)
        return NULL;
    entry += strlen(NOTE_PREFIX);
    if (strncmp(entry, key, length) != 0 || entry[length] != '=')
        return NULL;
    return entry + length + 1;
}

static void append(char ***entries, uint32_t *count, const char *key, const char *value)
{
    xrecalloc(*entries, *count + 2, sizeof(char *));
    /* Each submission comes here, on a new thread, where printf is slow to warm up. */
    char *entry = xmalloc(sizeof NOTE_PREFIX + strlen(key) + strlen("=") + strlen(value));
    g_stpcpy(g_stpcpy(g_stpcpy(g_stpcpy(entry, NOTE_PREFIX), key), "="), value);
    (*entries)[(*count)++] = entry;
}

static void drop(char **entries, uint32_t *count, uint32_t index)
{
    xfree(entries[index]);
    (*count)--;
    memmove(&entries[index], &entries[index + 1], (*count - index) * sizeof(char *));
    entries[*count] = NULL;
}

void notes_clear(job_desc_msg_t *request)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < request->spank_job_env_size; i++) {
        char *entry = g_steal_pointer(&request->spank_job_env[i]);
        if (entry && !g_str_has_prefix(entry, NOTE_PREFIX) &&
            !g_str_has_prefix(entry, &NOTE_PREFIX[strlen(SPANK_PREFIX)]))
            request->spank_job_env[kept++] = entry;
        else
            xfree(entry);
    }
    request->spank_job_env_size = kept;
    if (!kept)
        xfree(request->spank_job_env);
}

void notes_add(job_desc_msg_t *request, const char *key, const char *value)
{
    append(&request->spank_job_env, &request->spank_job_env_size, key, value);
}

const char *note_get(const job_record_t *record, const char *key)
{
    const char *value = NULL;
    for (uint32_t i = 0; !value && i < record->spank_job_env_size; i++)
        value = value_of(record->spank_job_env[i], key);
    return value;
}

void note_set(job_record_t *record, const char *key, const char *value)
{
    NEEDS_SLURM_LOCK();
    if (!g_strcmp0(note_get(record, key), value))
        return;
    for (uint32_t i = record->spank_job_env_size; i-- > 0;)
        if (value_of(record->spank_job_env[i], key))
            drop(record->spank_job_env, &record->spank_job_env_size, i);
    if (value)
        append(&record->spank_job_env, &record->spank_job_env_size, key, value);
    /* When Slurm splits an array, it copies this only if it has entries, and shares it otherwise.
     */
    if (!record->spank_job_env_size)
        xfree(record->spank_job_env);
}

int64_t note_get_number(const job_record_t *record, const char *key)
{
    const char *text = note_get(record, key);
    if (!text)
        return UNSET;
    return g_ascii_strtoll(text, NULL, 10);
}

void note_set_number(job_record_t *record, const char *key, int64_t value)
{
    if (value == UNSET) {
        note_set(record, key, NULL);
        return;
    }
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, value);
    note_set(record, key, text);
}
