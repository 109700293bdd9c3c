/* The name that a person probably meant to type. */
#include "lib/util/suggest.h"

#include <glib.h>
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
