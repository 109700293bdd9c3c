/* Takes an amendment through many runs, in short transactions; private to this folder.
 *
 * No index in the file finds a run's spans, as building one would hold up the migration. So a walk
 * first reads the blocks that may hold them, a block at a time, and keeps an index in memory. Each
 * transaction then adds the spans that others have written since. */
#ifndef LIB_LEDGER_WALK_H
#define LIB_LEDGER_WALK_H

#include "lib/ledger/amend.h"
#include "lib/ledger/correct.h"

struct walk {
    struct period period; /* the spans that are wanted lie within this, or touch it */
    /* Whether a span, which ends at `until`, is of a run to be corrected. */
    bool (*wants)(struct run_key run, time_t until, void *user_data);
    /* Corrects the run that the amendment has in hand. */
    void (*correct)(struct amendment *amendment, void *user_data);
    void *user_data;
};

bool walk_runs(struct ledger *ledger, const struct ledger_request *request, enum span_kind kind,
               const char *to, const struct walk *walk, struct ledger_result *result,
               GError **error);

/* Begins an amendment as the request asks, and sums one up. */
void amendment_for(struct amendment *amendment, struct ledger *ledger,
                   const struct ledger_request *request, enum span_kind kind, const char *to);
struct ledger_result amendment_result(const struct amendment *amendment);

void result_add(struct ledger_result *result, const char *account, int64_t runs,
                const struct amounts *hours);

#endif
