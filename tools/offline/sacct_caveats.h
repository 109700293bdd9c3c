/* What sacct's output cannot tell about a policy. */
#ifndef TOOLS_OFFLINE_SACCT_CAVEATS_H
#define TOOLS_OFFLINE_SACCT_CAVEATS_H

#include "lib/policy/policy.h"
#include "tools/offline/sacct.h"

/* Adds a line (char *) for each. */
void sacct_caveats(const struct sacct_reader *sacct, const struct policy *policy, GPtrArray *lines);

#endif
