/* A progress bar on stderr, for terminals. */
#include "tools/common/progress.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define BAR_WIDTH 30
#define REDRAW_INTERVAL (G_USEC_PER_SEC / 5)

struct progress_bar progress_start(const char *label)
{
    return (struct progress_bar){
        .label = label,
        .terminal = isatty(STDERR_FILENO),
        .next = g_get_monotonic_time() + REDRAW_INTERVAL,
    };
}

void progress_show(struct progress_bar *progress, double fraction)
{
    if (!progress->terminal || g_get_monotonic_time() < progress->next)
        return;
    progress->next = g_get_monotonic_time() + REDRAW_INTERVAL;
    progress->shown = true;

    char bar[BAR_WIDTH + 1] = "";
    int marker = (int)(progress->next / REDRAW_INTERVAL % BAR_WIDTH);
    memset(bar, '.', BAR_WIDTH);
    if (fraction < 0)
        bar[marker] = '#';
    for (int i = 0; i < BAR_WIDTH && i < fraction * BAR_WIDTH; i++)
        bar[i] = '#';
    fprintf(stderr, "\r%s [%s]", progress->label, bar);
    if (fraction >= 0)
        fprintf(stderr, " %3d%%", (int)(MIN(fraction, 1) * 100));
}

void progress_clear(struct progress_bar *progress)
{
    if (progress->shown)
        fputs("\r\033[K", stderr);
    progress->shown = false;
}
