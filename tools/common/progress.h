/* A progress bar on stderr. It shows only on a terminal, and only after a short delay. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress_bar {
    const char *label;
    bool terminal, shown;
    int64_t next; /* when to draw it, on the monotonic clock */
};

struct progress_bar progress_start(const char *label);

/* `fraction` is from 0 to 1, or negative if the total is not known, as for a pipe. Cheap enough
 * to call for every row. */
void progress_show(struct progress_bar *progress, double fraction);

/* Wipes the bar. Call it before printing anything else; progress_show may follow. */
void progress_clear(struct progress_bar *progress);

#endif
