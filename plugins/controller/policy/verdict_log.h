/* What is kept of verdicts: lines in the log, counts, and refused updates. All of this needs the
 * state. */
#ifndef PLUGINS_CONTROLLER_POLICY_VERDICT_LOG_H
#define PLUGINS_CONTROLLER_POLICY_VERDICT_LOG_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

enum outcome {
    OUTCOME_REFUSED,
    OUTCOME_REWRITTEN,
    OUTCOME_WARNED,
    OUTCOME_AUDITED,
    OUTCOME_FAILED, /* a Lua hook did */
    OUTCOMES,
};

struct verdict_counts {
    int64_t accepted, refused;

    GHashTable *by_rule; /* name -> int64_t[OUTCOMES]; may be NULL */
};

struct refused_update {
    uint32_t job_id;
    time_t at;
    char *text;
};

const struct verdict_counts *verdict_log_counts(void);

/* Counts and logs a verdict's findings. */
void verdict_log_findings(const struct job *job, const struct verdict *verdict);

/* The same for a submission or an update, which also goes to the decision log. `job` is the job as
 * it was left, and `asked` as it came; with no `asked`, there is no line in the decision log. A
 * refused update is kept for `sitepolicy why`. */
void verdict_log_request(const struct context *context, const struct job *asked,
                         const struct job *job, const struct verdict *verdict);

/* The job's last refused update, if it is among the cluster's most recent; or NULL. */
const struct refused_update *verdict_log_refused_update(uint32_t job_id);

#endif
