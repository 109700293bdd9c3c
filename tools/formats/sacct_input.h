/* The state of the reader of sacct's output, and its input a line at a time. Private to the
 * reader. */
#ifndef TOOLS_FORMATS_SACCT_INPUT_H
#define TOOLS_FORMATS_SACCT_INPUT_H

#include "tools/formats/sacct.h"

#define NO_COLUMN (-1)

struct sacct_reader {
    FILE *file;
    const char *name;
    GTimeZone *zone;
    int64_t size, offset, line;

    char *delimiter;
    int columns;
    int place[SACCT_COLUMNS]; /* in the header, or NO_COLUMN */
    /* The places of the columns that hold free text, the likeliest to hold the delimiter first. */
    int free_place[SACCT_COLUMNS_MAX];
    int free_count;
    bool ignored[SACCT_COLUMNS];
    int64_t header_without_id; /* its line, or 0 */
    bool broken;               /* an error has left no way to find the next row */

    char text[SACCT_LINE_MAX + 2];  /* the row as read */
    char split[SACCT_LINE_MAX + 2]; /* a copy, cut into fields */
    struct sacct_row row;
};

/* Sets `error` to a message about the row in hand, and returns false. */
bool sacct_refuse(const struct sacct_reader *reader, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Reads a line, without its ending, into `text` from `at` on. False at the end or on an error. */
bool sacct_read_line(struct sacct_reader *reader, size_t at, GError **error);

#endif
