/* The thread that answers queries from login nodes, and its answers.
 *
 * Slurm holds its burst buffer mutex around the query hook, so a slow answer there would stall the
 * scheduler, and taking a lock of Slurm's would deadlock. The hook therefore only leaves the
 * question among the pending requests, or picks up the server's answer there. The answer_ functions
 * run on the server's thread alone, and are called with no lock held. To refuse, they return an
 * object with "error". */
#ifndef PLUGINS_CONTROLLER_QUERY_SERVER_H
#define PLUGINS_CONTROLLER_QUERY_SERVER_H

#include <glib.h>

#include "lib/query/query.h"
#include "plugins/controller/runtime/worker.h"

#define PRIVATE_USAGE (PRIVATE_DATA_USAGE | PRIVATE_DATA_USERS | PRIVATE_DATA_ACCOUNTS)

extern struct worker query_server;

struct caller {
    uint32_t uid;
    bool proven;      /* Slurm vouches for the uid, which 22.05 does not */
    bool is_operator; /* never set unless the uid is proven */
};

/* Whether any of these PrivateData flags keeps other people's data from the caller. */
bool is_kept_from(const struct caller *caller, uint16_t flags);

/* The refusal for a caller who cannot be told from others under these flags; else NULL. */
json_t *refuse_unproven(const struct caller *caller, uint16_t flags);

json_t *refusal(const char *format, ...) G_GNUC_PRINTF(1, 2);

json_t *answer_usage(const struct query *query, const struct caller *caller);
json_t *answer_why(const struct query *query, const struct caller *caller);
json_t *answer_metrics(const struct caller *caller);

#endif
