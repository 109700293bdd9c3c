/* Splits sacct's output into rows and fields. sacct quotes nothing, so a job's name may hold
 * the delimiter or a line break. A row with too many fields is accepted only if each free
 * text that could hold the extra delimiters leaves the same values in the fields that Slurm
 * itself writes. */
#include "tools/formats/sacct.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/util/text.h"
#include "tools/formats/sacct_header.h"
#include "tools/formats/sacct_input.h"
#include "tools/formats/sacct_values.h"

#define LINES_IN_ROW_MAX 1000
#define SHOWN_MAX 60 /* bytes of a value, in a message */

static char *next_delimiter(const struct sacct_reader *reader, const char *text)
{
    if (reader->delimiter[1])
        return strstr(text, reader->delimiter);
    return strchr(text, *reader->delimiter);
}

static int count_fields(const struct sacct_reader *reader, const char *text)
{
    int count = 1;
    for (; (text = next_delimiter(reader, text)); text += strlen(reader->delimiter))
        count++;
    return count;
}

struct sacct_reader *sacct_reader_create(FILE *file, const char *name, GTimeZone *zone,
                                         GError **error)
{
    struct sacct_reader *reader = g_new0(struct sacct_reader, 1);
    struct stat status;
    reader->file = file;
    reader->name = name;
    reader->zone = zone;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
        reader->size = status.st_size;
    if (sacct_find_header(reader, error))
        return reader;
    sacct_reader_destroy(reader);
    return NULL;
}

void sacct_reader_destroy(struct sacct_reader *reader)
{
    if (reader)
        g_free(reader->delimiter);
    g_free(reader);
}

void sacct_ignore(struct sacct_reader *reader, enum sacct_column column)
{
    reader->ignored[column] = true;
}

bool sacct_can_go_on(const struct sacct_reader *reader)
{
    return !reader->broken;
}

double sacct_progress(const struct sacct_reader *reader)
{
    if (!reader->size)
        return -1;
    return MIN((double)reader->offset / (double)reader->size, 1);
}

static bool is_free_text(const struct sacct_reader *reader, int place)
{
    for (int i = 0; i < reader->free_count; i++)
        if (reader->free_place[i] == place)
            return true;
    return false;
}

/* Cuts the row into its fields, leaving `extra` delimiters in the one at `wide`. */
static void split_row(struct sacct_reader *reader, int wide, int extra)
{
    char *values[SACCT_COLUMNS_MAX];
    size_t step = strlen(reader->delimiter);
    char *rest = reader->split;
    g_strlcpy(rest, reader->text, sizeof reader->split);
    for (int i = 0; i < reader->columns; i++) {
        values[i] = rest;
        for (int skipped = 0; i == wide && skipped < extra; skipped++)
            rest = next_delimiter(reader, rest) + step;
        char *end = next_delimiter(reader, rest);
        if (end) {
            *end = '\0';
            rest = end + step;
        }
    }
    for (int i = 0; i < SACCT_COLUMNS; i++) {
        reader->row.text[i] = NULL;
        if (reader->place[i] == NO_COLUMN || reader->ignored[i])
            continue;
        const char *value = g_strstrip(values[reader->place[i]]);
        if (*value)
            reader->row.text[i] = value;
    }
}

/* The fields that Slurm itself writes, as one text. */
static char *fixed_fields(const struct sacct_reader *reader)
{
    GString *all = g_string_new(NULL);
    for (int i = 0; i < SACCT_COLUMNS; i++)
        if (reader->row.text[i] && !is_free_text(reader, reader->place[i]))
            g_string_append_printf(all, "%d=%s\n", i, reader->row.text[i]);
    return g_string_free(all, FALSE);
}

/* Finds the field that holds `extra` delimiters, by trying each that could. */
static bool split_wide_row(struct sacct_reader *reader, int extra, GError **error)
{
    g_autofree char *first_fixed = NULL;
    int wide = NO_COLUMN;
    bool clear = true;
    for (int i = 0; i < reader->free_count; i++) {
        enum sacct_column bad;
        split_row(reader, reader->free_place[i], extra);
        if (sacct_is_step(&reader->row))
            return true;
        if (sacct_read_values(&reader->row, reader->zone, &bad))
            continue;
        g_autofree char *fixed = fixed_fields(reader);
        if (first_fixed) {
            clear = clear && !strcmp(first_fixed, fixed);
        } else {
            first_fixed = g_steal_pointer(&fixed);
            wide = reader->free_place[i];
        }
    }
    /* Lists of resources and of nodes hold commas of their own. */
    if (wide == NO_COLUMN || !clear || !strcmp(reader->delimiter, ","))
        return sacct_refuse(
            reader, error,
            "the row has %d fields and the header %d, and it is not clear which holds a "
            "'%s'. Run sacct with a --delimiter that no job uses, such as '^|^'",
            reader->columns + extra, reader->columns, reader->delimiter);
    split_row(reader, wide, extra);
    return true;
}

/* Splits the line in hand, first adding later ones if it breaks off in the middle of some text. */
static bool take_row(struct sacct_reader *reader, GError **error)
{
    int first = count_fields(reader, reader->text);
    if (first > reader->columns)
        return split_wide_row(reader, first - reader->columns, error);
    int count = first;
    for (int lines = 1; count < reader->columns && lines < LINES_IN_ROW_MAX; lines++) {
        size_t length = strlen(reader->text);
        if (!is_free_text(reader, count - 1) || !sacct_read_line(reader, length + 1, NULL))
            break;
        reader->text[length] = '\n';
        count += count_fields(reader, reader->text + length) - 1;
    }
    if (count == reader->columns) {
        split_row(reader, NO_COLUMN, 0);
        return true;
    }
    char rest[64] = "";
    if (reader->line > reader->row.line)
        g_snprintf(rest, sizeof rest, ". It was taken to go on to line %" PRId64, reader->line);
    return sacct_refuse(reader, error,
                        "the row has %d field%s and the header %d. Fix or remove it: the file may "
                        "be cut short, or a job's name may hold a line break%s",
                        first, plural((double)first), reader->columns, rest);
}

static bool is_blank(const struct sacct_reader *reader)
{
    const char *text = reader->text;
    while (*text && (g_ascii_isspace(*text) || strchr(reader->delimiter, *text)))
        text++;
    return !*text;
}

/* Whether the line continues a free text in the last column. The row before has kept only the first
 * line of that text. */
static bool is_rest_of_text(const struct sacct_reader *reader)
{
    return reader->row.id && is_free_text(reader, reader->columns - 1) &&
           !next_delimiter(reader, reader->text) &&
           reader->text[strspn(reader->text, "0123456789_+")];
}

const struct sacct_row *sacct_next(struct sacct_reader *reader, GError **error)
{
    GError *failure = NULL;
    while (!failure && sacct_read_line(reader, 0, &failure)) {
        if (is_blank(reader) || sacct_take_later_header(reader, &failure) ||
            is_rest_of_text(reader) || !take_row(reader, &failure) || sacct_is_step(&reader->row))
            continue;
        enum sacct_column bad;
        const char *fault = sacct_read_values(&reader->row, reader->zone, &bad);
        if (!fault)
            return &reader->row;
        const char *value = reader->row.text[bad];
        sacct_refuse(reader, &failure, "%s '%.*s' %s", sacct_column_name(bad), SHOWN_MAX,
                     or_empty(value), fault);
    }
    if (failure)
        g_propagate_error(error, failure);
    return NULL;
}
