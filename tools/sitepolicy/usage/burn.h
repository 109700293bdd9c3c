/* Burn-down: each account's use of each allocation, day by day, and its chart. */
#ifndef TOOLS_SITEPOLICY_USAGE_BURN_H
#define TOOLS_SITEPOLICY_USAGE_BURN_H

#include "tools/sitepolicy/usage/report.h"

#define CHART_MONTHS_MAX 36 /* of a longer span, the charts show the last so many */

/* The whole periods of an allocation that the report's span touches. */
struct timeline {
    const struct allocation *allocation; /* NULL where the policy has none: months of all jobs */
    enum period_kind kind;
    GArray *days;     /* of time_t: each day's start, and the last one's end */
    GHashTable *used; /* account -> an array of struct amounts, one for each day */
};

/* A list of struct timeline. */
GPtrArray *timelines_read(const struct report *report, struct ledger *ledger, GError **error);

/* Prints an HTML figure; nothing if the account has neither been granted nor used any. */
void print_burn_down(const struct report *report, const struct timeline *timeline,
                     const char *account, int unit);

#endif
