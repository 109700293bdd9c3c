/* The Slurm release that a plugin was built for. */
#ifndef TOOLS_SITEPOLICY_CHECK_PLUGIN_VERSION_H
#define TOOLS_SITEPOLICY_CHECK_PLUGIN_VERSION_H

#include <stdint.h>

/* As SLURM_VERSION_NUMBER has it; 0 if the file is no plugin for this machine. */
uint32_t plugin_file_version(const char *path);

#endif
