/* The state that the three controller plugins share, and the one mutex that guards it.
 *
 * Lock order: Slurm's locks, then the state's. Never take one of Slurm's, or touch the disk,
 * while holding the state. */
#ifndef PLUGINS_CONTROLLER_STATE_H
#define PLUGINS_CONTROLLER_STATE_H

#include "lib/rules/setting.h"
#include "lib/rules/verdict.h"
#include "plugins/controller/slurm.h"

/* Takes the mutex and fills in `setting`, which holds until state_leave. Its policy is NULL if no
 * good one was ever loaded. The caller holds Slurm's node and partition locks. */
void state_enter(struct setting *setting);
void state_leave(void);

/* Counts the verdict for the metrics, and logs it. `asked` is the job as it came, and `job` as it
 * was left. A refused update is kept for `sitepolicy why`. Call with the state held. */
void state_report(const struct setting *setting, const struct job *asked, const struct job *job,
                  const struct verdict *verdict);

#endif
