/* Keeps the policy on disk in force, or the last good one.
 *
 * The policy and its Lua rules are loaded off every lock, and swapped in only as a whole, and only
 * if all of it is good. So there is always a site in force, and a bad edit changes nothing. */
#ifndef PLUGINS_CONTROLLER_POLICY_RELOAD_H
#define PLUGINS_CONTROLLER_POLICY_RELOAD_H

#include "lib/check/plugins.h"

/* Loads the policy for the first time, and then starts watching it. */
void reload_start(void);
void reload_stop(void);

/* Has the policy's files and Slurm's tree looked at now, and not in a second. */
void reload_hurry(void);

/* Before 23.11, a reconfigure loads and unloads job_submit in the running process. */
void reload_note_submit(bool loaded);

struct policy_in_force {
    struct site *site; /* an empty one, if no good one was ever loaded */
    time_t loaded;     /* 0 if none ever was */
    char *fault;       /* why the file on disk is not in force, or NULL */
    struct loaded_plugins plugins;
};

/* Needs the state. */
const struct policy_in_force *reload_in_force(void);

#endif
