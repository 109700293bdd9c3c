/* A table of text, printed with its columns aligned. */
#include "tools/common/table.h"

#include <string.h>

#include "lib/util/text.h"

#define GAP 2

struct table {
    char *alignment;
    size_t columns;
    int *widths;
    GStringChunk *texts;
    GPtrArray *cells;
};

static int width_on_screen(const char *text)
{
    int width = 0;
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        if (letter < 128 || !g_unichar_iszerowidth(letter))
            width++;
        if (letter >= 128 && g_unichar_iswide(letter))
            width++;
    }
    return width;
}

struct table *table_create(const char *alignment)
{
    struct table *table = g_new(struct table, 1);
    table->alignment = g_strdup(alignment);
    table->columns = strlen(alignment);
    table->widths = g_new0(int, table->columns);
    table->texts = g_string_chunk_new(4096);
    table->cells = g_ptr_array_new();
    return table;
}

void table_destroy(struct table *table)
{
    g_free(table->alignment);
    g_free(table->widths);
    g_string_chunk_free(table->texts);
    g_ptr_array_unref(table->cells);
    g_free(table);
}

void table_add(struct table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *text = printable(raw);
    int width = width_on_screen(text);
    int *widest = &table->widths[table->cells->len % table->columns];
    *widest = MAX(*widest, width);
    g_ptr_array_add(table->cells, g_string_chunk_insert(table->texts, text));
}

void table_print(const struct table *table, const char *indent, FILE *out)
{
    int owed = 0; /* spaces, written only once there is text after them */
    for (guint i = 0; i < table->cells->len; i++) {
        size_t column = i % table->columns;
        const char *text = table->cells->pdata[i];
        int padding = table->widths[column] - width_on_screen(text);
        int before = 0;
        if (table->alignment[column] == 'r')
            before = padding;
        if (column == 0) {
            fputs(indent, out);
            owed = 0;
        }
        owed += before;
        if (*text) {
            fprintf(out, "%*s%s", owed, "", text);
            owed = 0;
        }
        owed += padding - before + GAP;
        if (column + 1 == table->columns || i + 1 == table->cells->len)
            fputc('\n', out);
    }
}
