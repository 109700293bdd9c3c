/* A user's last runs, of one account or one span of time. */
#ifndef LIB_LEDGER_LISTS_H
#define LIB_LEDGER_LISTS_H

#include "lib/ledger/ledger.h"

struct ledger_filter {
    const char *user;
    const char *account; /* NULL for any */
    struct period span;  /* the runs overlap it */
};

/* As ledger_recent, but counts only the runs that pass the filter. */
bool ledger_recent_of(struct ledger *ledger, const struct ledger_filter *filter, int limit,
                      void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                      GError **error);

#endif
