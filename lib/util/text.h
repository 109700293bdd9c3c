/* Small helpers for text, above all for making what comes from people safe to print. */
#ifndef LIB_UTIL_TEXT_H
#define LIB_UTIL_TEXT_H

#include <glib.h>
#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* The byte order mark that some editors put at the start of a file. */
#define UTF8_BOM "\xEF\xBB\xBF"

/* `text`, or "" if it is NULL. */
static inline const char *or_empty(const char *text)
{
    if (!text)
        return "";
    return text;
}

/* Appends `item` to a list, with `separator` before it unless the list is empty. */
void append_separated(GString *list, const char *separator, const char *item);

/* A copy that is valid UTF-8 and one line. Each control character, such as ESC, and each invisible
 * format character, such as the right-to-left override U+202E, becomes '?'. Those that a script
 * needs for its spelling stay. */
char *printable(const char *text);

/* The ending of a regular noun that follows `count`: "s", or "" for 1. */
const char *plural(double count);

/* Adds a printable line (char *) to a list of messages. */
void add_line(GPtrArray *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A JSON string, whatever bytes `text` holds; JSON's null for NULL. */
json_t *json_text(const char *text);

/* A JSON list of the lines (char *). */
json_t *lines_to_json(const GPtrArray *lines);

#endif
