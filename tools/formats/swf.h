/* Reads the Standard Workload Format of the Parallel Workloads Archive a job at a time. It has
 * comments that start with ';', and for each job a line of 18 numbers, where -1 means unknown. */
#ifndef TOOLS_FORMATS_SWF_H
#define TOOLS_FORMATS_SWF_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define SWF_LINE_MAX (1 << 20) /* bytes */

/* In the order of the line. Times are in seconds, and memory in kilobytes for each processor. */
enum swf_field {
    SWF_JOB,
    SWF_SUBMIT,
    SWF_WAIT,
    SWF_RUN_TIME,
    SWF_PROCESSORS,
    SWF_CPU_TIME,
    SWF_USED_MEMORY,
    SWF_REQUESTED_PROCESSORS,
    SWF_REQUESTED_TIME,
    SWF_REQUESTED_MEMORY,
    SWF_STATUS,
    SWF_USER,
    SWF_GROUP,
    SWF_EXECUTABLE,
    SWF_QUEUE,
    SWF_PARTITION,
    SWF_PRECEDING_JOB,
    SWF_THINK_TIME,
    SWF_FIELDS,
};

struct swf_row {
    int64_t line;
    /* Rounded up, or UNSET. The time of submission has the header's UnixStartTime added. */
    int64_t of[SWF_FIELDS];
};

/* Whether the file begins as SWF does. It puts back all that it reads. */
bool swf_is_next(FILE *file);

/* Borrows both. Messages start with `name`. */
struct swf_reader *swf_reader_create(FILE *file, const char *name);
void swf_reader_destroy(struct swf_reader *reader);

/* The next job, which lasts until the next call. NULL at the end, or with `error` set. */
const struct swf_row *swf_next(struct swf_reader *reader, GError **error);

/* After an error: whether it was in one line only, so that the later ones can still be read. */
bool swf_can_go_on(const struct swf_reader *reader);

/* Whether the row is of one part of a job that was swapped out, and has a row of its own too. */
bool swf_is_part(const struct swf_row *row);

/* How much of the file has been read, from 0 to 1; negative for a pipe. */
double swf_progress(const struct swf_reader *reader);

#endif
