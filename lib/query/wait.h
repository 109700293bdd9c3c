/* The part of the answer to `sitepolicy why` that says which cap or allocation a job waits for,
 * until when, and what its owner can do. */
#ifndef LIB_QUERY_WAIT_H
#define LIB_QUERY_WAIT_H

#include <jansson.h>

#include "lib/gate/parked.h"
#include "lib/gate/queued.h"

/* What is known of the rest of the queue, and what the caller may see. */
struct wait_facts {
    const struct parked *parked; /* may be NULL */
    const char *reason;          /* by which those count the job itself, or NULL */
    int64_t own_tasks;           /* for how many they count it */
    int64_t tasks_ahead;         /* of its own array */
    int64_t (*tasks_queued)(uint32_t array); /* how many of them could start, but for room */

    bool deferred;      /* it waits for something else first, such as a dependency */
    bool hides_jobs;    /* those of other users */
    bool hides_balance; /* of its account */
};

/* For a job that lacks room as it is placed. NULL if there is nothing that the caller may see. */
json_t *waiting_to_json(const struct context *context, struct queued_job *queued,
                        const struct wait_facts *facts);

#endif
