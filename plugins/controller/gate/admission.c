/* Keeps `max.queued` exact when jobs are submitted side by side. */
#include "plugins/controller/gate/admission.h"

#include "lib/gate/census.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/lineup.h"
#include "plugins/controller/slurm/notes.h"

/* The note has a line for each of these. The account comes last, as it may hold anything. */
enum note_line {
    LINE_TASKS,
    LINE_CAPS, /* their numbers, with spaces between */
    LINE_ACCOUNT,
    LINES,
};

static bool is_enforced(const struct policy *policy, guint cap)
{
    return cap < policy->caps->len && !((struct cap *)policy->caps->pdata[cap])->audit;
}

bool admission_note(const struct context *context, job_desc_msg_t *request, const struct job *job)
{
    if (!context->census)
        return true;
    g_autoptr(job_t) charged = job_copy(job);
    job_ensure_account(context->policy, charged);
    g_autoptr(GArray) caps = census_caps_of(context, charged);
    g_autoptr(GString) numbers = g_string_new(NULL);
    for (guint i = 0; i < caps->len; i++) {
        guint cap = g_array_index(caps, guint, i);
        if (!lineup_is_complete() && is_enforced(context->policy, cap))
            return false;
        append_separated(numbers, " ", show_number(cap).text);
    }
    g_autofree char *note = g_strdup_printf(
        "%" G_GINT64_FORMAT "\n%s\n%s", MAX(job->array_tasks, 1), numbers->str, charged->account);
    if (caps->len)
        notes_add(request, NOTE_QUEUED, note);
    return true;
}

static GArray *read_numbers(const char *line)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    g_auto(GStrv) words = g_strsplit(line, " ", -1);
    for (GStrv word = words; *word; word++) {
        guint number = (guint)g_ascii_strtoull(*word, NULL, 10);
        g_array_append_val(numbers, number);
    }
    return numbers;
}

char *admission_count(const struct context *context, job_record_t *record, const char *user)
{
    g_auto(GStrv) lines = g_strsplit(or_empty(note_get(record, NOTE_QUEUED)), "\n", LINES);
    note_set(record, NOTE_QUEUED, NULL);
    if (!context->census || g_strv_length(lines) != LINES)
        return NULL;
    int64_t tasks = g_ascii_strtoll(lines[LINE_TASKS], NULL, 10);
    g_autoptr(GArray) caps = read_numbers(lines[LINE_CAPS]);
    for (guint i = 0; i < caps->len; i++) {
        guint number = g_array_index(caps, guint, i);
        if (!is_enforced(context->policy, number))
            continue;
        const struct cap *cap = context->policy->caps->pdata[number];
        const char *holder = census_holder(cap, user, lines[LINE_ACCOUNT]);
        if (!census_is_full(context, number, holder, tasks))
            continue;
        g_autofree char *text = census_describe_full(context, number, holder, tasks);
        g_autofree char *line = g_strdup_printf("%s [%s]", text, cap->name);
        return printable(line);
    }
    census_enter(context->census, record->job_id, caps, user, lines[LINE_ACCOUNT], tasks);
    return NULL;
}
