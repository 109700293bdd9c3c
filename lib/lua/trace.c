/* Where a Lua call had got to, and the report of its failure. */
#include "lib/lua/trace.h"

#include <string.h>

#include "lib/util/text.h"

void trace_take(struct trace *trace, lua_State *L, int first, bool with_names)
{
    lua_Debug at;
    int level = first;
    trace->length = 0;
    for (; level < first + TRACE_FRAMES && lua_getstack(L, level, &at); level++) {
        at.name = NULL;
        lua_getinfo(L, with_names ? "Sln" : "Sl", &at);
        if (at.currentline <= 0 && !at.name)
            continue;
        struct frame *frame = &trace->of[trace->length];
        memcpy(frame->file, at.short_src, sizeof frame->file);
        frame->line = at.currentline;
        const char *name = or_empty(at.name);
        size_t length = strnlen(name, sizeof frame->name - 1);
        memcpy(frame->name, name, length);
        frame->name[length] = '\0';
        trace->length++;
    }
    trace->cut = lua_getstack(L, level, &at);
}

static void add_printable(GString *report, const char *text)
{
    g_autofree char *line = printable(text);
    g_string_append(report, line);
}

static void add_place(GString *report, const struct frame *frame)
{
    add_printable(report, frame->file);
    if (frame->line > 0)
        g_string_append_printf(report, ":%d", frame->line);
}

/* Lua's own messages, and most of error()'s, start with the place of one of the frames. */
static bool names_a_place(const struct trace *trace, const char *cause)
{
    for (int i = 0; i < trace->length; i++)
        if (g_str_has_prefix(cause, trace->of[i].file) && cause[strlen(trace->of[i].file)] == ':')
            return true;
    return false;
}

char *trace_report(const struct trace *trace, const struct frame *fallback, const char *cause)
{
    GString *report = g_string_new(NULL);
    const struct frame *place = fallback;
    for (int i = trace->length - 1; i >= 0; i--)
        if (trace->of[i].line > 0)
            place = &trace->of[i];
    if (!names_a_place(trace, cause)) {
        add_place(report, place);
        g_string_append(report, ": ");
    }
    add_printable(report, cause);

    if (trace->length > 0)
        g_string_append(report, "\nstack traceback:");
    for (int i = 0; i < trace->length; i++) {
        g_string_append(report, "\n  ");
        add_place(report, &trace->of[i]);
        if (trace->of[i].name[0] && trace->of[i].name[0] != '?') {
            g_string_append(report, ": in ");
            add_printable(report, trace->of[i].name);
        }
    }
    if (trace->cut)
        g_string_append(report, "\n  ...");
    return g_string_free(report, FALSE);
}
