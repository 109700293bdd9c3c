/* Finds the header of sacct's output, which gives the delimiter and the columns. Private to
 * the reader. */
#ifndef TOOLS_FORMATS_SACCT_HEADER_H
#define TOOLS_FORMATS_SACCT_HEADER_H

#include "tools/formats/sacct.h"

/* Reads up to and including the first header. */
bool sacct_find_header(struct sacct_reader *reader, GError **error);

/* Files that have been joined have a header each. Returns whether the line in hand is one, and sets
 * `error`, which must not be NULL, if it does not name the same columns as the first. */
bool sacct_take_later_header(struct sacct_reader *reader, GError **error);

#endif
