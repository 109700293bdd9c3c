/* Text that comes from people: near misses, and making it safe to print. */
#include "lib/util/text.h"

#include <stdint.h>
#include <string.h>

#define COMPARED_MAX 64

/* Levenshtein distance over the first COMPARED_MAX bytes. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, COMPARED_MAX);
    size_t columns = strnlen(b, COMPARED_MAX);
    size_t row[COMPARED_MAX + 1];
    for (size_t j = 0; j <= columns; j++)
        row[j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t diagonal = i - 1;
        row[0] = i;
        for (size_t j = 1; j <= columns; j++) {
            size_t swap = diagonal + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            size_t gap = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(swap, gap);
        }
    }
    return row[columns];
}

const char *nearest_name(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *names; names++) {
        size_t edits = distance(word, *names);
        if (edits < least) {
            least = edits;
            nearest = *names;
        }
    }
    return nearest;
}

char *printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(letter) ? '?' : letter);
    }
    return g_string_free(line, FALSE);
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
