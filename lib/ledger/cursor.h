/* The steps of a scan, for ledger_totals to take one by one; private to this folder. */
#ifndef LIB_LEDGER_CURSOR_H
#define LIB_LEDGER_CURSOR_H

#include "lib/ledger/profiles.h"
#include "lib/ledger/scan.h"

struct cursor {
    struct ledger *ledger;
    const struct ledger_scan *scan;
    struct profiles *profiles;
    GHashTable *prices;  /* a text's id -> struct amounts */
    GArray *blocks;      /* the ids of those left to read */
    int64_t after, last; /* the closed spans to read, by id */
    int64_t spans_read;  /* of those, within the period or not */
    uint64_t connection;
};

/* Within a transaction: reads the open spans, and notes which closed ones exist after `after`. */
void cursor_start(struct cursor *cursor, struct ledger *ledger, const struct ledger_scan *scan,
                  int64_t after);

/* Outside one: reads those closed spans. */
bool cursor_read_closed(struct cursor *cursor, GError **error);

/* Starts a transaction that fails if the file is no longer the one that the cursor has read. */
void cursor_resume(struct cursor *cursor, enum db_mode mode);

void cursor_clear(struct cursor *cursor);

#endif
