/* The parts of the answer to `sitepolicy why`: what a job waits for, its points and its cost. */
#ifndef LIB_QUERY_WHY_H
#define LIB_QUERY_WHY_H

#include <jansson.h>

#include "lib/accounting/meter.h"
#include "lib/gate/queued.h"
#include "lib/priority/inputs.h"

/* For a lack of room. Lists only `only_user`'s jobs, unless that is NULL. */
json_t *obstacle_to_json(const struct context *context, const struct queued_job *queued,
                         const struct obstacle *obstacle, const char *only_user);

/* `hook_lines` is what the on_priority hooks said, a line each; or NULL. */
json_t *rating_to_json(const struct context *context, const struct rating *rating,
                       const struct estimate *estimate, const char *hook_lines);

json_t *queued_cost_to_json(const struct context *context, const struct estimate *estimate);
json_t *run_cost_to_json(const struct units *units, const struct run *run);

/* A list of the lines of `text`, which may be NULL. */
json_t *split_to_json(const char *text);

#endif
