/* Reads a CSV file with libcsv, and keeps the line and the column of each cell. */
#include "lib/policy/sheet.h"

#include <csv.h>
#include <string.h>

#define SEPARATORS ",;\t|"
#define TITLE_LINES_MAX 50
#define HEADER_SIZE_MAX 65536
#define CELLS_MAX 2000000

struct reading {
    struct document *document;
    struct csv_sheet *sheet;
    unsigned line;     /* the one that libcsv is being given */
    unsigned row_line; /* the one on which the row began; 0 between rows */
    unsigned columns;  /* cells in the row so far, empty ones too */
    guint row_start;
    bool in_header, too_large;
};

/* Spreadsheets also pad with spaces that are not ASCII, such as the no-break space. */
static char *trim(char *text)
{
    while (g_unichar_isspace(g_utf8_get_char(text)))
        text = g_utf8_next_char(text);
    char *end = text + strlen(text);
    while (end > text && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    *end = '\0';
    return text;
}

static char *as_heading(char *text)
{
    for (char *letter = text; *letter; letter++)
        *letter = g_ascii_tolower(*letter);
    return g_strdelimit(text, " -", '_');
}

/* A line ends in LF, CRLF or CR. */
static const char *next_line(const char *line)
{
    const char *end = line + strcspn(line, "\r\n");
    if (*end == '\r')
        end++;
    if (*end == '\n')
        end++;
    return end;
}

/* If the line has the heading `key`, the separator that stands beside it; and otherwise 0. */
static char separator_beside(const char *line, const char *key)
{
    g_autofree char *copy = g_strndup(line, strcspn(line, "\r\n"));
    if (strlen(copy) > HEADER_SIZE_MAX)
        return 0;
    char separator = ',';
    for (char *cell = copy; cell;) {
        char *rest = strpbrk(cell, SEPARATORS);
        if (rest) {
            separator = *rest;
            *rest++ = '\0';
        }
        if (!g_ascii_strcasecmp(trim(g_strdelimit(cell, "\"", ' ')), key))
            return separator;
        cell = rest;
    }
    return 0;
}

static struct origin origin_in_row(const struct reading *reading, unsigned column)
{
    struct origin origin = {reading->sheet->file, NULL, reading->row_line, column};
    const GPtrArray *headings = reading->sheet->headings;
    if (!reading->in_header && column && column <= headings->len)
        origin.heading = headings->pdata[column - 1];
    return origin;
}

static void take_cell(void *bytes, size_t length, void *user_data)
{
    struct reading *reading = user_data;
    struct csv_sheet *sheet = reading->sheet;
    if (!reading->row_line)
        reading->row_line = reading->line;
    if (++reading->columns > SHEET_COLUMNS_MAX || sheet->cells->len == CELLS_MAX) {
        reading->too_large = true;
        return;
    }
    if (!length && !reading->in_header)
        return;
    char *text = trim(g_string_chunk_insert_len(sheet->texts, or_empty(bytes), (gssize)length));
    if (reading->in_header) {
        g_ptr_array_add(sheet->headings, as_heading(text));
    } else if (*text) {
        struct cell cell = {origin_in_row(reading, reading->columns), text};
        g_array_append_val(sheet->cells, cell);
    }
}

/* Whether the cells that have just been read are a row of the table. */
static bool is_row(struct reading *reading)
{
    const struct csv_sheet *sheet = reading->sheet;
    if (sheet->cells->len == reading->row_start)
        return false;
    const struct cell *first = &g_array_index(sheet->cells, struct cell, reading->row_start);
    if (first->origin.column == 1 && g_str_has_prefix(first->text, "# "))
        return false;
    if (reading->columns <= sheet->headings->len)
        return true;
    struct origin origin = origin_in_row(reading, sheet->headings->len + 1);
    origin_error(reading->document, &origin,
                 "the row has %u cells, and the header has %u. If a list or a number holds the "
                 "separator, put that cell in double quotes.",
                 reading->columns, sheet->headings->len);
    return false;
}

static void end_row(int terminator G_GNUC_UNUSED, void *user_data)
{
    struct reading *reading = user_data;
    struct csv_sheet *sheet = reading->sheet;
    if (is_row(reading))
        g_array_append_val(sheet->row_starts, reading->row_start);
    else
        g_array_set_size(sheet->cells, reading->row_start);
    if (sheet->row_starts->len > SHEET_ROWS_MAX)
        reading->too_large = true;
    reading->row_start = sheet->cells->len;
    reading->row_line = 0;
    reading->columns = 0;
    reading->in_header = false;
}

/* libcsv does not count lines, so it is given one at a time. */
static bool feed(struct reading *reading, struct csv_parser *parser, const char *line)
{
    for (; *line && !reading->too_large; reading->line++) {
        const char *next = next_line(line);
        size_t length = (size_t)(next - line);
        if (!reading->row_line && strspn(line, " \t\r\n") < length)
            reading->row_line = reading->line;
        if (csv_parse(parser, line, length, take_cell, end_row, reading) != length)
            return false;
        line = next;
    }
    return reading->too_large || csv_fini(parser, take_cell, end_row, reading) == 0;
}

static bool read_rows(struct reading *reading, const char *header, char separator)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, HEADER_SIZE_MAX); /* the step by which it grows a cell */
    bool well_formed = feed(reading, &parser, header);
    csv_free(&parser);
    struct origin origin = origin_in_row(reading, reading->columns + 1);
    if (reading->too_large)
        origin_error(reading->document, &(struct origin){.file = origin.file},
                     "a table may have %d rows, %d columns and %d filled cells at most.",
                     SHEET_ROWS_MAX, SHEET_COLUMNS_MAX, CELLS_MAX);
    else if (!well_formed)
        origin_error(reading->document, &origin,
                     "a double quote is misplaced or not closed. Quotes go around a whole cell, "
                     "and one within it is written twice.");
    return well_formed && !reading->too_large;
}

static bool is_utf8(struct document *document, const struct source *source)
{
    const char *bad;
    if (g_utf8_validate(source->text, (gssize)source->length, &bad))
        return true;
    struct origin origin = {.file = source->path};
    if (memchr(source->text, '\0', source->length)) {
        origin_error(document, &origin,
                     "the file holds NUL bytes, as UTF-16 and a workbook (.xlsx) do. Save it as "
                     "\"CSV UTF-8\".");
        return false;
    }
    for (const char *line = source->text; line <= bad; line = next_line(line))
        origin.line++;
    origin_error(document, &origin,
                 "the line is not UTF-8: it may be Latin-1 or Windows-1252. Save the file as "
                 "\"CSV UTF-8\".");
    return false;
}

struct csv_sheet *csv_sheet_create(struct document *document, const struct source *source,
                                   const char *key)
{
    if (!is_utf8(document, source))
        return NULL;
    const char *header = source->text;
    unsigned line = 1;
    while (*header && line <= TITLE_LINES_MAX && !separator_beside(header, key)) {
        header = next_line(header);
        line++;
    }
    char separator = separator_beside(header, key);
    if (!separator) {
        origin_error(document, &(struct origin){.file = source->path, .line = 1},
                     "there is no header with the column \"%s\". Begin the file with a line that "
                     "names the columns, with commas between them.",
                     key);
        return NULL;
    }
    struct csv_sheet *sheet = g_new(struct csv_sheet, 1);
    *sheet = (struct csv_sheet){.file = source->path,
                                .header_line = line,
                                .headings = g_ptr_array_new(),
                                .cells = g_array_new(FALSE, FALSE, sizeof(struct cell)),
                                .row_starts = g_array_new(FALSE, FALSE, sizeof(guint)),
                                .texts = g_string_chunk_new(HEADER_SIZE_MAX)};
    struct reading reading = {
        .document = document, .sheet = sheet, .line = line, .in_header = true};
    if (!read_rows(&reading, header, separator))
        g_clear_pointer(&sheet, csv_sheet_destroy);
    return sheet;
}

void csv_sheet_destroy(void *data)
{
    struct csv_sheet *sheet = data;
    g_ptr_array_unref(sheet->headings);
    g_array_unref(sheet->cells);
    g_array_unref(sheet->row_starts);
    g_string_chunk_free(sheet->texts);
    g_free(sheet);
}

const struct cell *csv_sheet_cell(const struct csv_sheet *sheet, guint row, const char *heading)
{
    guint end = sheet->cells->len;
    if (row + 1 < sheet->row_starts->len)
        end = g_array_index(sheet->row_starts, guint, row + 1);
    for (guint i = g_array_index(sheet->row_starts, guint, row); i < end; i++) {
        const struct cell *cell = &g_array_index(sheet->cells, struct cell, i);
        if (!strcmp(cell->origin.heading, heading))
            return cell;
    }
    return NULL;
}

const struct cell *csv_sheet_required(struct document *document, const struct csv_sheet *sheet,
                                      guint row, const char *heading)
{
    const struct cell *cell = csv_sheet_cell(sheet, row, heading);
    if (cell)
        return cell;
    guint first = g_array_index(sheet->row_starts, guint, row);
    struct origin origin = g_array_index(sheet->cells, struct cell, first).origin;
    guint index;
    origin.heading = heading;
    origin.column = 0;
    if (g_ptr_array_find_with_equal_func(sheet->headings, heading, g_str_equal, &index))
        origin.column = index + 1;
    origin_error(document, &origin, "is empty, and this row needs it.");
    return NULL;
}
