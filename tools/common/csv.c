/* Writes users' text as CSV. */
#include "tools/common/csv.h"

#include <stdbool.h>
#include <string.h>

#include "lib/util/text.h"

void csv_write_text(FILE *out, const char *text)
{
    g_autofree char *line = printable(text);
    bool quoted = strpbrk(line, "\",;") != NULL;
    if (quoted)
        putc('"', out);
    char first = line[strspn(line, " ")];
    if (first && strchr("=+-@", first))
        putc('\'', out);
    for (text = line; *text; text++) {
        if (*text == '"')
            putc('"', out);
        putc(*text, out);
    }
    if (quoted)
        putc('"', out);
}
