/* The record of the notices that have been mailed. A notice is claimed before it is sent, so that
 * neither a crash nor a second controller can send it twice, and is released if sending fails. */
#ifndef LIB_LEDGER_NOTICES_H
#define LIB_LEDGER_NOTICES_H

#include "lib/ledger/ledger.h"

struct ledger_notice {
    const char *allocation;
    GStrv was; /* the allocation's earlier names */
    const char *account;
    time_t period_start;
    struct shown threshold;
    time_t at;
    bool is_new; /* set by ledger_claim_notices */
};

/* Goes through the notices (struct ledger_notice) in order, and records those that the ledger does
 * not have, until `most` are new. Sets `count` to how many it went through. */
bool ledger_claim_notices(struct ledger *ledger, GArray *notices, guint most, guint *count,
                          GError **error);

bool ledger_release_notice(struct ledger *ledger, const struct ledger_notice *notice,
                           GError **error);

#endif
