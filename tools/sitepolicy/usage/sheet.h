/* A sheet: one of a report's lists as columns and rows, which each format prints in its own way. */
#ifndef TOOLS_SITEPOLICY_USAGE_SHEET_H
#define TOOLS_SITEPOLICY_USAGE_SHEET_H

#include <jansson.h>

#include "tools/sitepolicy/usage/report.h"

#define SHEET_COLUMNS_MAX (20 + 2 * UNITS_MAX)

/* How people are shown a value. */
enum cell_kind {
    CELL_TEXT,
    CELL_NAME,  /* "(none)" if it is empty */
    CELL_LIST,  /* cut short if it is long */
    CELL_TIME,  /* without its zone */
    CELL_COUNT, /* this and the rest are numbers */
    CELL_HOURS,
    CELL_MONEY,
    CELL_PERCENT,
};

enum column_flag {
    COLUMN_NOT_FOR_PEOPLE = 1 << 0,
    COLUMN_NOT_IN_CSV = 1 << 1,
    COLUMN_LAST_IN_CSV = 1 << 2, /* so that the columns of earlier releases keep their places */
};

struct column {
    const char *key, *heading;
    enum cell_kind kind;
    unsigned flags;
    const char *member; /* if not NULL, the value is this member of the object under `key` */
};

struct sheet {
    const struct report *report;
    struct column columns[SHEET_COLUMNS_MAX + 1]; /* ends with a NULL key */
    guint length;
    json_t *(*row)(const struct sheet *sheet, guint index); /* an object with the columns' keys */
    const void *items;
    const struct groupings *by; /* only in a sheet of usage */
};

/* sheet.c */
void sheet_add(struct sheet *sheet, struct column column);

/* A column for each unit, and with `money`, one for each currency. */
void sheet_add_amounts(struct sheet *sheet, bool money);

/* Sets the values of those columns. */
void row_set_hours(json_t *row, const struct report *report, const struct amounts *seconds);

/* The same sheet, with the columns that a table or a page has; or with those of CSV. */
struct sheet sheet_for_people(struct sheet sheet);
struct sheet sheet_for_csv(struct sheet sheet);
struct sheet sheet_without(struct sheet sheet, const char *key);

bool column_is_numeric(const struct column *column);
const json_t *cell_value(const json_t *row, const struct column *column); /* may be NULL */
char *cell_text(const json_t *row, const struct column *column);

/* usage_sheets.c. A sheet only borrows its list. */
struct sheet sheet_of_rows(const struct report *report, const struct groupings *by,
                           const GArray *rows);
struct sheet sheet_of_grants(const struct report *report, const GPtrArray *grants);
struct sheet sheet_of_corrections(const struct report *report, const GPtrArray *corrections);
json_t *total_json(const struct report *report);

/* award_sheet.c. The first makes a line for each unit that is limited in each of `periods` (struct
 * account_period). If `summed`, an account's periods of one allocation share a line. */
GArray *award_lines(const struct report *report, const GPtrArray *periods, bool summed);
struct sheet sheet_of_awards(const struct report *report, const GArray *lines);

#endif
