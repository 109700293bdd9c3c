/* How fresh the centre's figures are, for the answers to `myusage` and `why`. */
#ifndef LIB_QUERY_CENTRE_H
#define LIB_QUERY_CENTRE_H

#include <jansson.h>

#include "lib/policy/context.h"

/* When this cluster last synced, and each other that is not retired. The context's meter must keep
 * slices. */
json_t *centre_to_json(const struct context *context);

#endif
