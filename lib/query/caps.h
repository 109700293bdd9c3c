/* The part of the answer to `myusage` that says what the caller holds against each cap, and how
 * many jobs wait. */
#ifndef LIB_QUERY_CAPS_H
#define LIB_QUERY_CAPS_H

#include <jansson.h>

#include "lib/gate/parked.h"
#include "lib/job/identity.h"
#include "lib/policy/context.h"

/* A list, with an item for each holder of each cap that can apply to the user's jobs in one of
 * `accounts` (char *). The context has a meter. */
json_t *caps_to_json(const struct context *context, const struct parked *parked,
                     const struct identity *user, const GPtrArray *accounts);

/* Gives each balance of the present period the number of its account's jobs that wait for it. Only
 * the jobs of `only_user` count, unless that is NULL. */
void balances_add_waiting(const struct context *context, const struct parked *parked,
                          const char *only_user, json_t *balances);

#endif
