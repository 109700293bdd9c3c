/* The sweep: a pass over all jobs, about once a second. It meters those that run, parks those that
 * must wait, frees those that now fit, and has priorities refreshed. */
#ifndef PLUGINS_CONTROLLER_GATE_SWEEP_H
#define PLUGINS_CONTROLLER_GATE_SWEEP_H

#include <stdint.h>

#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/worker.h"

extern struct worker sweeper;

/* Whether the user's running jobs all count under this name and these groups, which takes a whole
 * pass after a change. Until then the caps would see too little. False for NULL. Needs the state.
 */
bool sweep_has_counted(const struct identity *owner);

/* What the gate tells it, with the state held. */
void sweep_note_parked(uint32_t uid);
void sweep_note_deferred(void); /* a job was turned away without being parked */
void sweep_note_room(void);

/* Whether its last turn freed jobs, which Slurm has then yet to save. */
bool sweep_left_unsaved(void);

#endif
