/* A cluster's usage by the day, which is what the centre keeps for its reports. */
#ifndef LIB_CENTRE_DAILY_H
#define LIB_CENTRE_DAILY_H

#include "lib/ledger/ledger.h"

struct day_names {
    const char *account, *user, *partition, *qos; /* "" for none */
};

struct day_total {
    int day;       /* as in day_number */
    int start_day; /* of the runs, which says what award pays for them */
    bool open;     /* it is of runs that go on, and replaces what the centre has of those */
    struct day_names names;
    int64_t jobs;
    struct amounts cost; /* in seconds of each unit */
};

struct daily {
    GHashTable *totals; /* a set of struct day_total */
    int64_t last_span;  /* to go on from */
    bool more;          /* the ledger has spans after that one */
    GStringChunk *texts;
};

/* Adds up the open spans and some of the closed ones after `after`, in the policy's units and days.
 * `daily` must be cleared afterwards, also after a failure. */
bool daily_read(struct daily *daily, struct ledger *ledger, const struct policy *policy,
                int64_t after, GError **error);
void daily_clear(struct daily *daily);
typedef struct daily daily_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(daily_t, daily_clear)

#endif
