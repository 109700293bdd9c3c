/* Reads the times and durations in a row of sacct's output. Private to the reader. */
#ifndef TOOLS_FORMATS_SACCT_TIMES_H
#define TOOLS_FORMATS_SACCT_TIMES_H

#include "tools/formats/sacct.h"

/* Fills in the row's time limit, its times and its `seconds`. Fails as sacct_read_values does. */
const char *sacct_read_times(struct sacct_row *row, GTimeZone *zone, enum sacct_column *bad);

/* Reads one time as sacct and sacctmgr write it; 0 for Unknown. Returns NULL, or else what is wrong
 * with it. */
const char *sacct_read_time(const char *text, GTimeZone *zone, time_t *at);

#endif
