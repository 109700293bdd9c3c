/* The last runs of a user, or of a group of accounts. */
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

/* The same for anyone's runs in a set of accounts (char *), that overlap `span`. */
bool ledger_recent_in(struct ledger *ledger, GHashTable *accounts, struct period span, int limit,
                      void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                      GError **error);

#endif
