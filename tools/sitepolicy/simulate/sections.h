/* Puts the report into words and tables, which the terminal and the page both show. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_SECTIONS_H
#define TOOLS_SITEPOLICY_SIMULATE_SECTIONS_H

#include "lib/util/quantity.h"
#include "lib/util/text.h"
#include "tools/sitepolicy/simulate/report.h"

/* All its texts are printable. */
struct section {
    char *title;
    GString *alignment; /* 'l' or 'r' for each column of its table; empty if it has none */
    GPtrArray *cells;   /* of char *, row by row, with the headings first */
    GPtrArray *notes;   /* of char *: sentences that follow the table */
};

struct layout {
    size_t rows;       /* the most that a table shows */
    const char *arrow; /* between a figure under the current policy and under the candidate */
};

/* Of struct section. The first has the overall figures. */
GPtrArray *sections_of(const json_t *report, const struct layout *layout);

/* A sentence that says what was simulated. */
char *report_summary(const json_t *report);

/* A wait of the report, or of one of its groups: 45 s, 12 min or 3.5 h. If none of the jobs starts,
 * there is no wait, and this gives a dash. */
struct shown show_group_wait(const json_t *group, enum view view, const char *key);

#endif
