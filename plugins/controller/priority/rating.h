/* Works out a queued job's points by the priority formula. All of this needs the job lock and the
 * state. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_RATING_H
#define PLUGINS_CONTROLLER_PRIORITY_RATING_H

#include "lib/priority/formula.h"
#include "plugins/controller/priority/profiles.h"

/* A job's points, and all that went into them. */
struct rating {
    struct candidate candidate;
    struct score score;
    double half;
    struct period period;
};

/* False if its owner's name is not known yet. */
bool rate_job(const struct context *context, const job_record_t *record, struct rating *rating);

/* What follows are its steps, for a refresh that works out once what jobs have in common. */

/* Reads the job afresh. */
struct profile *rating_make_profile(const struct context *context, const job_record_t *record,
                                    const struct job *job, const struct identity *owner);
/* Makes the profile only if there is none. NULL if its owner's name is not known yet. */
struct profile *rating_profile(const struct context *context, const job_record_t *record);
struct period rating_period(const struct context *context);
void rating_look_up_standing(const struct context *context, struct payer *payer);
struct candidate rating_candidate(const struct profile *profile, const job_record_t *record,
                                  time_t now);

/* Slurm's site factor for so many points. */
uint32_t rating_site_factor(const struct context *context, int64_t points);

#endif
