/* What sacct's output cannot tell about a policy. */
#ifndef TOOLS_FORMATS_SACCT_CAVEATS_H
#define TOOLS_FORMATS_SACCT_CAVEATS_H

#include "lib/policy/policy.h"
#include "tools/formats/sacct.h"

/* Adds a line (char *) for each. */
void sacct_caveats(const struct sacct_reader *sacct, const struct policy *policy, GPtrArray *lines);

/* The same, but only on how jobs were requested, and not on their hours. */
void sacct_request_caveats(const struct sacct_reader *sacct, const struct policy *policy,
                           GPtrArray *lines);

#endif
