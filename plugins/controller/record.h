/* From Slurm's job record to the plain job. */
#ifndef PLUGINS_CONTROLLER_RECORD_H
#define PLUGINS_CONTROLLER_RECORD_H

#include "lib/rules/setting.h"
#include "plugins/controller/names.h"
#include "plugins/controller/slurm.h"

/* The request that `record` now stands for, with its account resolved and in lower case. It comes
 * from what was asked, never from what a trial selection left behind. Needs the job read lock. */
struct job *job_from_record(const struct setting *setting, const job_record_t *record,
                            const struct identity *owner);

#endif
