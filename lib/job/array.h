/* The size of a job array, from what was given to --array. */
#ifndef LIB_JOB_ARRAY_H
#define LIB_JOB_ARRAY_H

#include <stdbool.h>
#include <stdint.h>

/* Counts the tasks in a text such as 0-15:4,20%2. An index given twice counts twice. */
bool array_count_tasks(const char *text, int64_t *tasks);

#endif
