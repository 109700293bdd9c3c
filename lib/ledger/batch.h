/* One transaction that adds to runs; private to this folder. */
#ifndef LIB_LEDGER_BATCH_H
#define LIB_LEDGER_BATCH_H

#include "lib/ledger/keyed.h"

struct batch {
    struct ledger *ledger;
    int64_t last_span;    /* before this batch */
    struct keyed charged; /* by the last entry, with its minimum and its refund */
};

struct batch batch_begin(struct ledger *ledger);
bool batch_end(struct batch *batch, GError **error);

/* Returns the seconds that were new. Leaves the run in `state`, unless it had ended. */
int64_t batch_add(struct batch *batch, const struct ledger_entry *entry, enum run_state state);

#endif
