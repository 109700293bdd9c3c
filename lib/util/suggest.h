/* The name that a person probably meant to type. */
#ifndef LIB_UTIL_SUGGEST_H
#define LIB_UTIL_SUGGEST_H

/* The one of `names` (NULL-terminated) that `word` is a near miss for, letter case aside; or NULL.
 * A near miss has at most one typo in three letters, or else one of the two begins the other. */
const char *similar_name(const char *word, const char *const *names);

/* ` Did you mean "NAME"?` with that name, to end a message with; or "". Free it with g_free. */
char *did_you_mean(const char *word, const char *const *names);

#endif
