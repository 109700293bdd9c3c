/* The points that on_priority hooks give a job. */
#include "plugins/controller/priority/points.h"

#include <string.h>

#include "lib/job/alike.h"
#include "lib/lua/hooks.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/notes.h"

#define NOTE_UNSCORED "UNSCORED"
#define NOTE_SCORED_AS "SCORED_AS" /* the digest of the identity that the hooks saw */

#define SHARED_US G_TIME_SPAN_SECOND

/* The last job that the hooks ran on. For a moment, the tasks of its array that are like it take
 * the same points. Guarded by the state. */
static struct {
    uint32_t array_id;
    unsigned generation;
    gint64 at;
    struct job *job;
    char *note;
} last;

bool points_have_hooks(const struct context *context)
{
    return context->hooks && hooks_names(context->hooks, true)->len;
}

int64_t points_of(const struct context *context, const job_record_t *record)
{
    if (!points_have_hooks(context))
        return 0;
    const char *note = note_get(record, NOTE_POINTS);
    if (!note)
        return 0;
    return g_ascii_strtoll(note, NULL, 10);
}

const char *points_remarks(const job_record_t *record)
{
    NEEDS_STATE();
    const char *note = note_get(record, NOTE_POINTS);
    if (!note || !strchr(note, '\n'))
        return NULL;
    return strchr(note, '\n') + 1;
}

/* Returns the text of NOTE_POINTS, or NULL if the hooks are to be run again. */
static char *run_hooks(const struct context *context, const struct job *job, bool last_try)
{
    g_autoptr(verdict_t) verdict = verdict_create();
    int64_t points = hooks_on_priority(context, job, verdict);
    if (hooks_ran_out(context->hooks) && !last_try)
        return NULL;
    verdict_log_findings(job, verdict);
    GString *note = g_string_new(NULL);
    g_string_printf(note, "%" G_GINT64_FORMAT, (gint64)points);
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->kind != FINDING_REMARK || finding->audit)
            continue;
        g_autofree char *line = finding_line(finding);
        g_string_append_printf(note, "\n%s", line);
    }
    return g_string_free(note, FALSE);
}

static bool is_like_last(const struct context *context, uint32_t array_id, const struct job *job)
{
    return last.job && last.array_id == array_id && last.generation == context->generation &&
           g_get_monotonic_time() - last.at < SHARED_US && jobs_alike(last.job, job, context->now);
}

bool points_work_out(const struct context *context, job_record_t *record, const struct job *job,
                     const struct identity *owner, bool last_try)
{
    NEEDS_STATE();
    if (points_have_hooks(context)) {
        uint32_t array_id = record->job_id;
        if (record->array_job_id)
            array_id = record->array_job_id;
        if (!is_like_last(context, array_id, job)) {
            char *note = run_hooks(context, job, last_try);
            if (!note)
                return false;
            job_destroy(last.job);
            g_free(last.note);
            last.array_id = array_id;
            last.generation = context->generation;
            last.at = g_get_monotonic_time();
            last.job = job_copy(job);
            last.note = note;
        }
        note_set(record, NOTE_POINTS, last.note);
        note_set_number(record, NOTE_SCORED_AS, owner->digest);
    }
    note_set(record, NOTE_UNSCORED, NULL);
    return true;
}

bool points_are_due(const struct context *context, const job_record_t *record,
                    const struct identity *owner)
{
    if (note_get(record, NOTE_UNSCORED))
        return true;
    /* Points given under a name are better than any that its number would get. */
    if (!points_have_hooks(context) || !owner->named)
        return false;
    int64_t scored_as = note_get_number(record, NOTE_SCORED_AS);
    return scored_as != UNSET && scored_as != owner->digest;
}

void points_postpone(job_record_t *record)
{
    NEEDS_STATE();
    note_set(record, NOTE_UNSCORED, "");
}
