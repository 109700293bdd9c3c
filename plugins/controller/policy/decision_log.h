/* The decision log: lines wait in a bounded queue, and a thread appends them to the file.
 *
 * No request ever waits for the disk. A line that does not fit in the queue, or cannot be written,
 * is dropped and counted. Each function here needs the state. */
#ifndef PLUGINS_CONTROLLER_POLICY_DECISION_LOG_H
#define PLUGINS_CONTROLLER_POLICY_DECISION_LOG_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"
#include "plugins/controller/runtime/worker.h"

extern struct worker decision_log_writer;

/* Both do nothing unless the policy names a log. */
void decision_log_add(const struct context *context, const struct job *asked, const struct job *job,
                      const struct verdict *verdict);

/* An audited cap or allocation would have made the job wait. */
void decision_log_add_wait(const struct context *context, const struct job *job, const char *name,
                           const char *reason);

/* How many lines could not be written. */
int64_t decision_log_lost(void);

#endif
