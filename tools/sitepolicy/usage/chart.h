/* The charts of the HTML page. */
#ifndef TOOLS_SITEPOLICY_USAGE_CHART_H
#define TOOLS_SITEPOLICY_USAGE_CHART_H

#include "tools/sitepolicy/usage/report.h"

/* Prints an HTML figure for each allocation and unit in which the account has a limit, and one for
 * each other unit that it has used. `periods` (struct account_period) are the account's, in order
 * of book and date. */
void print_charts(const struct report *report, const GPtrArray *periods);

#endif
