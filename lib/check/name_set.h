/* A sorted set of names, in which a glob is tried only on those that begin as it does. */
#ifndef LIB_CHECK_NAME_SET_H
#define LIB_CHECK_NAME_SET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define GLOB_EFFORT 5 /* what matching a wildcard costs, in plain comparisons */

struct name_set {
    const char **names; /* NULL-terminated; NULL in a zeroed set */
    guint count;
    bool ignore_case;
};

/* Borrows the names (char *), but not the list. */
struct name_set name_set_create(const GPtrArray *names, bool ignore_case);
void name_set_clear(struct name_set *set);

/* The first name that matches, or NULL. Subtracts its work from `effort`; once that is negative,
 * takes any name that begins as the glob does for a match. */
const char *name_set_match(const struct name_set *set, const char *glob, int64_t *effort);

/* How many bytes come before the first wildcard. */
size_t glob_prefix_length(const char *glob);

#endif
