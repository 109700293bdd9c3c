/* Escapes text for Markdown. */
#include "tools/sitepolicy/describe/markdown.h"

#include <string.h>

void markdown_text(GString *out, const char *text)
{
    for (; *text; text++) {
        if (strchr("\\`*_[]<>|&~#!$", *text))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *text);
    }
}

void markdown_code(GString *out, const char *text)
{
    /* Inside backticks there is no way to escape these. */
    if (strpbrk(text, "`|"))
        markdown_text(out, text);
    else
        g_string_append_printf(out, "`%s`", text);
}

void markdown_item_text(GString *out, const char *text)
{
    /* "1." and "1)" would begin a numbered list, and "-" or "+" another list or a line. */
    size_t digits = strspn(text, "0123456789");
    const char *markers = "-+";
    if (digits)
        markers = ".)";
    if (text[digits] && strchr(markers, text[digits])) {
        g_string_append_printf(out, "%.*s\\", (int)digits, text);
        text += digits;
    }
    markdown_text(out, text);
}
