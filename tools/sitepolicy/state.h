/* Opens the cluster's ledger for a command, and the policy that goes with it. */
#ifndef TOOLS_SITEPOLICY_STATE_H
#define TOOLS_SITEPOLICY_STATE_H

#include "lib/ledger/ledger.h"
#include "lib/policy/site.h"

/* The cluster's policy; while that is broken, the last good one, which the controller enforces.
 * Returns NULL after a message on stderr. */
struct site *state_site(void);

enum if_missing {
    MISSING_FAILS,
    MISSING_IS_MADE,
    MISSING_IS_NULL, /* it is no failure, and `ledger` is NULL */
};

/* Opens the file at `path`, or for NULL the one in StateSaveLocation. That one is for root and
 * SlurmUser only, and root acts as SlurmUser until state_close: so read other files first.
 * Returns false after a message on stderr. */
bool state_open(const char *path, enum if_missing if_missing, struct ledger **ledger);
void state_close(struct ledger *ledger);

typedef struct ledger state_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(state_t, state_close)

#endif
