/* An account's statement: the balances that `myusage` shows, from the totals that are enforced. */
#ifndef LIB_QUERY_STATEMENT_H
#define LIB_QUERY_STATEMENT_H

#include <jansson.h>

#include "lib/accounting/usage_totals.h"

struct statement {
    const struct usage_totals *totals;
    const GPtrArray *past; /* tables of periods that the totals have left behind */
    struct period span;    /* a balance is given for each period that overlaps it */
    time_t now;
    const char *only_user; /* whose line alone is shown; NULL for everyone's */
};

/* Empty tables of the span's periods that are over, for the caller to load into `past`. */
GPtrArray *statement_past_tables(const struct policy *policy, struct period span, time_t now);

/* Adds to `balances` one for each allocation that the account has, or else one of all its usage.
 * False if there are no figures for a period. */
bool statement_add(const struct statement *statement, const char *account, json_t *balances);

/* 123, or 123_4 for an array's task. */
char *job_label(uint32_t job_id, uint32_t array_job_id, uint32_t array_task_id);

/* Rounded to a millionth of an hour; null for no limit. */
json_t *hours_to_json(double hours);

/* {"core_hours": ..., "gpu_hours": ...} */
json_t *cost_to_json(const struct amounts *cost);

#endif
