/* What `sitepolicy import` did with a file, and what it could not tell from it. */
#ifndef TOOLS_SITEPOLICY_IMPORT_OUTCOME_H
#define TOOLS_SITEPOLICY_IMPORT_OUTCOME_H

#include "tools/formats/sacct_run.h"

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
    struct amounts added;
    bool has[SACCT_COLUMNS]; /* the file has the column, and import reads it */
    int64_t cores_unsure, types_unsure, gpus_unseen, gpus_seen; /* records */
    int64_t shares_unsure, shares_unseen, shares_seen;
};

void outcome_note_doubts(struct import_outcome *outcome, const struct sacct_run *run);
void outcome_print(const struct import_outcome *outcome, const struct policy *policy, bool dry_run,
                   bool json);

#endif
