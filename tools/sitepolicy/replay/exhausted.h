/* The accounts that would have run out of hours in a replay. */
#ifndef TOOLS_SITEPOLICY_REPLAY_EXHAUSTED_H
#define TOOLS_SITEPOLICY_REPLAY_EXHAUSTED_H

#include <jansson.h>

#include "lib/accounting/meter.h"

/* A JSON list of them. With `old_meter`, which may be NULL, it has only those that run out at
 * another time than under the old policy, or under only one of the two. */
json_t *exhausted_to_json(const struct meter *meter, const struct meter *old_meter,
                          GTimeZone *zone);

#endif
