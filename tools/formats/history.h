/* Past jobs, one at a time, from a decision log or from sacct's output. */
#ifndef TOOLS_FORMATS_HISTORY_H
#define TOOLS_FORMATS_HISTORY_H

#include "lib/rules/judge.h"
#include "tools/formats/sacct.h"

struct past_job {
    const char *id; /* sacct's; NULL in a log, as a job is judged before it has one */
    int64_t line;
    time_t submitted;  /* 0 if it never started, and sacct was not asked for Submit */
    struct job *asked; /* from sacct, without groups, which the caller may fill in */
    struct submission submission;
    const struct sacct_row *row; /* NULL in a log */
};

/* Tells the two kinds of file apart by their first byte. Borrows all its arguments. */
struct history *history_open(FILE *file, const char *name, GTimeZone *zone,
                             const struct cluster *cluster, GError **error);
void history_close(struct history *history);

/* The next job, which lasts until the next call. NULL at the end, or with `error` set. */
const struct past_job *history_next(struct history *history, GError **error);

/* From 0 to 1; negative for a pipe. */
double history_progress(const struct history *history);

bool history_is_log(const struct history *history);
const struct sacct_reader *history_sacct(const struct history *history); /* NULL for a log */

/* The reader of sacct's output; NULL for a log. */
const struct sacct_reader *history_sacct(const struct history *history);

/* Adds a line (char *) for each thing that the file could not tell about `policy`. */
void history_caveats(const struct history *history, const struct policy *policy, GPtrArray *lines);

#endif
