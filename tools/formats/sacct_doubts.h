/* What a file of sacct's output could not tell of its runs' prices, for `import` and `replay`. */
#ifndef TOOLS_FORMATS_SACCT_DOUBTS_H
#define TOOLS_FORMATS_SACCT_DOUBTS_H

#include "tools/formats/sacct_run.h"

/* Borrows the policy. Prices go by the columns that `reader` has. */
struct sacct_doubts *sacct_doubts_create(const struct policy *policy,
                                         const struct sacct_reader *reader);
void sacct_doubts_destroy(struct sacct_doubts *doubts);

void sacct_doubts_note(struct sacct_doubts *doubts, const struct sacct_row *row,
                       const struct sacct_run *run);

/* Adds a sentence (char *) for each that matters under the policy. They begin in lower case. */
void sacct_doubts_list(const struct sacct_doubts *doubts, GPtrArray *lines);

/* When the earliest run of the policy's allocation with that index started; 0 if it had none. */
time_t sacct_doubts_first_start(const struct sacct_doubts *doubts, guint allocation);

#endif
