/* What the ledger has gained since some point, for whoever keeps sums of it elsewhere. */
#ifndef LIB_LEDGER_NEWS_H
#define LIB_LEDGER_NEWS_H

#include "lib/ledger/scan.h"

/* Closed spans never change, so a reader needs each only once. Open ones must replace those that it
 * was given the last time. */
struct ledger_news {
    int64_t after; /* the last closed span that the reader has; it is moved on */
    int64_t most;  /* closed spans to read */
    void (*each)(const struct ledger_span *span, bool open, void *user_data);
    void *user_data;
    bool more; /* out: closed spans are left */
};

/* `each` is called as in a scan that is not detailed, over all time. */
bool ledger_read_news(struct ledger *ledger, struct ledger_news *news, GError **error);

#endif
