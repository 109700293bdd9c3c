/* Reads the lines of sacct's output, and reports a mistake with its line. */
#include "tools/formats/sacct_input.h"

#include <errno.h>
#include <string.h>

#include "lib/util/text.h"
#include "tools/formats/line_error.h"

bool sacct_refuse(const struct sacct_reader *reader, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_line_error(error, reader->name, MAX(reader->row.line, 1), format, arguments);
    va_end(arguments);
    return false;
}

bool sacct_read_line(struct sacct_reader *reader, size_t at, GError **error)
{
    char *line = reader->text + at;
    if (at == 0)
        reader->row.line = reader->line + 1;
    size_t length = 0;
    int byte;
    bool was_broken = reader->broken;
    reader->broken = true;
    while ((byte = getc_unlocked(reader->file)) != EOF && byte != '\n') {
        if (byte == '\0')
            return sacct_refuse(
                reader, error,
                "this is not plain text: it may be UTF-16, compressed or a workbook. "
                "Give sacct's output as UTF-8");
        if (at + length >= SACCT_LINE_MAX)
            return sacct_refuse(reader, error, "the row is over the limit of %d bytes",
                                SACCT_LINE_MAX);
        line[length++] = (char)byte;
    }
    if (ferror(reader->file))
        return sacct_refuse(reader, error, "cannot read it: %s", g_strerror(errno));
    reader->broken = was_broken;
    if (byte == EOF && length == 0)
        return false;
    reader->line++;
    reader->offset += (int64_t)length + 1;
    while (length && line[length - 1] == '\r')
        length--;
    line[length] = '\0';
    if (g_str_has_prefix(line, UTF8_BOM))
        memmove(line, line + strlen(UTF8_BOM), length + 1 - strlen(UTF8_BOM));
    return true;
}
