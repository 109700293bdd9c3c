/* The sweep: a pass over all jobs, about once a second. It meters those that run, parks those that
 * must wait, frees those that now fit, and has priorities refreshed.
 *
 * The gate's hooks alone keep a limit from being passed. The sweep is there so that nothing stays
 * wrong: every run is metered and every parked job is decided on again, even if an event was lost.
 * It lets go of the locks between slices, so it keeps job ids and never a record across them. */
#ifndef PLUGINS_CONTROLLER_GATE_SWEEP_H
#define PLUGINS_CONTROLLER_GATE_SWEEP_H

#include <stdint.h>

#include "lib/gate/parked.h"
#include "lib/job/identity.h"
#include "plugins/controller/runtime/worker.h"

extern struct worker sweeper;

/* Every function here but sweep_left_unsaved needs the state. */

/* Call before the sweeper starts. */
void sweep_prepare(void);

/* The number of the present pass. */
unsigned sweep_number(void);

/* Whether slurmctld is stopping, so that nothing more may be parked. */
bool sweep_is_closing(void);

/* The jobs that waited for each cap and allocation at the last pass; NULL before the first. */
const struct parked *sweep_parked(void);

/* Whether the user's running jobs all count under this name and these groups, which takes a whole
 * pass after a change. Until then the caps would see too little. False for NULL.
 */
bool sweep_has_counted(const struct identity *owner);

/* What the gate's hooks tell the sweep. */
void sweep_note_parked(uint32_t uid); /* a job of this user was parked for lack of room */
void sweep_note_deferred(void);       /* a job was turned away without being parked */
void sweep_note_room(void);           /* a run has ended, so a parked job may fit */

/* Whether its last turn freed jobs, which Slurm has then yet to save. */
bool sweep_left_unsaved(void);

#endif
