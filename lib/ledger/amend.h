/* Appends a correction's spans to runs; private to this folder. All of this works within a
 * transaction.
 *
 * A run's charge is made of items: each of its own spans, and its minimum charge. Every other span
 * of the run corrects one item, and has that item's times and facts. So adding up the spans gives
 * each item's price, what has been refunded of it, and the account that has it now. A correction
 * says what those should be, and appends only the difference. That is why repeating one changes
 * nothing, and why they can come in any order. */
#ifndef LIB_LEDGER_AMEND_H
#define LIB_LEDGER_AMEND_H

#include "lib/ledger/batch.h"
#include "lib/ledger/corrections.h"
#include "lib/ledger/span_row.h"

struct item {
    struct span_row row; /* its first span, but with the profile that has it now */
    struct keyed price;  /* of a second, before refunds */
    struct keyed refund; /* of a second; not positive */
};

struct amendment {
    struct ledger *ledger;
    struct ledger_correction record; /* its number is 0 until it has changed something */
    bool dry_run;                    /* it adds up, and writes nothing */
    GHashTable *totals;              /* account -> struct account_change */
    GHashTable *accounts;            /* a profile's id -> one of those */
    int64_t runs;                    /* that it has changed */

    /* The run in hand. */
    GArray *items; /* of struct item */
    bool changed;
};

/* What an amendment has added to an account's usage. */
struct account_change {
    char *account;
    struct keyed seconds;
    int64_t runs, last_run;
    struct period touches;
    bool unsaved;
};

void amendment_init(struct amendment *amendment, struct ledger *ledger,
                    const struct ledger_correction *record, bool dry_run);
void amendment_clear(struct amendment *amendment);

/* Takes a run in hand, by the ids of all its spans in rising order. */
void amendment_take_run(struct amendment *amendment, const int64_t *spans, size_t count);

/* Each changes one item of the run in hand, if it is not so already. An item whose row has the id
 * 0 is new, and its first price makes it. `profile` is the item's own but for the account. */
void amendment_set_price(struct amendment *amendment, struct item *item, const struct keyed *price);
void amendment_set_refund(struct amendment *amendment, struct item *item, double percent);
void amendment_move(struct amendment *amendment, struct item *item, int64_t profile);

/* Brings the row in `runs` up to date, if anything was changed. */
void amendment_finish_run(struct amendment *amendment, double percent_refunded);

/* Writes the totals. Call it before each transaction ends. */
void amendment_save(struct amendment *amendment);

/* Refunds all of a run that the batch has just ended, which has run for `seconds`. */
void refund_ended_run(struct batch *batch, const struct ledger_entry *entry, int64_t seconds);

#endif
