/* The thread that keeps the ledger and the book in step. */
#ifndef PLUGINS_CONTROLLER_SCRIBE_H
#define PLUGINS_CONTROLLER_SCRIBE_H

#include "plugins/controller/worker.h"

extern struct worker scribe;

/* Call before it starts. The state must have a meter for as long as it runs. */
void scribe_prepare(void);

const char *scribe_ledger_path(void);

#endif
