/* The name that a person probably meant to type. */
#include "lib/util/suggest.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define COMPARED_MAX 64
#define LETTERS_PER_TYPO 3
#define PREFIX_MIN 3

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* How many letters must be added, removed, replaced or swapped with a neighbour, in the first
 * COMPARED_MAX bytes. */
static size_t distance(const char *a, const char *b)
{
    size_t rows = strnlen(a, COMPARED_MAX);
    size_t columns = strnlen(b, COMPARED_MAX);
    uint8_t edits[COMPARED_MAX + 1][COMPARED_MAX + 1];
    for (size_t j = 0; j <= columns; j++)
        edits[0][j] = (uint8_t)j;
    for (size_t i = 1; i <= rows; i++) {
        edits[i][0] = (uint8_t)i;
        for (size_t j = 1; j <= columns; j++) {
            int least = edits[i - 1][j - 1];
            if (!same_letter(a[i - 1], b[j - 1]))
                least++;
            least = MIN(least, MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            if (i > 1 && j > 1 && edits[i - 2][j - 2] + 1 < least &&
                same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                least = edits[i - 2][j - 2] + 1;
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[rows][columns];
}

static bool is_near_miss(const char *word, const char *name, size_t edits)
{
    size_t word_length = strnlen(word, COMPARED_MAX);
    size_t name_length = strnlen(name, COMPARED_MAX);
    if (edits <= MAX(word_length, name_length) / LETTERS_PER_TYPO)
        return true;
    size_t shorter = MIN(word_length, name_length);
    return shorter >= PREFIX_MIN && g_ascii_strncasecmp(word, name, shorter) == 0;
}

const char *similar_name(const char *word, const char *const *names)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (; *names; names++) {
        size_t edits = distance(word, *names);
        if (edits < least && is_near_miss(word, *names, edits)) {
            least = edits;
            nearest = *names;
        }
    }
    return nearest;
}

char *did_you_mean(const char *word, const char *const *names)
{
    const char *similar = similar_name(word, names);
    if (!similar)
        return g_strdup("");
    return g_strdup_printf(" Did you mean \"%s\"?", similar);
}
