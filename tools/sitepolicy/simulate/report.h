/* The report on a simulation, as JSON. The table and the page are made from it. */
#ifndef TOOLS_SITEPOLICY_SIMULATE_REPORT_H
#define TOOLS_SITEPOLICY_SIMULATE_REPORT_H

#include "lib/simulate/comparison.h"
#include "tools/sitepolicy/simulate/trace.h"

/* The three accounts of the same jobs that the report sets side by side. */
enum view {
    VIEW_CANDIDATE = SIDE_CANDIDATE,
    VIEW_AGAINST = SIDE_AGAINST,
    VIEW_RECORDED,
    VIEWS,
};

extern const char *const view_keys[VIEWS];   /* in the JSON */
extern const char *const view_labels[VIEWS]; /* for people */

/* All that the report is made from. It only borrows. */
struct study {
    const struct trace *trace;
    const struct machine *machine;
    const struct comparison *comparison;
    const struct results *results[VIEWS]; /* NULL for one that there is not */
    const struct policy *policies[SIDES]; /* likewise */
    const char *policy_names[SIDES];
    const GPtrArray *unmodelled; /* lines (char *) about the cluster's files */
};

static inline GTimeZone *study_zone(const struct study *study)
{
    return study->policies[SIDE_CANDIDATE]->zone;
}

json_t *study_report(const struct study *study);

/* caveats.c: lines (char *) on what no simulation can tell, and on where this one saved time. */
GPtrArray *study_caveats(const struct study *study);

#endif
