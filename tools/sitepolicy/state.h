/* Opens the cluster's ledger for a command, and the policy that goes with it. */
#ifndef TOOLS_SITEPOLICY_STATE_H
#define TOOLS_SITEPOLICY_STATE_H

#include "lib/ledger/ledger.h"
#include "lib/policy/site.h"

/* The cluster's policy; while that is broken, the last good one, which the controller enforces.
 * Returns NULL after a message on stderr. */
struct site *state_site(void);

/* Opens the file at `path`, or for NULL the one in StateSaveLocation. That one is for root and
 * SlurmUser only, and root acts as SlurmUser until state_close: so read other files first.
 * Returns NULL after a message on stderr. */
struct ledger *state_open(const char *path, bool create);
void state_close(struct ledger *ledger);

typedef struct ledger state_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(state_t, state_close)

#endif
