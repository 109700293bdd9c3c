/* All that a job states, as JSON: the form in which the decision log has it. */
#ifndef LIB_POLICY_JOB_JSON_H
#define LIB_POLICY_JOB_JSON_H

#include <jansson.h>

#include "lib/job/job.h"

json_t *job_to_json(const struct job *job);

/* The keys in which `job` differs from `asked`, which came from job_to_json, with their new values.
 * One that the job no longer states is null. */
json_t *job_changes_to_json(const json_t *asked, const struct job *job);

/* Reads what job_to_json wrote into a job that states nothing yet. Returns the first key whose
 * value is wrong, or NULL. */
const char *job_from_json(const json_t *object, struct job *job);

/* The log's own keys have values of these kinds too. */

/* A list of the NULL-terminated strings; NULL for NULL. */
json_t *strings_to_json(const char *const *texts);

/* The reverse: a new list of borrowed strings. NULL unless `list` is a list of strings. */
const char **strings_from_json(const json_t *list);

/* False unless it is a whole number from `least` up to 2^40. */
bool figure_from_json(const json_t *value, int64_t least, int64_t *number);

#endif
