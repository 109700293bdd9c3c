/* The formula of a site's unit: what an hour of a job costs, from the job's totals.
 *
 * A formula has no subtraction and no negative number, and divides only by a number. So a larger
 * job never costs less, and the cost of a job's upper size bounds what it can cost. */
#ifndef LIB_POLICY_FORMULA_H
#define LIB_POLICY_FORMULA_H

#include <stdbool.h>

#define FORMULA_LENGTH_MAX 1000 /* bytes */
#define FORMULA_DEPTH_MAX 20    /* brackets within brackets */
#define FORMULA_VALUE_MAX 1e15  /* no step gives more, so a result is always finite */

enum job_total {
    TOTAL_NODES,
    TOTAL_CORES,
    TOTAL_CPUS,
    TOTAL_MEMORY_GB,
    TOTAL_GPUS,
    JOB_TOTALS,
};

/* On a mistake returns NULL, and sets `mistake` to a sentence that gives its column. */
struct formula *formula_parse(const char *text, char **mistake);
void formula_destroy(struct formula *formula);

const char *formula_text(const struct formula *formula);
bool formula_uses(const struct formula *formula, enum job_total total);

/* Whether any formula of the table of units does. */
struct units;
bool units_use_total(const struct units *units, enum job_total total);

/* Allocates nothing. */
double formula_value(const struct formula *formula, const double totals[JOB_TOTALS]);

#endif
