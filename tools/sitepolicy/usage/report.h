/* The report of `sitepolicy usage`: what is found, and the ways to print it.
 *
 * A source, which is ledger_rows.c, adds usage to the report. rows.c groups it. The sheets turn the
 * report's lists into columns, and text.c and html.c print those. */
#ifndef TOOLS_SITEPOLICY_USAGE_REPORT_H
#define TOOLS_SITEPOLICY_USAGE_REPORT_H

#include "tools/sitepolicy/usage/awards.h"
#include "tools/sitepolicy/usage/corrections.h"

struct report {
    struct report_query query; /* an open side of its span is now where the runs and grants reach */
    /* The policy's units, and then those that it no longer has. Of those, only the ones in which
     * the report has an amount get a column. */
    struct units units;
    bool has_column[UNITS_MAX];
    const char *unit_left_out; /* the key of one for which there was no room, or NULL */

    GArray *rows;           /* of struct usage_row, grouped as asked */
    GArray *members;        /* the same by account and user, for the page */
    struct usage_row total; /* a job under two allocations is in two rows, but in this only once */
    GPtrArray *corrections; /* of struct correction_row */
    GPtrArray *grants;      /* of struct ledger_grant: those for periods that the span touches */
    struct awards *awards;  /* NULL unless they were asked for */

    /* What a source adds to. */
    struct rows *row_sums, *member_sums;
    GHashTable *correction_sums;
    GHashTable *accounts; /* with --user or --job, the set of those that have such usage */
    time_t earliest;
};

/* report.c */
struct report *report_create(struct ledger *ledger, const struct report_query *query,
                             GError **error);
void report_destroy(struct report *report);

/* For a source. Adds usage that has passed the query's filters and lies within one month. It counts
 * under each of `allocations`, a NULL-terminated list of at least one name from row_name. Returns
 * false if the report has too many rows. */
bool report_add(struct report *report, const struct usage_row *part,
                const char *const *allocations);

/* ledger_rows.c: the first adds the ledger's usage, and the second says how each row's run ended.
 */
bool report_read_ledger(struct report *report, struct ledger *ledger, GError **error);
bool report_read_states(struct report *report, struct ledger *ledger, GError **error);

/* text.c */
void print_usage_table(const struct report *report);
void print_usage_csv(const struct report *report);
void print_usage_json(const struct report *report);

/* html.c */
void print_usage_html(const struct report *report);

#endif
