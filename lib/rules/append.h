/* Adds to a job's constraint or licenses, for a rule's `append`. */
#ifndef LIB_RULES_APPEND_H
#define LIB_RULES_APPEND_H

/* Each returns a new string: the job's own text, which may be NULL, with `wanted` added to it. NULL
 * if the job has all of that already. */
char *constraint_with(const char *constraint, const char *wanted);
char *licenses_with(const char *licenses, const char *wanted);

#endif
