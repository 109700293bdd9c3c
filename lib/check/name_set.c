/* A sorted set of names, in which a glob is tried only on those that begin as it does. */
#include "lib/check/name_set.h"

#include <stdlib.h>
#include <string.h>

#include "lib/policy/condition.h"

size_t glob_prefix_length(const char *glob)
{
    return strcspn(glob, "*?[\\");
}

static int by_name(const void *a, const void *b)
{
    return g_ascii_strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

struct name_set name_set_create(const GPtrArray *names, bool ignore_case)
{
    struct name_set set = {g_new0(const char *, names->len + 1), names->len, ignore_case};
    for (guint i = 0; i < names->len; i++)
        set.names[i] = names->pdata[i];
    qsort(set.names, set.count, sizeof *set.names, by_name);
    return set;
}

void name_set_clear(struct name_set *set)
{
    g_free(set->names);
}

const char *name_set_match(const struct name_set *set, const char *glob, int64_t *effort)
{
    size_t length = glob_prefix_length(glob);
    bool literal = !glob[length];
    if (literal)
        length++; /* with its NUL, so that longer names differ */
    guint low = 0;
    for (guint high = set->count; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_ascii_strncasecmp(set->names[middle], glob, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (guint i = low; i < set->count && !g_ascii_strncasecmp(set->names[i], glob, length); i++) {
        *effort -= GLOB_EFFORT;
        if ((!literal && *effort < 0) ||
            globs_match((char *[]){(char *)glob, NULL}, set->names[i], set->ignore_case))
            return set->names[i];
    }
    return NULL;
}
