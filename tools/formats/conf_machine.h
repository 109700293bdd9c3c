/* What a slurm.conf says about scheduling, for the model of Slurm's schedulers. */
#ifndef TOOLS_FORMATS_CONF_MACHINE_H
#define TOOLS_FORMATS_CONF_MACHINE_H

#include "lib/simulate/machine.h"
#include "tools/formats/slurm_conf.h"

/* The machine borrows the cluster from `conf`. Adds a line (char *) to `unmodelled` for each
 * setting that bears on waits and is left out. On a mistake returns NULL, and adds lines to
 * `errors`. */
struct machine *conf_machine(const struct slurm_conf *conf, GPtrArray *unmodelled,
                             GPtrArray *errors);

/* conf_unmodelled.c: those lines, for all but SchedulerParameters and PriorityFlags. */
void conf_list_unmodelled(const struct slurm_conf *conf, GPtrArray *unmodelled);

#endif
