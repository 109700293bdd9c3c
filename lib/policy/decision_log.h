/* A line of the decision log: what a job asked for, and what the policy made of it. */
#ifndef LIB_POLICY_DECISION_LOG_H
#define LIB_POLICY_DECISION_LOG_H

#include <jansson.h>

#include "lib/policy/job_json.h"
#include "lib/policy/verdict.h"

/* `asked` is the job before it was judged, and `job` after. One with an id is an update. NULL when
 * there is no refusal, rewrite or audit hit to record. Dump it with JSON_COMPACT, on one line. */
json_t *decision_to_json(const struct job *asked, const struct job *job,
                         const struct verdict *verdict, time_t now);

/* The line for a job that started, and that the audited cap or allocation `name` would have made
 * wait. It has `start_of`, and no request that could be replayed. */
json_t *wait_to_json(const struct job *job, const char *name, const char *reason, time_t now);

/* What a line says was asked. */
struct decision {
    time_t time;
    struct job *asked;
    const char *default_account, *default_qos; /* what the job got by naming none, or NULL */
    const char **groups;
    bool is_start; /* the line is one of wait_to_json */
};

/* Borrows strings from `line`. Returns the key that is missing or wrong, or NULL; the caller clears
 * the decision in either case. */
const char *decision_from_json(const json_t *line, struct decision *decision);
void decision_clear(struct decision *decision);

#endif
