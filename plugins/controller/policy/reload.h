/* Keeps the policy on disk in force, or the last good one. */
#ifndef PLUGINS_CONTROLLER_POLICY_RELOAD_H
#define PLUGINS_CONTROLLER_POLICY_RELOAD_H

#include "lib/check/plugins.h"
#include "plugins/controller/runtime/worker.h"

/* Loads the policy for the first time, and then starts watching it. */
void reload_start(void);
void reload_stop(void);

/* Before 23.11, a reconfigure loads and unloads job_submit in the running process. */
void reload_note_submit(bool loaded);

/* Needs the state. */
struct loaded_plugins reload_plugins(void);

#endif
