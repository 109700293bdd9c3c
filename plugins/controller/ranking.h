/* Gives queued jobs their points, as Slurm's site factor, and keeps those up to date. */
#ifndef PLUGINS_CONTROLLER_RANKING_H
#define PLUGINS_CONTROLLER_RANKING_H

#include "lib/priority/formula.h"
#include "plugins/controller/slurm.h"

/* A job's points, and all that went into them. */
struct rating {
    struct candidate candidate;
    struct score score;
    double half;
    struct period period;
};

/* False if its owner's name is not known yet. Needs the job lock and the state, with a meter. */
bool ranking_rate(const struct setting *setting, const job_record_t *record, struct rating *rating);

/* For the sweeper. True if a priority changed. */
bool ranking_refresh_if_due(void);

/* How long the last refresh held Slurm's locks, in all. Needs the state. */
double ranking_refresh_seconds(void);

#endif
