/* The report of `sitepolicy usage`: what is asked, what is found, and the ways to print it. */
#ifndef TOOLS_SITEPOLICY_USAGE_REPORT_H
#define TOOLS_SITEPOLICY_USAGE_REPORT_H

#include <jansson.h>

#include "lib/ledger/scan.h"

#define JOB_ROWS_MAX 5000000

enum grouping {
    BY_ACCOUNT,
    BY_USER,
    BY_PARTITION,
    BY_JOB,
};

extern const char *const grouping_names[]; /* NULL-terminated */

struct report_query {
    const struct policy *policy;
    const char *cluster; /* NULL for a ledger that was named by its path */
    time_t now;
    struct period span; /* it starts at 0 for "since the beginning" */
    bool open_ended;    /* no end was named, so the span may grow to take in later grants */
    bool grants_only;
    enum grouping by;
    const char *account, *user;          /* NULL for all */
    const struct allocation *allocation; /* likewise */
};

/* What one account, user or partition, or one run of a job, used within the span. */
struct usage_row {
    const char *account, *user, *partition, *name;
    uint32_t job_id, array_job_id, array_task_id;
    uint32_t jobs;
    time_t start;
    int64_t seconds;
    struct amounts cost; /* in seconds of each unit, and not in hours */
};

struct report {
    struct report_query query; /* an open side of its span is now where the runs and grants reach */
    GArray *rows;              /* of struct usage_row, grouped as asked */
    struct usage_row total;
    GPtrArray *grants; /* of struct ledger_grant: those for periods that the span touches */
    struct grants *grants_by_account; /* the same */
    GHashTable *cells; /* account -> GPtrArray of struct usage_row, by user and partition */
    GStringChunk *texts;
};

/* report.c */
struct report *report_create(struct ledger *ledger, const struct report_query *query,
                             GError **error);
void report_destroy(struct report *report);
GArray *report_users_of(const struct report *report, const char *account); /* its rows by user */

/* sheet.c: the rows or the grants as a table, which each format prints in its own way. */
struct column {
    const char *key, *heading;
    bool numeric;
};

#define SHEET_COLUMNS_MAX (7 + UNITS_MAX) /* as in the report by job */

struct sheet {
    struct column columns[SHEET_COLUMNS_MAX + 1]; /* ends with a NULL key */
    guint length;
    json_t *(*row)(const struct sheet *sheet, guint index); /* an object with the columns' keys */
    const struct report_query *query;
    enum grouping by; /* unused in a sheet of grants */
    const void *items;
};

struct sheet sheet_of_rows(const struct report_query *query, enum grouping by, const GArray *rows);
struct sheet sheet_of_grants(const struct report_query *query, const GPtrArray *grants);
json_t *total_json(const struct report *report);

/* A cell as people read it: hours as 10,000.0, and times without their zone. */
char *cell_text(const json_t *row, const struct column *column);

/* "Usage on newton by account, from 2027-01-01 to 2027-01-31" */
char *report_title(const struct report *report);

/* text.c */
void print_usage_table(const struct report *report);
void print_usage_csv(const struct report *report);
void print_usage_json(const struct report *report);

/* html.c: reads the ledger again, for the charts. */
bool print_usage_html(const struct report *report, struct ledger *ledger, GError **error);

#endif
