/* Small helpers for text, above all for making what comes from people safe to print. */
#include "lib/util/text.h"

#include <stdbool.h>

/* Whether the character acts on the text around it instead of being shown. Format characters
 * include those that reverse the direction of writing, and those of no width. */
static bool is_invisible(gunichar letter)
{
    /* The two joiners and the two direction marks are a part of Persian, Hebrew and emoji. */
    if (letter >= 0x200C && letter <= 0x200F)
        return false;
    switch (g_unichar_type(letter)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return true;
    default:
        return false;
    }
}

static bool is_plain_ascii(const char *text)
{
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

char *printable(const char *text)
{
    if (is_plain_ascii(text))
        return g_strdup(text);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (is_invisible(letter))
            letter = '?';
        g_string_append_unichar(line, letter);
    }
    return g_string_free(line, FALSE);
}

void append_separated(GString *list, const char *separator, const char *item)
{
    if (list->len)
        g_string_append(list, separator);
    g_string_append(list, item);
}

void add_line(GPtrArray *lines, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(lines, printable(line));
}

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *lines_to_json(const GPtrArray *lines)
{
    json_t *list = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(list, json_text(lines->pdata[i]));
    return list;
}

const char *plural(double count)
{
    return count == 1 ? "" : "s";
}
