/* Opens the cluster's ledger for a command. */
#ifndef TOOLS_SITEPOLICY_STATE_H
#define TOOLS_SITEPOLICY_STATE_H

#include "lib/ledger/ledger.h"

/* Opens the file at `path`, or for NULL the one in StateSaveLocation. That one is for root and
 * SlurmUser only, and root acts as SlurmUser until state_close: so read other files first.
 * Returns NULL after a message on stderr. */
struct ledger *state_open(const char *path, bool create);
void state_close(struct ledger *ledger);

typedef struct ledger state_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(state_t, state_close)

#endif
