/* Makes a policy from Slurm's associations, QOSs and billing weights. */
#ifndef TOOLS_SITEPOLICY_CONVERT_CONVERT_H
#define TOOLS_SITEPOLICY_CONVERT_CONVERT_H

#include "tools/formats/sacctmgr.h"
#include "tools/formats/slurm_conf.h"

struct convert_request {
    const struct dump *dump;
    const struct slurm_conf *conf; /* may be NULL */
    const char *period;            /* an allocation's `period`, or NULL to go by slurm.conf */
    const char *year_starts;       /* may be NULL */
    const char *start, *end;       /* the first and last day, if the period is "award" */
    bool limits_only;              /* the tree and its members stay Slurm's */
};

/* Returns the text of a valid policy, and adds messages (char *, of one line or several) to
 * `report` on all that it lacks or does otherwise than Slurm. On failure returns NULL, and adds
 * lines to `errors`. */
char *convert_policy(const struct convert_request *request, GPtrArray *report, GPtrArray *errors);

#endif
