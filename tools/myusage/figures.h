/* Reads a unit's figures from a balance, or from a member's line, of the controller's answer. */
#ifndef TOOLS_MYUSAGE_FIGURES_H
#define TOOLS_MYUSAGE_FIGURES_H

#include "tools/common/answer.h"

extern struct units units; /* those of the answer */

const json_t *figures_of(const json_t *balance, int unit);

/* INFINITY if it is null, or if the controller is too old to give it. */
double figure(const json_t *balance, int unit, const char *key);

/* Whether the unit gets lines and a column in that balance. */
bool is_shown(const json_t *balance, int unit);

/* "CPU", or a site's label. */
const char *name_of(int unit);

/* "CPU-Hours", or a site's label. */
struct shown hours_heading(int unit);

/* What follows a number on a line that has the unit's name: " hours", or "" for a site's unit. */
const char *suffix_of(int unit);

#endif
