/* The thread that keeps the ledger and the book in step. */
#ifndef PLUGINS_CONTROLLER_GATE_LEDGER_WRITER_H
#define PLUGINS_CONTROLLER_GATE_LEDGER_WRITER_H

#include "plugins/controller/runtime/worker.h"

extern struct worker ledger_writer;

/* Call before it starts. The state must have a meter for as long as it runs. */
void ledger_writer_prepare(void);

const char *ledger_writer_path(void);

#endif
