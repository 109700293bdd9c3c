/* The thread that mails accounts' managers, through Slurm's MailProg. It holds the state only to
 * copy balances, and no other thread ever waits for it or for the mail program. */
#ifndef PLUGINS_CONTROLLER_NOTICE_NOTIFIER_H
#define PLUGINS_CONTROLLER_NOTICE_NOTIFIER_H

#include <stdint.h>

#include "plugins/controller/runtime/worker.h"

/* Start it after ledger_writer_prepare. The state must have a meter for as long as it runs. */
extern struct worker notifier;

struct notice_counts {
    int64_t sent, failed; /* runs of the mail program */
    int64_t unsent;       /* notices that are due */
};

/* Needs no lock. */
struct notice_counts notifier_counts(void);

#endif
