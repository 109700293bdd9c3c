/* Splits sacct's output into rows and fields. sacct quotes nothing, so a job's name may hold the
 * delimiter or a line break: such a row is read only if there is just one way to read it. */
#include "tools/formats/sacct.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/util/text.h"
#include "tools/formats/sacct_values.h"

#define BOM "\xef\xbb\xbf"
#define LINES_ABOVE_HEADER_MAX 50
#define LINES_IN_ROW_MAX 1000
#define SHOWN_MAX 60 /* bytes of a value, in a message */
#define NO_COLUMN (-1)

static const char *const column_names[SACCT_COLUMNS][2] = {
    [SACCT_JOB_ID] = {"JobID"},
    [SACCT_JOB_ID_RAW] = {"JobIDRaw"},
    [SACCT_CLUSTER] = {"Cluster"},
    [SACCT_USER] = {"User"},
    [SACCT_GROUP] = {"Group"},
    [SACCT_ACCOUNT] = {"Account"},
    [SACCT_PARTITION] = {"Partition"},
    [SACCT_QOS] = {"QOS"},
    [SACCT_RESERVATION] = {"Reservation"},
    [SACCT_JOB_NAME] = {"JobName"},
    [SACCT_WORK_DIR] = {"WorkDir"},
    [SACCT_CONSTRAINTS] = {"Constraints"},
    [SACCT_NODE_LIST] = {"NodeList"},
    [SACCT_STATE] = {"State"},
    [SACCT_SUBMIT] = {"Submit"},
    [SACCT_START] = {"Start"},
    [SACCT_END] = {"End"},
    [SACCT_ELAPSED] = {"Elapsed", "ElapsedRaw"},
    [SACCT_SUSPENDED] = {"Suspended"},
    [SACCT_TIME_LIMIT] = {"Timelimit"},
    [SACCT_TIME_LIMIT_RAW] = {"TimelimitRaw"},
    [SACCT_REQ_TRES] = {"ReqTRES"},
    [SACCT_REQ_CPUS] = {"ReqCPUS"},
    [SACCT_REQ_NODES] = {"ReqNodes"},
    [SACCT_ALLOC_TRES] = {"AllocTRES"},
    [SACCT_ALLOC_CPUS] = {"AllocCPUS", "NCPUS"},
    [SACCT_ALLOC_NODES] = {"AllocNodes", "NNodes"},
};

/* The columns in which people write what they like, the likeliest to hold a '|' first. */
static const char *const free_texts[] = {"Constraints",  "JobName",       "SubmitLine", "Comment",
                                         "AdminComment", "SystemComment", "Extra",      "StdOut",
                                         "StdErr",       "StdIn",         "WorkDir"};

struct sacct_reader {
    FILE *file;
    const char *name;
    GTimeZone *zone;
    int64_t size, offset, line;

    char *delimiter;
    int columns;
    int place[SACCT_COLUMNS]; /* in the header, or NO_COLUMN */
    int free_place[G_N_ELEMENTS(free_texts)];
    bool ignored[SACCT_COLUMNS];
    int64_t header_without_id; /* its line, or 0 */

    char text[SACCT_LINE_MAX + 2];  /* the row as read */
    char split[SACCT_LINE_MAX + 2]; /* a copy, cut into fields */
    struct sacct_row row;
};

static bool refuse(const struct sacct_reader *reader, GError **error, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

static bool refuse(const struct sacct_reader *reader, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = printable(raw);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%" PRId64 ": %s.", reader->name,
                MAX(reader->row.line, 1), text);
    return false;
}

/* Reads a line, without its ending, into `text` from `at` on. False at the end or on an error. */
static bool read_line(struct sacct_reader *reader, size_t at, GError **error)
{
    char *line = reader->text + at;
    if (at == 0)
        reader->row.line = reader->line + 1;
    size_t length = 0;
    int byte;
    while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n') {
        if (byte == '\0')
            return refuse(reader, error,
                          "this is not plain text: it may be UTF-16, compressed or a workbook. "
                          "Give sacct's output as UTF-8");
        if (at + length >= SACCT_LINE_MAX)
            return refuse(reader, error, "the row is over the limit of %d bytes", SACCT_LINE_MAX);
        line[length++] = (char)byte;
    }
    if (ferror(reader->file))
        return refuse(reader, error, "cannot read it: %s", g_strerror(errno));
    if (byte == EOF && length == 0)
        return false;
    reader->line++;
    reader->offset += (int64_t)length + 1;
    while (length && line[length - 1] == '\r')
        length--;
    line[length] = '\0';
    if (g_str_has_prefix(line, BOM))
        memmove(line, line + strlen(BOM), length + 1 - strlen(BOM));
    return true;
}

static char *next_delimiter(const struct sacct_reader *reader, const char *text)
{
    return reader->delimiter[1] ? strstr(text, reader->delimiter)
                                : strchr(text, *reader->delimiter);
}

static int count_fields(const struct sacct_reader *reader, const char *text)
{
    int count = 1;
    for (; (text = next_delimiter(reader, text)); text += strlen(reader->delimiter))
        count++;
    return count;
}

static int place_of(GStrv names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (!g_ascii_strcasecmp(names[i], name))
            return i;
    return NO_COLUMN;
}

static int count_known_columns(GStrv names)
{
    int count = 0;
    for (int i = 0; i < SACCT_COLUMNS; i++)
        count += place_of(names, column_names[i][0]) != NO_COLUMN ||
                 place_of(names, column_names[i][1]) != NO_COLUMN;
    return count;
}

/* Takes the line as the header, if it is one. sacct's --delimiter may be any text. */
static bool take_header(struct sacct_reader *reader)
{
    const char *line = reader->text + strspn(reader->text, " ");
    const char *after_name = line;
    while (g_ascii_isalnum(*after_name))
        after_name++;
    size_t length = 0;
    while (after_name[length] && !g_ascii_isalnum(after_name[length]))
        length++;
    g_autofree char *delimiter = g_strndup(after_name, length);
    if (!strchr(delimiter, '\t'))
        g_strstrip(delimiter);
    else if (strspn(delimiter, " \t") == length)
        g_strlcpy(delimiter, "\t", length + 1);
    if (!g_ascii_isalpha(*line) || !*delimiter)
        return false;
    g_auto(GStrv) names = g_strsplit(line, delimiter, SACCT_COLUMNS_MAX);
    for (char **name = names; *name; name++)
        g_strstrip(*name);
    if (place_of(names, "JobID") == NO_COLUMN && place_of(names, "JobIDRaw") == NO_COLUMN) {
        if (!reader->header_without_id && count_known_columns(names) >= 2)
            reader->header_without_id = reader->line;
        return false;
    }

    for (int i = 0; i < SACCT_COLUMNS; i++) {
        int place = place_of(names, column_names[i][0]);
        reader->place[i] = place != NO_COLUMN ? place : place_of(names, column_names[i][1]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(free_texts); i++)
        reader->free_place[i] = place_of(names, free_texts[i]);
    reader->columns = (int)g_strv_length(names);
    g_free(reader->delimiter);
    reader->delimiter = g_steal_pointer(&delimiter);
    return true;
}

static bool find_header(struct sacct_reader *reader, GError **error)
{
    GError *failure = NULL;
    while (reader->line < LINES_ABOVE_HEADER_MAX && read_line(reader, 0, &failure)) {
        if (strchr(reader->text, '\r'))
            return refuse(reader, error, "the lines end in CR alone. Convert them to LF or CRLF");
        if (reader->line == 1 && *reader->text == '{')
            return refuse(reader, error, "this is JSON. %s", SACCT_NOT_JSON);
        if (strcasestr(reader->text, "\"JobID"))
            return refuse(reader, error,
                          "the fields are quoted, as by a spreadsheet. Give sacct's own output");
        if (!take_header(reader))
            continue;
        return reader->columns < SACCT_COLUMNS_MAX ||
               refuse(reader, error, "the header is over the limit of %d columns",
                      SACCT_COLUMNS_MAX - 1);
    }
    if (failure) {
        g_propagate_error(error, failure);
        return false;
    }
    reader->row.line = reader->header_without_id;
    if (reader->header_without_id)
        return refuse(reader, error, "the header has no column JobID. Run sacct with --format=%s",
                      SACCT_FORMAT);
    return refuse(
        reader, error, "%s. Run sacct with --parsable2, without --noheader, and with --format=%s",
        reader->offset ? "there is no header such as JobID|User|..." : "it is empty", SACCT_FORMAT);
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
    if (find_header(reader, error))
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

bool sacct_has(const struct sacct_reader *reader, enum sacct_column column)
{
    return reader->place[column] != NO_COLUMN;
}

void sacct_ignore(struct sacct_reader *reader, enum sacct_column column)
{
    reader->ignored[column] = true;
}

const char *sacct_column_name(enum sacct_column column)
{
    return column_names[column][0];
}

double sacct_progress(const struct sacct_reader *reader)
{
    return reader->size ? MIN((double)reader->offset / (double)reader->size, 1) : -1;
}

static bool is_free_text(const struct sacct_reader *reader, int place)
{
    for (size_t i = 0; i < G_N_ELEMENTS(free_texts); i++)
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
        for (int skip = i == wide ? extra : 0; skip > 0; skip--)
            rest = next_delimiter(reader, rest) + step;
        char *end = next_delimiter(reader, rest);
        if (end) {
            *end = '\0';
            rest = end + step;
        }
    }
    for (int i = 0; i < SACCT_COLUMNS; i++) {
        const char *value = "";
        if (sacct_has(reader, i) && !reader->ignored[i])
            value = g_strstrip(values[reader->place[i]]);
        reader->row.text[i] = *value ? value : NULL;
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
    g_autofree char *estimate = NULL;
    int wide = NO_COLUMN;
    bool clear = true;
    for (size_t i = 0; i < G_N_ELEMENTS(free_texts); i++) {
        enum sacct_column bad;
        if (reader->free_place[i] == NO_COLUMN)
            continue;
        split_row(reader, reader->free_place[i], extra);
        if (sacct_is_step(&reader->row))
            return true;
        if (sacct_read_values(&reader->row, reader->zone, &bad))
            continue;
        g_autofree char *fixed = fixed_fields(reader);
        if (estimate) {
            clear = clear && !strcmp(estimate, fixed);
        } else {
            estimate = g_steal_pointer(&fixed);
            wide = reader->free_place[i];
        }
    }
    /* Lists of resources and of nodes hold commas of their own. */
    if (wide == NO_COLUMN || !clear || !strcmp(reader->delimiter, ","))
        return refuse(reader, error,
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
        if (!is_free_text(reader, count - 1) || !read_line(reader, length + 1, NULL))
            break;
        reader->text[length] = '\n';
        count += count_fields(reader, reader->text + length) - 1;
    }
    if (count != reader->columns)
        return refuse(reader, error,
                      "the row has %d field%s and the header %d. Fix or remove it: the file may "
                      "be cut short, or a job's name may hold a line break",
                      first, plural((double)first), reader->columns);
    split_row(reader, NO_COLUMN, 0);
    return true;
}

/* Files that have been joined have a header each, which must name the same columns. */
static bool take_later_header(struct sacct_reader *reader, GError **error)
{
    if (!g_ascii_isalpha(*reader->text) || !strcasestr(reader->text, "JobID"))
        return false;
    bool had[SACCT_COLUMNS];
    for (int i = 0; i < SACCT_COLUMNS; i++)
        had[i] = sacct_has(reader, i);
    if (!take_header(reader))
        return false;
    for (int i = 0; i < SACCT_COLUMNS && !*error; i++)
        if (had[i] != sacct_has(reader, i))
            refuse(reader, error, "only one of this header and the first has %s. Split the file",
                   sacct_column_name(i));
    return true;
}

static bool is_blank(const struct sacct_reader *reader)
{
    const char *text = reader->text;
    while (*text && (g_ascii_isspace(*text) || strchr(reader->delimiter, *text)))
        text++;
    return !*text;
}

/* The later lines of a name in the last column, of which the row before has kept the first. */
static bool is_rest_of_text(const struct sacct_reader *reader)
{
    return reader->row.id && is_free_text(reader, reader->columns - 1) &&
           !next_delimiter(reader, reader->text) &&
           reader->text[strspn(reader->text, "0123456789_+")];
}

const struct sacct_row *sacct_next(struct sacct_reader *reader, GError **error)
{
    GError *failure = NULL;
    while (!failure && read_line(reader, 0, &failure)) {
        if (is_blank(reader) || take_later_header(reader, &failure) || is_rest_of_text(reader) ||
            !take_row(reader, &failure) || sacct_is_step(&reader->row))
            continue;
        enum sacct_column bad;
        const char *fault = sacct_read_values(&reader->row, reader->zone, &bad);
        if (!fault)
            return &reader->row;
        const char *value = reader->row.text[bad];
        refuse(reader, &failure, "%s '%.*s' %s", sacct_column_name(bad), SHOWN_MAX,
               value ? value : "", fault);
    }
    if (failure)
        g_propagate_error(error, failure);
    return NULL;
}
