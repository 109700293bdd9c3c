/* The parts of the answer to `sitepolicy why`: a job's points and its cost. */
#ifndef LIB_QUERY_WHY_H
#define LIB_QUERY_WHY_H

#include <jansson.h>

#include "lib/accounting/meter.h"
#include "lib/priority/inputs.h"

/* `hook_lines` is what the on_priority hooks said, a line each; or NULL. */
json_t *rating_to_json(const struct context *context, const struct rating *rating,
                       const struct estimate *estimate, const char *hook_lines);

json_t *queued_cost_to_json(const struct context *context, const struct estimate *estimate);
json_t *run_cost_to_json(const struct units *units, const struct run *run);

/* null for UNLIMITED. */
json_t *instant_to_json(const struct context *context, time_t at);

/* A list of the lines of `text`, which may be NULL. */
json_t *split_to_json(const char *text);

#endif
