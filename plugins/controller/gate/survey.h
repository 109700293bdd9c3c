/* A pass over the queue, to find what its jobs need of the shared allocations. The ledger's thread
 * asks for one and the sweeper makes it, as only the sweeper may take Slurm's locks. */
#ifndef PLUGINS_CONTROLLER_GATE_SURVEY_H
#define PLUGINS_CONTROLLER_GATE_SURVEY_H

#include <glib.h>
#include <stdint.h>

/* Hands over the needs (struct ledger_need) that were found for sync's question `serial`. If there
 * are none yet, asks for them and returns NULL: the ledger's thread is woken when there are. */
GArray *survey_take(int64_t serial);

/* For the sweeper. Returns the microseconds for which it held Slurm's locks. */
int64_t survey_if_wanted(void);

#endif
