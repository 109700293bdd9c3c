/* Scans the numbers and separators in a field of sacct's output. Private to the reader. The
 * take_ functions move `text` past what they have read; read_count must use up all of it. */
#ifndef TOOLS_FORMATS_SACCT_SCAN_H
#define TOOLS_FORMATS_SACCT_SCAN_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SACCT_DIGITS_MAX 12
#define SACCT_COUNT_MAX INT64_C(0xffffffff)

static inline bool take_number(const char **text, int64_t *number)
{
    const char *first = *text;
    for (*number = 0; g_ascii_isdigit(**text) && *text - first < SACCT_DIGITS_MAX; (*text)++)
        *number = *number * 10 + (**text - '0');
    return *text > first && !g_ascii_isdigit(**text);
}

static inline bool take_one_of(const char **text, const char *letters)
{
    if (!**text || !strchr(letters, **text))
        return false;
    (*text)++;
    return true;
}

static inline bool read_count(const char *text, int64_t *count)
{
    return take_number(&text, count) && !*text && *count <= SACCT_COUNT_MAX;
}

#endif
