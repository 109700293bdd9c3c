/* Prints why a pending job waits, until when, and what its owner can do. */
#ifndef TOOLS_SITEPOLICY_WHY_WAITING_H
#define TOOLS_SITEPOLICY_WHY_WAITING_H

#include <jansson.h>

/* `job` is the id by which scontrol knows it. */
void print_pending(const char *job, const json_t *answer);

#endif
