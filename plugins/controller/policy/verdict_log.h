/* What is kept of verdicts: lines in the log, counts, the decision log, and refused updates. All
 * but the worker need the state held. */
#ifndef PLUGINS_CONTROLLER_POLICY_VERDICT_LOG_H
#define PLUGINS_CONTROLLER_POLICY_VERDICT_LOG_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"
#include "plugins/controller/runtime/worker.h"

enum outcome {
    OUTCOME_REFUSED,
    OUTCOME_REWRITTEN,
    OUTCOME_WARNED,
    OUTCOME_AUDITED,
    OUTCOME_FAILED, /* a Lua hook did */
    OUTCOMES,
};

struct report_counts {
    int64_t accepted, refused;
    int64_t decisions_lost;
    GHashTable *by_rule; /* name -> int64_t[OUTCOMES]; may be NULL */
};

struct refused_update {
    uint32_t job_id;
    time_t at;
    char *text;
};

extern struct report_counts report_counts;

/* Writes the decision log. */
extern struct worker decision_log_writer;

/* Counts and logs a verdict's findings. */
void report_findings(const struct job *job, const struct verdict *verdict);

/* Adds to the decision log that an audited cap or allocation would have made the job wait. */
void report_audited_wait(const struct context *context, const struct job *job, const char *name,
                         const char *reason);

/* The job's last refused update, if it is among the cluster's most recent; or NULL. */
const struct refused_update *report_refused_update(uint32_t job_id);

#endif
