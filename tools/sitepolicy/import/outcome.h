/* What `sitepolicy import` did with a file, and what it could not tell from it. */
#ifndef TOOLS_SITEPOLICY_IMPORT_OUTCOME_H
#define TOOLS_SITEPOLICY_IMPORT_OUTCOME_H

#include "lib/policy/policy.h"

enum record_kind {
    RECORDS_ADDED,
    RECORDS_KNOWN,
    RECORDS_REPEATED,
    RECORDS_RUNNING,
    RECORDS_NOT_STARTED,
    RECORDS_ELSEWHERE,
    RECORD_KINDS,
};

struct import_outcome {
    int64_t counts[RECORD_KINDS];
    int64_t refunded;     /* of the added records, for the policy's refund_states */
    struct amounts added; /* with minimum charges, less those refunds */
    GPtrArray *warnings;  /* of char *, which the caller frees */
};

void outcome_print(const struct import_outcome *outcome, const struct policy *policy, bool dry_run,
                   bool json);

#endif
