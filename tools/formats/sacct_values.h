/* Turns the texts of a row of sacct's output into values. Private to the reader. */
#ifndef TOOLS_FORMATS_SACCT_VALUES_H
#define TOOLS_FORMATS_SACCT_VALUES_H

#include "tools/formats/sacct.h"

/* Whether the row, of which only `text` is filled in, is of a job's step. */
bool sacct_is_step(const struct sacct_row *row);

/* Fills in the row from its `text`. On failure returns what is wrong with the column `bad`, and
 * the fix, as in "is not a number". */
const char *sacct_read_values(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad);

#endif
