/* Keeps queued jobs' points, which Slurm has as their site factor, up to date. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_REFRESH_H
#define PLUGINS_CONTROLLER_PRIORITY_REFRESH_H

#include <stdbool.h>

/* For the sweeper. True if a priority changed. */
bool refresh_priorities_if_due(void);

/* How long the last refresh held Slurm's locks, in all. Needs the state. */
double refresh_seconds(void);

#endif
