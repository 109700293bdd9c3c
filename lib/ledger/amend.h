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
#include "lib/ledger/profiles.h"
#include "lib/ledger/span_row.h"

/* An item that was corrected only in part becomes several, which have the same id. */
struct item {
    struct span_row row; /* its first span, but with its own times, and the profile that has it */
    struct keyed price;  /* of a second, before refunds */
    struct keyed refund; /* of a second; not positive */
};

struct run_key {
    uint32_t job_id;
    time_t start;
};

guint run_key_hash(const void *key);
gboolean run_key_equal(const void *a, const void *b);

struct run_in_hand {
    struct run_key key;
    enum run_state state;
    enum end_state end_state;
    int64_t seconds, profile;
    double refunded;    /* percent */
    struct keyed cost;  /* before the amendment */
    struct keyed added; /* by it, to the account that had the run */
    bool changed;
};

struct amendment {
    struct ledger *ledger;
    struct ledger_correction record; /* its number is 0 until it has changed something */
    bool dry_run;                    /* it adds up, and writes nothing */
    GHashTable *totals;              /* account -> struct account_change */
    struct profiles *profiles;       /* whose notes are those */
    int64_t runs;                    /* that it has changed */
    struct run_in_hand run;
    GArray *items; /* its struct item */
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

/* Takes a run in hand, with the ids (int64_t) of its spans in rising order. Those may leave out an
 * item that is not to be changed. False if the transaction has failed. */
bool amendment_take_run(struct amendment *amendment, struct run_key run, const GArray *spans);

/* Parts the item with that id, or for 0 each item, if it has seconds on both sides of `at`. */
void amendment_split(struct amendment *amendment, int64_t id, time_t at);

/* Each changes one item, if it is not so already. An item whose row has the id 0 is new, and its
 * first price makes it. */
void amendment_set_price(struct amendment *amendment, struct item *item, const struct keyed *price);
void amendment_set_refund(struct amendment *amendment, struct item *item, double percent);

/* Each changes the whole run in hand. A refund is never lowered. */
void amendment_refund(struct amendment *amendment, double percent);

/* Puts a refund of nothing on record, so that a run that cost nothing keeps its refunded share if
 * it is repriced. */
void amendment_note_refund(struct amendment *amendment);
void amendment_transfer(struct amendment *amendment, const char *account);

/* Brings the row in `runs` up to date, if anything was changed. */
void amendment_finish_run(struct amendment *amendment);

/* Writes the totals. Call it before each transaction ends. */
void amendment_save(struct amendment *amendment);

/* Refunds all of a run that the batch has just ended, which has run for `seconds`. */
void refund_ended_run(struct batch *batch, const struct ledger_entry *entry, int64_t seconds);

#endif
