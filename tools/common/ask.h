/* Asks the controller, over Slurm's own authenticated RPC. */
#ifndef TOOLS_COMMON_ASK_H
#define TOOLS_COMMON_ASK_H

#include "lib/query/query.h"
#include "tools/common/answer.h"

/* Fills in who asks. On failure prints why, and returns NULL. */
json_t *ask_controller(struct query query);

#endif
