/* Keeps the policy on disk in force, or the last good one. */
#ifndef PLUGINS_CONTROLLER_RELOAD_H
#define PLUGINS_CONTROLLER_RELOAD_H

#include "lib/policy/features.h"
#include "plugins/controller/worker.h"

/* Loads the policy for the first time, and then starts watching it. */
void reload_start(void);
void reload_stop(void);

/* Takes note of which plugins slurm.conf names. */
void reload_note_plugins(void);
struct loaded_plugins reload_plugins(void);

#endif
