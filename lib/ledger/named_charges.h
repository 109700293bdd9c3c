/* The charges that have an id of the admin's own, which another cluster may have made too. */
#ifndef LIB_LEDGER_NAMED_CHARGES_H
#define LIB_LEDGER_NAMED_CHARGES_H

#include "lib/ledger/correct.h"

struct named_charge {
    int64_t number;           /* of its correction */
    const char *id, *account; /* interned */
    time_t at;
    struct amounts hours;
};

/* Those (struct named_charge) that have not been taken back. */
GArray *ledger_named_charges(struct ledger *ledger, GError **error);

/* Reads the charge that has that id, which must exist. Its texts are interned, and its groups are
 * left out. */
bool ledger_read_charge(struct ledger *ledger, const char *id, struct ledger_charge *charge,
                        GError **error);

/* Charges the opposite, for the same user, partition and time. Repeating that changes nothing. */
bool ledger_take_charge_back(struct ledger *ledger, const struct named_charge *charge,
                             const char *reason, time_t now, GError **error);

#endif
