/* The charts of a simulation's page, as inline SVG. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_CHARTS_H
#define TOOLS_SITEPOLICY_SIMULATE_CHARTS_H

#include "tools/sitepolicy/simulate/report.h"

/* The CSS that they need. */
extern const char study_chart_style[];

void print_study_charts(const struct study *study, const json_t *report);

#endif
