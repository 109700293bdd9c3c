/* The controller's meter. There is one only on the primary, with the gate or priority loaded. All
 * of this needs the state. */
#ifndef PLUGINS_CONTROLLER_GATE_METERING_H
#define PLUGINS_CONTROLLER_GATE_METERING_H

#include "lib/accounting/meter.h"

void metering_start(const struct policy *policy);

/* A new policy is in force. */
void metering_follow(const struct policy *policy);

/* `in_use` says that a stuck thread may yet come back to the meter, which then has to stay. */
void metering_stop(bool in_use);

/* NULL if there is none. A context has it too. */
struct meter *metering_meter(void);

/* Whether the meter knows every job that Slurm had at the start. Until then its totals are too low,
 * so nothing starts under a cap or an allocation, and nothing is written to the ledger. */
bool metering_has_recovered(void);
void metering_note_recovered(void);

#endif
