/* Reports a mistake in a file, with its line. */
#ifndef TOOLS_FORMATS_LINE_ERROR_H
#define TOOLS_FORMATS_LINE_ERROR_H

#include <glib.h>
#include <stdint.h>

/* Sets `error` to "NAME:LINE: TEXT.", with the text made printable. */
void set_line_error(GError **error, const char *name, int64_t line, const char *format,
                    va_list arguments) G_GNUC_PRINTF(4, 0);

#endif
