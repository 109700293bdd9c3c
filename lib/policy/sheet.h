/* A CSV file as a spreadsheet saves it: rows of cells, under a row of headings. */
#ifndef LIB_POLICY_SHEET_H
#define LIB_POLICY_SHEET_H

#include "lib/policy/document.h"
#include "lib/policy/sources.h"

#define SHEET_ROWS_MAX 200000
#define SHEET_COLUMNS_MAX 256

struct cell {
    struct origin origin;
    const char *text; /* not empty, and with no space at either end */
};

struct csv_sheet {
    const char *file;
    unsigned header_line;
    GPtrArray *headings; /* in lower case, with _ for a space or a hyphen; "" where there is none */
    GArray *cells;       /* of struct cell: those that hold something, row by row */
    GArray *row_starts;  /* of guint: each row's first cell. Blank rows and remarks are left out. */
    GStringChunk *texts;
};

/* The header is the first line that has the heading `key`: titles may stand above it. Reports each
 * mistake to `document`. Returns NULL if the file cannot be read as a table at all. */
struct csv_sheet *csv_sheet_create(struct document *document, const struct source *source,
                                   const char *key);
void csv_sheet_destroy(void *data);

/* The row's cell under that heading, or NULL if it is empty or there is no such column. */
const struct cell *csv_sheet_cell(const struct csv_sheet *sheet, guint row, const char *heading);

/* The same for a cell that must hold something, which is reported if it does not. */
const struct cell *csv_sheet_required(struct document *document, const struct csv_sheet *sheet,
                                      guint row, const char *heading);

/* Each of these gives a cell's value as a policy file would spell it, or reports a mistake and
 * returns NULL. A figure is a number, a percentage or "unlimited". */
json_t *cell_number(struct document *document, const struct cell *cell);
json_t *cell_figure(struct document *document, const struct cell *cell);
json_t *cell_date(struct document *document, const struct cell *cell);

#endif
