/* For reports: reads amounts in the units that the policy no longer has. */
#ifndef LIB_LEDGER_OLD_UNITS_H
#define LIB_LEDGER_OLD_UNITS_H

#include "lib/ledger/ledger.h"

/* From now on, when the handle reads an amount in a unit that it lacks, it gives that unit its next
 * free row. So the amounts that it has returned before keep their meaning. */
void ledger_take_old_units(struct ledger *ledger);

/* Adds those rows to `units`, which are the ones given to ledger_use_units. A unit's key serves as
 * its label. Returns the key of one for which there was no row, or NULL. */
const char *ledger_old_units(const struct ledger *ledger, struct units *units);

#endif
