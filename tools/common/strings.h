/* Small helpers for the texts that the commands put together. */
#ifndef TOOLS_COMMON_STRINGS_H
#define TOOLS_COMMON_STRINGS_H

#include <glib.h>

static inline const char *or_empty(const char *text)
{
    if (!text)
        return "";
    return text;
}

/* Call before each item of a list: appends `separator`, unless the list is still empty. */
static inline void append_separator(GString *list, const char *separator)
{
    if (list->len)
        g_string_append(list, separator);
}

#endif
