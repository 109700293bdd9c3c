/* The controller's side of the exchange with `sitepolicy sync`, which lib/ledger/slices.h
 * describes. It goes through the ledger, so slurmctld never talks to the centre's database. Only
 * for the ledger's thread, with no lock held. None does anything unless the policy has a centre.
 */
#ifndef PLUGINS_CONTROLLER_GATE_EXCHANGE_H
#define PLUGINS_CONTROLLER_GATE_EXCHANGE_H

#include "lib/ledger/ledger.h"

/* Puts the ledger's slices in force, if they are new. */
bool exchange_follow(struct ledger *ledger, GError **failure);

/* Takes a step toward answering the question that came with them, if one did. The usage totals must
 * be up to date. */
void exchange_answer(struct ledger *ledger, GError **failure);

/* Whether new slices are due at any moment, so that the thread should not rest for long. */
bool exchange_is_under_way(void);

#endif
