/* Slurm's own priority plugin, loaded inside ours, so that all that depends on it keeps working. */
#ifndef PLUGINS_CONTROLLER_PRIORITY_MULTIFACTOR_H
#define PLUGINS_CONTROLLER_PRIORITY_MULTIFACTOR_H

#include "plugins/controller/controller.h"

/* NULL until it is loaded. */
extern const struct multifactor *_Atomic multifactor;

#endif
