/* The name that a person probably meant to type. */
#ifndef LIB_UTIL_SUGGEST_H
#define LIB_UTIL_SUGGEST_H

/* The one of `names` (NULL-terminated) that is fewest edits from `word`, letter case aside.
 * NULL only if there are no names. */
const char *nearest_name(const char *word, const char *const *names);

#endif
