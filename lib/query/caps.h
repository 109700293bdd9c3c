/* The part of the answer to `myusage` that says what the caller holds against each cap, and how
 * many jobs wait. */
#ifndef LIB_QUERY_CAPS_H
#define LIB_QUERY_CAPS_H

#include <jansson.h>

#include "lib/gate/parked.h"
#include "lib/job/identity.h"
#include "lib/query/statement.h"

/* A list, with an item for each holder of each cap that can apply to the user's jobs in one of
 * `accounts` (char *). The context has a meter. */
json_t *caps_to_json(const struct context *context, const struct parked *parked,
                     const struct identity *user, const GPtrArray *accounts);

/* Gives each balance of the present period the number of jobs that wait for its allocation, in its
 * account and those under it. Only the jobs of the statement's `only_user` count, if it has one. */
void balances_add_waiting(const struct context *context, const struct parked *parked,
                          const struct statement *statement, json_t *balances);

#endif
