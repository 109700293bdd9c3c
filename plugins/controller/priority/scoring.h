/* Scores a new or changed job: inside its request while the budget lasts, and otherwise afterwards,
 * on the sweeper's thread. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_SCORING_H
#define PLUGINS_CONTROLLER_PRIORITY_SCORING_H

#include <stdbool.h>
#include <stdint.h>

/* These two need the state. */
void scoring_enqueue(uint32_t job_id);
bool scoring_has_backlog(void);

/* For the sweeper: scores some of the backlog. True if it scored a job. */
bool scoring_catch_up(void);

#endif
