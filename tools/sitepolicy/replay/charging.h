/* Charges the runs in sacct's output to a meter, as the ledger would have them.
 *
 * A run may take several records: one for each size that it had, and in files that were joined,
 * one from while it ran and one from after. Each second is charged once, and the run's minimum and
 * its refund go by the whole run. */
#ifndef TOOLS_SITEPOLICY_REPLAY_CHARGING_H
#define TOOLS_SITEPOLICY_REPLAY_CHARGING_H

#include "lib/accounting/meter.h"
#include "tools/formats/sacct_run.h"

/* A hash table's key for the row's job, or with a `start` for one record of it. */
void *row_key(const struct sacct_row *row, time_t start);
guint row_key_hash(const void *key);

/* Borrows the meter. */
struct charging *charging_create(struct meter *meter);
void charging_destroy(struct charging *charging);

/* `new_job` also counts a job as started. Returns false if the row repeats an earlier one. */
bool charging_add(struct charging *charging, const struct sacct_row *row,
                  const struct sacct_run *run, bool new_job);

#endif
