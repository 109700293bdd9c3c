/* What `sitepolicy usage` is asked. */
#ifndef TOOLS_SITEPOLICY_USAGE_QUERY_H
#define TOOLS_SITEPOLICY_USAGE_QUERY_H

#include "lib/policy/policy.h"
#include "tools/sitepolicy/usage/rows.h"

/* The lists that a report may have, as bits. */
enum report_part {
    PART_ROWS = 1 << 0,
    PART_AWARDS = 1 << 1,
    PART_CORRECTIONS = 1 << 2,
    PART_GRANTS = 1 << 3,
    PART_PAGE = 1 << 4, /* what only the HTML page needs: the charts, and each account's users */
};

struct report_query {
    const struct policy *policy;
    const char *cluster; /* NULL for a ledger that was named by its path */
    time_t now;
    struct period span; /* it starts at 0 for "since the beginning" */
    bool open_ended;    /* no end was named, so the span may grow to take in later grants */
    unsigned parts;
    struct groupings by;
    /* Each of these is NULL for all. */
    const char *account, *under, *user;
    const struct allocation *allocation;
    const GArray *jobs; /* of struct job_name */
};

/* Whether it passes --account and --under. */
bool query_has_account(const struct report_query *query, const char *account);

/* The account above it in today's tree, or NULL. */
const char *query_parent_of(const struct report_query *query, const char *account);

/* "Usage of physics on newton, 2027-01-01 to 2027-01-31" */
char *query_title(const struct report_query *query);

#endif
