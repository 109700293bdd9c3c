/* Writes JSON as a person would: what fits on a line stays on one. */
#include <string.h>

#include "tools/common/command.h"
#include "tools/sitepolicy/convert/parts.h"

#define LINE_WIDTH 110
#define INDENT 2

static void append_value(GString *out, const json_t *value, int indent, size_t column);

static void start_line(GString *out, int indent)
{
    g_string_append_printf(out, "\n%*s", indent, "");
}

static void append_object(GString *out, const json_t *object, int indent)
{
    const char *key;
    json_t *member;
    char before = '{';
    json_object_foreach((json_t *)object, key, member)
    {
        g_autoptr(json_t) name = json_string(key);
        g_autofree char *quoted = json_dumps(name, JSON_OUTPUT_FLAGS);
        g_string_append_c(out, before);
        start_line(out, indent + INDENT);
        g_string_append_printf(out, "%s: ", quoted);
        append_value(out, member, indent + INDENT, indent + INDENT + strlen(quoted) + 2);
        before = ',';
    }
    start_line(out, indent);
    g_string_append_c(out, '}');
}

static void append_list(GString *out, const json_t *list, int indent)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        g_string_append_c(out, i ? ',' : '[');
        start_line(out, indent + INDENT);
        append_value(out, json_array_get(list, i), indent + INDENT, indent + INDENT);
    }
    start_line(out, indent);
    g_string_append_c(out, ']');
}

static void append_value(GString *out, const json_t *value, int indent, size_t column)
{
    g_autofree char *line = json_dumps(value, JSON_OUTPUT_FLAGS);
    bool fits = indent > 0 && column + strlen(line) <= LINE_WIDTH;
    if (!fits && json_object_size(value))
        append_object(out, value, indent);
    else if (!fits && json_is_object(json_array_get(value, 0)))
        append_list(out, value, indent);
    else
        g_string_append(out, line);
}

char *lay_out_json(const json_t *value)
{
    GString *out = g_string_new(NULL);
    append_value(out, value, 0, 0);
    g_string_append_c(out, '\n');
    return g_string_free(out, FALSE);
}
