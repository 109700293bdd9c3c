/* Keeps queued jobs' points, which Slurm has as their site factor, up to date. */
#ifndef PLUGINS_CONTROLLER_RANKING_H
#define PLUGINS_CONTROLLER_RANKING_H

#include <stdbool.h>

/* For the sweeper. True if a priority changed. */
bool ranking_refresh_if_due(void);

/* How long the last refresh held Slurm's locks, in all. Needs the state. */
double ranking_refresh_seconds(void);

#endif
