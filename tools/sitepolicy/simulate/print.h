/* Writes the outcome of a simulation: for a terminal, as a page, and job by job. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_PRINT_H
#define TOOLS_SITEPOLICY_SIMULATE_PRINT_H

#include "tools/sitepolicy/simulate/report.h"

void print_study_table(const json_t *report);
void print_study_page(const struct study *study, const json_t *report);

/* As CSV, what became of each job under the candidate. */
void print_study_jobs(const struct study *study, FILE *out);

#endif
