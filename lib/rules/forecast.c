/* Tells whoever submits a job that it will have to wait, for what, and until when. */
#include "lib/rules/forecast.h"

#include <string.h>

#include "lib/accounting/meter.h"
#include "lib/gate/outlook.h"

/* Saying until when takes a look at each run. With more than this, a request has no time for it. */
#define RUNS_MAX 20000

/* The names in a comma list, or one NULL if there is no list. */
static GPtrArray *choices_in(const char *list)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) each = g_strsplit(list ? list : "", ",", -1);
    for (GStrv name = each; *name; name++)
        g_ptr_array_add(names, g_strdup(*name));
    if (!names->len)
        g_ptr_array_add(names, NULL);
    return names;
}

static struct job *charged_copy(const struct context *context, const struct job *job)
{
    struct job *copy = job_copy(job);
    job_ensure_account(context->policy, copy);
    return copy;
}

/* Fills in `queued`, with the job and the first `others` of the `earlier` components. */
static bool lacks_room(const struct context *context, const struct job *job,
                       const GPtrArray *earlier, guint others, struct queued_job *queued,
 struct obstacle *obstacle)
{
    queued_job_init(queued, charged_copy(context, job), true, others + 1);
    for (guint i = 0; i < others; i++) {
        const struct partition *partition =
            job_first_partition(earlier->pdata[i], context->cluster);
        if (partition)
            queued_job_add(context, queued, charged_copy(context, earlier->pdata[i]), true,
                           partition);
    }
    g_autoptr(GPtrArray) qos = choices_in(job->qos);
    g_autoptr(GPtrArray) reservations = choices_in(job->reservation);
    return queued_job_lacks_room(context, queued, &(struct choices){qos, reservations}, obstacle);
}

/* Of a heterogeneous job, only the first component that does not fit says so. */
static bool was_told(const struct context *context, const GPtrArray *earlier)
{
    if (!earlier || !earlier->len)
        return false;
    struct queued_job queued;
    guint last = earlier->len - 1;
    bool lacks = lacks_room(context, earlier->pdata[last], earlier, last, &queued, &(struct obstacle){0});
    queued_job_clear(&queued);
    return lacks;
}

/* 2027-01-31 22:00 */
static struct shown show_moment(const struct context *context, time_t at)
{
    struct shown shown = show_instant(context->policy->zone, at);
    shown.text[strlen("2027-01-31")] = ' ';
    shown.text[strlen("2027-01-31 22:00")] = '\0';
    return shown;
}

/* The job has no priority yet, so it may turn out to outrank a job for which room is kept. */
static void append_cause(GString *text, const struct context *context,
                         const struct hindrance *hindrance)
{
    const struct obstacle *obstacle = &hindrance->obstacle;
    g_string_append_printf(text, " wait for the %s ", obstacle->cap ? "cap" : "allocation");
    if (!obstacle->kept) {
        g_autofree char *words = obstacle_describe(obstacle, context->policy);
        g_string_append_printf(text, "%s.", words);
        return;
    }
    g_string_append_printf(text, "%s, unless it outranks the job for which %s kept", obstacle->name,
                           obstacle->cap ? "room is" : "hours are");
    if (obstacle->cap && hindrance->passes_by != UNLIMITED && hindrance->passes_by > context->now)
        g_string_append_printf(text, " until %s", show_moment(context, hindrance->passes_by).text);
    g_string_append_c(text, '.');
}

static void append_end(GString *text, const struct context *context,
                       const struct hindrance *hindrance)
{
    const struct obstacle *obstacle = &hindrance->obstacle;
    if (obstacle->kept || obstacle->never)
        return;
    if (hindrance->passes_by == UNLIMITED) {
        if (obstacle->cap)
            g_string_append(text, " A job in its way has no known end.");
        return;
    }
    struct shown until = show_moment(context, hindrance->passes_by);
    if (obstacle->cap)
        g_string_append_printf(text, " The jobs in its way may run until %s.", until.text);
    else if (obstacle->shortfall.cover == COVER_NO_AWARD)
        g_string_append_printf(text, " That lasts until %s.", until.text);
    else
        g_string_append_printf(
            text, " That lasts until %s, unless hours are given back or granted.", until.text);
}

static GString *first_words(const struct queued_job *queued)
{
    const struct job *job = queued->components->job;
    if (job->interactive)
        return g_string_new("This job will");
    if (job->array_tasks > 1)
        return g_string_new("Its first task would");
    return g_string_new("This job would");
}

static void tell_briefly(const struct context *context, const struct queued_job *queued,
                         const struct obstacle *obstacle, struct verdict *verdict)
{
    g_autoptr(GString) text = first_words(queued);
    append_cause(text, context, &(struct hindrance){*obstacle, UNLIMITED});
    verdict_add(verdict, FINDING_WARNING, NULL, false, "%s", text->str);
}

static void tell(const struct context *context, struct queued_job *queued,
                 const struct obstacle *obstacle, struct verdict *verdict)
{
    if (g_hash_table_size(context->meter->runs) > RUNS_MAX) {
        tell_briefly(context, queued, obstacle, verdict);
        return;
    }
    int64_t minutes = outlook_time_that_fits(context, queued);
    g_autoptr(GArray) hindrances = outlook_hindrances(context, queued);
    for (guint i = 0; i < hindrances->len; i++) {
        const struct hindrance *hindrance = &g_array_index(hindrances, struct hindrance, i);
        g_autoptr(GString) text = first_words(queued);
        append_cause(text, context, hindrance);
        append_end(text, context, hindrance);
        verdict_add(verdict, FINDING_WARNING, NULL, false, "%s", text->str);
    }
    if (minutes)
        verdict_add(verdict, FINDING_WARNING, NULL, false,
                    "With --time=%s or less, it would not have to wait for that.",
                    show_time(minutes).text);
}

void forecast_add(const struct context *context, const struct submission *submission,
                  const struct job *job, struct verdict *verdict)
{
    if (!(job->interactive || job->options.explain) || job->begin > context->now ||
        !gate_is_needed(context->policy) || verdict_refusal(verdict))
        return;
    /* Slurm is about to refuse it, and the account's balance is not for this user to see. */
    if (submission->no_association)
        return;
    const GPtrArray *earlier = submission->earlier;
    guint others = 0;
    if (earlier)
        others = earlier->len;
    struct queued_job queued;
    struct obstacle obstacle;
    if (lacks_room(context, job, earlier, others, &queued, &obstacle) && !was_told(context, earlier))
        tell(context, &queued, &obstacle, verdict);
    queued_job_clear(&queued);
}
