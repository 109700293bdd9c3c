/* Reads the Standard Workload Format. */
#include "tools/formats/swf.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "lib/util/quantity.h"
#include "lib/util/text.h"
#include "tools/formats/line_error.h"

#define PEEK_BYTES 4096
#define FIGURE_MAX 1e15
#define EPOCH_MAX INT64_C(0xffffffff)
#define SPACES " \t\r\n"

struct swf_reader {
    FILE *file;
    const char *name;
    int64_t size, offset;
    int64_t origin; /* UnixStartTime */
    bool broken;
    struct swf_row row;
    char text[SWF_LINE_MAX + 1];
};

bool swf_is_next(FILE *file)
{
    char start[PEEK_BYTES + 1];
    size_t length = fread(start, 1, PEEK_BYTES, file);
    start[length] = '\0';
    while (length)
        ungetc((unsigned char)start[--length], file);
    return g_regex_match_simple("\\A(" UTF8_BOM ")?\\s*;[^;]|^[ \t]*(-?[0-9.]+[ \t]+){5}", start,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

struct swf_reader *swf_reader_create(FILE *file, const char *name)
{
    struct swf_reader *reader = g_new0(struct swf_reader, 1);
    struct stat status;
    reader->file = file;
    reader->name = name;
    if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode))
        reader->size = status.st_size;
    return reader;
}

void swf_reader_destroy(struct swf_reader *reader)
{
    g_free(reader);
}

G_GNUC_PRINTF(3, 4)
static void *refuse(const struct swf_reader *reader, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_line_error(error, reader->name, reader->row.line, format, arguments);
    va_end(arguments);
    return NULL;
}

static bool read_figure(const char *word, int64_t *figure)
{
    char *end;
    double number = g_ascii_strtod(word, &end);
    if (*end || !(fabs(number) < FIGURE_MAX))
        return false;
    *figure = UNSET;
    if (number >= 0)
        *figure = (int64_t)ceil(number);
    return true;
}

/* Of the header, only UnixStartTime matters. False if that cannot be read. */
static bool read_comment(struct swf_reader *reader, char *text)
{
    static const char key[] = "UnixStartTime:";
    text += strspn(text, ";" SPACES);
    if (g_ascii_strncasecmp(text, key, strlen(key)) != 0)
        return true;
    return g_ascii_string_to_signed(g_strstrip(text + strlen(key)), 10, 0, EPOCH_MAX,
                                    &reader->origin, NULL);
}

/* Some traces have more fields of their own, which are passed over. */
static const struct swf_row *read_row(struct swf_reader *reader, char *text, GError **error)
{
    int64_t *figures = reader->row.of;
    for (int field = 0; field < SWF_FIELDS; field++) {
        const char *word = strtok_r(NULL, SPACES, &text);
        if (!word)
            return refuse(reader, error, "the line has %d field%s, and a job in SWF has %d", field,
                          plural(field), SWF_FIELDS);
        if (!read_figure(word, &figures[field]))
            return refuse(reader, error, "field %d, '%.60s', is not a number that SWF could hold",
                          field + 1, word);
    }
    if (figures[SWF_SUBMIT] == UNSET)
        return refuse(reader, error, "the job has no time of submission");
    figures[SWF_SUBMIT] += reader->origin;
    if (figures[SWF_SUBMIT] + figures[SWF_WAIT] > EPOCH_MAX)
        return refuse(reader, error,
                      "the job starts after the year 2105. Times must be in seconds");
    return &reader->row;
}

const struct swf_row *swf_next(struct swf_reader *reader, GError **error)
{
    while (fgets(reader->text, sizeof reader->text, reader->file)) {
        char *text = reader->text;
        size_t length = strlen(text);
        reader->row.line++;
        reader->offset += (int64_t)length;
        reader->broken = !strchr(text, '\n') && !feof(reader->file);
        if (reader->broken)
            return refuse(reader, error,
                          "the line is not plain text, or is over the limit of %d MB",
                          SWF_LINE_MAX >> 20);
        reader->broken = strchr(g_strchomp(text), '\r') != NULL;
        if (reader->broken)
            return refuse(reader, error, "the lines end in CR alone. Convert them to LF or CRLF");
        if (g_str_has_prefix(text, UTF8_BOM))
            text += strlen(UTF8_BOM);
        text += strspn(text, SPACES);
        if (*text && *text != ';')
            return read_row(reader, text, error);
        reader->broken = !read_comment(reader, text);
        if (reader->broken)
            return refuse(reader, error, "UnixStartTime is not a number of seconds since 1970");
    }
    reader->broken = ferror(reader->file);
    if (reader->broken)
        return refuse(reader, error, "cannot read it: %s", g_strerror(errno));
    return NULL;
}

bool swf_can_go_on(const struct swf_reader *reader)
{
    return !reader->broken;
}

bool swf_is_part(const struct swf_row *row)
{
    return row->of[SWF_STATUS] >= 2 && row->of[SWF_STATUS] <= 4;
}

double swf_progress(const struct swf_reader *reader)
{
    if (!reader->size)
        return -1;
    return (double)reader->offset / (double)reader->size;
}
