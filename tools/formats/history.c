/* Reads past jobs from a decision log or from sacct's output. */
#include "tools/formats/history.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/policy/decision_log.h"
#include "lib/util/text.h"
#include "tools/formats/sacct_caveats.h"
#include "tools/formats/sacct_job.h"

#define LOG_LINE_MAX (1 << 20)
#define BLANK_LINES_MAX 50 /* above the first line of a log */

struct history {
    FILE *file;
    const char *name;
    const struct cluster *cluster;
    struct past_job job;
    struct sacct_reader *sacct; /* NULL for a log, which has the rest */
    char *buffer;
    json_t *line;
    struct decision decision;
    int64_t size, done, updates;
    bool cut_short;
};

G_GNUC_PRINTF(2, 3) static void *refuse(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *line = printable(text);
    g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, line);
    return NULL;
}

/* Looks past a BOM and blank lines. It puts the lines back, so that later ones keep their
 * numbers. */
static bool starts_as_log(FILE *file)
{
    int first = getc(file);
    if (first == 0xEF && getc(file) == 0xBB && getc(file) == 0xBF)
        first = getc(file);
    int blank_lines = 0;
    for (; g_ascii_isspace(first) && blank_lines < BLANK_LINES_MAX; first = getc(file))
        if (first == '\n')
            blank_lines++;
    ungetc(first, file);
    for (; blank_lines > 0; blank_lines--)
        ungetc('\n', file);
    return first == '{';
}

static bool has_columns(const struct history *history, GError **error)
{
    const struct sacct_reader *sacct = history->sacct;
    const char *missing = NULL;
    if (!sacct_has(sacct, SACCT_USER))
        missing = "User";
    else if (!sacct_has(sacct, SACCT_SUBMIT) && !sacct_has(sacct, SACCT_START))
        missing = "Submit";
    else if (!sacct_has(sacct, SACCT_REQ_TRES) && !sacct_has(sacct, SACCT_ALLOC_TRES) &&
             !sacct_has(sacct, SACCT_REQ_CPUS) && !sacct_has(sacct, SACCT_ALLOC_CPUS))
        missing = "ReqTRES";
    if (missing)
        refuse(error, "%s has no column %s. Make it with: %s --format=%s", history->name, missing,
               SACCT_COMMAND, SACCT_FORMAT);
    return !missing;
}

struct history *history_open(FILE *file, const char *name, GTimeZone *zone,
                             const struct cluster *cluster, GError **error)
{
    struct history *history = g_new(struct history, 1);
    *history = (struct history){.file = file, .name = name, .cluster = cluster};
    if (starts_as_log(file)) {
        struct stat status;
        if (fstat(fileno(file), &status) == 0)
            history->size = status.st_size;
        history->buffer = g_malloc(LOG_LINE_MAX);
        return history;
    }
    history->sacct = sacct_reader_create(file, name, zone, error);
    if (!history->sacct || !has_columns(history, error))
        g_clear_pointer(&history, history_close);
    return history;
}

static void forget_job(struct history *history)
{
    decision_clear(&history->decision);
    history->decision = (struct decision){0};
    g_clear_pointer(&history->line, json_decref);
}

void history_close(struct history *history)
{
    if (!history)
        return;
    forget_job(history);
    g_clear_pointer(&history->sacct, sacct_reader_destroy);
    g_free(history->buffer);
    g_free(history);
}

/* Whether the line in hand begins the output of sacct --json. A lone brace is no line of a log
 * either way, so the next line may be used up to find the first key. */
static bool starts_sacct_json(const struct history *history)
{
    char start[128];
    g_strlcpy(start, history->buffer, sizeof start);
    if (!strcmp(g_strstrip(start), "{") && !fgets(start + 1, sizeof start - 1, history->file))
        return false;
    return g_regex_match_simple("^{\\s*\"(meta|jobs)\"\\s*:", start, G_REGEX_RAW, 0);
}

static void *refuse_log_line(const struct history *history, GError **error, const char *before,
                             const char *fault)
{
    return refuse(error,
                  "%s:%" PRId64 ": this is not a line of a decision log: %s%s. Remove it, "
                  "or name the policy with --policy and the log as FILE.",
                  history->name, history->job.line, before, fault);
}

static const struct past_job *next_decision(struct history *history, GError **error)
{
    struct past_job *job = &history->job;
    for (; fgets(history->buffer, LOG_LINE_MAX, history->file); forget_job(history)) {
        job->line++;
        size_t length = strlen(history->buffer);
        history->done += (int64_t)length;
        if (!job->asked && starts_sacct_json(history))
            return refuse(error, "%s is the output of sacct --json. %s.", history->name,
                          SACCT_NOT_JSON);
        if (length == LOG_LINE_MAX - 1)
            return refuse(error, "%s:%" PRId64 ": the line is longer than %d MB.", history->name,
                          job->line, LOG_LINE_MAX >> 20);
        if (length && strspn(history->buffer, " \t\r\n") == length)
            continue;
        json_error_t mistake;
        history->line = json_loadb(history->buffer, length, 0, &mistake);
        history->cut_short =
            !history->line && feof(history->file) && (job->asked || history->updates);
        if (history->cut_short) /* the controller may be writing it */
            break;
        if (!history->line)
            return refuse_log_line(history, error, "", mistake.text);
        const char *bad_key = decision_from_json(history->line, &history->decision);
        if (bad_key)
            return refuse_log_line(history, error, "no valid ", bad_key);
        if (history->decision.is_start)
            continue;
        if (history->decision.asked->id) {
            history->updates++;
            continue;
        }
        job->submitted = history->decision.time;
        job->asked = history->decision.asked;
        job->submission.default_account = history->decision.default_account;
        job->submission.default_qos = history->decision.default_qos;
        return job;
    }
    if (ferror(history->file))
        return refuse(error, "cannot read %s: %s", history->name, g_strerror(errno));
    return NULL;
}

static const struct past_job *next_row(struct history *history, GError **error)
{
    const struct sacct_row *row = sacct_next(history->sacct, error);
    if (!row)
        return NULL;
    const char *const *text = row->text;
    if (!text[SACCT_USER])
        return refuse(error, "%s:%" PRId64 ": the job has no user.", history->name, row->line);
    time_t submitted = row->submit;
    if (!submitted)
        submitted = row->start;
    if (!submitted && sacct_has(history->sacct, SACCT_SUBMIT))
        return refuse(error, "%s:%" PRId64 ": the job has no time of submission.", history->name,
                      row->line);
    struct job *job = sacct_rebuild_job(row, history->cluster);
    history->decision.asked = job; /* so that forget_job frees it */
    history->job = (struct past_job){
        .id = row->id,
        .line = row->line,
        .submitted = submitted,
        .asked = job,
        .submission = {.default_account = job->user, .default_qos = text[SACCT_QOS]},
        .row = row,
    };
    return &history->job;
}

const struct past_job *history_next(struct history *history, GError **error)
{
    forget_job(history);
    if (history->sacct)
        return next_row(history, error);
    return next_decision(history, error);
}

double history_progress(const struct history *history)
{
    if (history->sacct)
        return sacct_progress(history->sacct);
    if (history->size <= 0)
        return -1;
    return (double)history->done / (double)history->size;
}

bool history_is_log(const struct history *history)
{
    return !history->sacct;
}

const struct sacct_reader *history_sacct(const struct history *history)
{
    return history->sacct;
}

void history_caveats(const struct history *history, const struct policy *policy, GPtrArray *lines)
{
    if (history->sacct)
        sacct_caveats(history->sacct, policy, lines);
    else
        add_line(lines, "A decision log holds only the jobs that were refused, rewritten or hit by "
                        "an audit, and not what they used. Replay sacct's output for the others, "
                        "and for who would have run out of hours.");
    if (history->updates)
        add_line(lines, "Updates of jobs are not replayed: the log has %" PRId64 ".",
                 history->updates);
    if (history->cut_short)
        add_line(lines, "The last line is not whole, and was left out.");
    if (policy->caps->len)
        add_line(lines, "A cap counts here only where a job alone exceeds it: waits are not "
                        "simulated. 'sitepolicy simulate' does that.");
}
