/* What a file of sacct's output could not tell of its runs' prices, for `import` and `replay`. */
#ifndef TOOLS_FORMATS_SACCT_DOUBTS_H
#define TOOLS_FORMATS_SACCT_DOUBTS_H

#include "tools/formats/sacct_run.h"

/* It starts as all zeros. The numbers are of records. */
struct sacct_doubts {
    bool has[SACCT_COLUMNS]; /* the file has the column, and prices go by it */
    int64_t cores_unsure, nodes_unseen, memory_unseen;
    int64_t types_unsure, types_unknown, gpus_unseen, gpus_seen;
    int64_t shares_unsure, shares_unseen, shares_seen;
};

void sacct_doubts_note_columns(struct sacct_doubts *doubts, const struct sacct_reader *reader);
void sacct_doubts_note_run(struct sacct_doubts *doubts, const struct sacct_row *row,
                           const struct sacct_run *run);

/* Adds a sentence (char *) for each that matters under the policy. They begin in lower case. */
void sacct_doubts_list(const struct sacct_doubts *doubts, const struct policy *policy,
                       GPtrArray *lines);

#endif
