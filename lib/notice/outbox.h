/* The notices that are due, on their way to the mail program. It sends each once, by the ledger's
 * record, and tries a failed one again after a pause that grows. It never waits for the program,
 * but does for the ledger's disk. It belongs to one thread. */
#ifndef LIB_NOTICE_OUTBOX_H
#define LIB_NOTICE_OUTBOX_H

#include "lib/ledger/ledger.h"
#include "lib/notice/notice.h"

struct mail_settings {
    char *program, *cluster;
    char *domain; /* or NULL */
    int limit_ms;
};

/* Is told how each run of the program went. `fault` is NULL if the mail was taken. */
typedef void outbox_reporter(const char *to, const char *subject, const char *fault);

struct outbox *outbox_create(outbox_reporter *report);
/* Nothing may be on its way: see outbox_running. */
void outbox_destroy(struct outbox *outbox);

/* Takes all the notices (struct notice) that are due by `policy`, sent or not, in place of the last
 * ones. */
void outbox_fill(struct outbox *outbox, const struct policy *policy, const GArray *notices);

/* Whether outbox_send has something to do. */
bool outbox_has_ready(const struct outbox *outbox, time_t now);

/* Starts the program for the next few that the ledger has no record of. */
bool outbox_send(struct outbox *outbox, struct ledger *ledger, const struct mail_settings *settings,
                 time_t now, GError **error);

/* Reports on the programs that have ended. With `cut_short`, it kills the rest. */
void outbox_collect(struct outbox *outbox, struct ledger *ledger, time_t now, bool cut_short);

guint outbox_running(const struct outbox *outbox);

/* How many are due, and not known to have been sent. */
guint outbox_unsent(const struct outbox *outbox);

#endif
