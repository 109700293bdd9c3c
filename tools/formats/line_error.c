/* Reports a mistake in a file, with its line. */
#include "tools/formats/line_error.h"

#include <inttypes.h>

#include "lib/util/text.h"

void set_line_error(GError **error, const char *name, int64_t line, const char *format,
                    va_list arguments)
{
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    g_autofree char *text = printable(raw);
    g_set_error(error, G_FILE_ERROR, G_FILE_ERROR_INVAL, "%s:%" PRId64 ": %s.", name, line, text);
}
