/* What sacct's output cannot tell about a policy. */
#ifndef TOOLS_FORMATS_SACCT_CAVEATS_H
#define TOOLS_FORMATS_SACCT_CAVEATS_H

#include "lib/policy/policy.h"
#include "tools/formats/sacct.h"

/* Adds a line (char *) for each. */
void sacct_caveats(const struct sacct_reader *sacct, const struct policy *policy, GPtrArray *lines);

/* Only the lines on rules that turn on what the file does not tell. */
void sacct_unsure_rules(const struct sacct_reader *sacct, const struct policy *policy,
                        GPtrArray *lines);

#endif
