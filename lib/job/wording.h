/* How the values of a job's fields are shown to the people who submit jobs. */
#ifndef LIB_JOB_WORDING_H
#define LIB_JOB_WORDING_H

#include "lib/job/field.h"

/* 4:00:00, 64G, 8 */
struct shown show_figure(enum field field, double figure);

/* "Set the time limit to 12:00:00." */
char *describe_rewrite(const struct field_value *value);

/* "In partition gpu it gets 2 nodes, ..." */
char *describe_estimate(const struct estimate *estimate);

#endif
