/* Runs past jobs through a candidate policy, and sums up what it would have done.
 *
 * sacct may give a job several rows, and files that were joined repeat rows. Still, each job
 * is judged once, and each second of a run is charged once. */
#ifndef TOOLS_SITEPOLICY_REPLAY_REPLAY_H
#define TOOLS_SITEPOLICY_REPLAY_REPLAY_H

#include <jansson.h>

#include "tools/common/offline_judge.h"
#include "tools/formats/history.h"

/* With an `old` site, only what differs from it is counted. `conf` may be NULL. Borrows all. */
struct replay *replay_create(const struct site *candidate, const struct site *old,
                             const struct slurm_conf *conf);
void replay_destroy(struct replay *replay);

/* The cluster on which jobs are judged. */
const struct cluster *replay_cluster(const struct replay *replay);

/* Call it once, before the first job of that history. */
void replay_begin(struct replay *replay, const struct history *history);

void replay_job(struct replay *replay, const struct past_job *job);

/* What `sitepolicy replay --json` prints. */
json_t *replay_report(const struct replay *replay, const struct history *history);

#endif
