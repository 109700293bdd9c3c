/* A list of jobs for `myusage --jobs`: the last ones that ended, and then those that run. */
#ifndef PLUGINS_CONTROLLER_QUERY_USAGE_JOBS_H
#define PLUGINS_CONTROLLER_QUERY_USAGE_JOBS_H

#include <jansson.h>

#include "lib/ledger/lists.h"
#include "lib/policy/context.h"

struct job_listing {
    const struct policy *policy;
    struct ledger_filter wanted; /* with a `group`, only its span counts */
    GHashTable *group;           /* a set of accounts, whose jobs are wanted; or NULL */
    json_t *jobs;                /* NULL if the list is not wanted; then the two below do nothing */
    int64_t left_out;            /* running jobs, past the most that are listed */
};

/* Call it with no lock held. */
bool job_listing_add_ended(struct job_listing *listing, struct ledger *ledger, GError **failure);

/* Needs the state. */
void job_listing_add_running(struct job_listing *listing, const struct context *context);

#endif
