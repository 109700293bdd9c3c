/* The thread that keeps the ledger and the usage totals in step.
 *
 * No other thread of the controller writes runs, and this one reads the totals only between two of
 * its own writes. So what it reads lacks exactly the segments that the meter still has, which
 * meter_install adds: nothing is counted twice or left out. A batch that cannot be written goes
 * back to the meter. No lock is held while it waits for the disk. */
#ifndef PLUGINS_CONTROLLER_GATE_LEDGER_WRITER_H
#define PLUGINS_CONTROLLER_GATE_LEDGER_WRITER_H

#include <time.h>

#include "plugins/controller/runtime/worker.h"

extern struct worker ledger_writer;

/* Call before it starts. The state must have a meter for as long as it runs. */
void ledger_writer_prepare(void);

const char *ledger_writer_path(void);

struct ledger_status {
    char *fault;    /* why it cannot be read or written, or NULL */
    time_t written; /* when runs last were; 0 if none since the start */
};

/* Needs the state. */
const struct ledger_status *ledger_writer_status(void);

#endif
