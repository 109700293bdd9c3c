/* A period's totals, and the memos that make them quick to get.
 *
 * A memo is kept in the file for one selector and one period. It holds what the closed spans up to
 * a certain id add up to, and that id. Closed spans never change, so a memo never goes out of date:
 * the next call adds the later spans to it. Open spans still grow, so they are summed apart and
 * never go into a memo. A memo is found by the selector's key, so a selector that is edited starts
 * afresh. Memos only save time: without them the totals are the same. */
#include <string.h>

#include "lib/ledger/cursor.h"

#define MEMO_WORTH 1000 /* spans read; fewer are quicker to read again than to save */
#define MEMO_KEPT (INT64_C(400) * 86400) /* seconds before the period in hand */
#define OF_MEMO " FROM memos WHERE selector = ?1 AND since = ?2 AND until = ?3"

struct sum {
    const struct selector *selector;
    GHashTable *totals; /* a set of struct ledger_total, by account and user */
};

static void total_destroy(void *data)
{
    struct ledger_total *total = data;
    g_free(total->account);
    g_free(total->user);
    g_free(total);
}

static guint total_hash(const void *data)
{
    const struct ledger_total *total = data;
    return g_str_hash(total->account) * 8191 + g_str_hash(total->user);
}

static int total_order(const struct ledger_total *a, const struct ledger_total *b)
{
    int order = strcmp(a->account, b->account);
    if (order)
        return order;
    return strcmp(a->user, b->user);
}

static gboolean total_equal(const void *a, const void *b)
{
    return total_order(a, b) == 0;
}

static int by_account_and_user(const void *a, const void *b)
{
    return total_order(*(struct ledger_total *const *)a, *(struct ledger_total *const *)b);
}

static struct ledger_total *total_of(GHashTable *totals, const char *account, const char *user)
{
    struct ledger_total key = {.account = (char *)account, .user = (char *)user};
    struct ledger_total *total = g_hash_table_lookup(totals, &key);
    if (!total) {
        total = g_new(struct ledger_total, 1);
        *total = (struct ledger_total){.account = g_strdup(account), .user = g_strdup(user)};
        g_hash_table_add(totals, total);
    }
    return total;
}

static void add_span(const struct ledger_span *span, void *user_data)
{
    struct sum *sum = user_data;
    if (!selector_matches(sum->selector, span->facts))
        return;
    if (!*span->note)
        *span->note = total_of(sum->totals, span->facts->account, span->facts->user);
    struct ledger_total *total = *span->note;
    amounts_add(&total->seconds, &span->price, (double)(span->until - span->since));
    if (span->counted)
        total->jobs++;
}

/* Returns the id of the last span that the memo covers; 0 if there is no memo. */
static int64_t load_memo(struct ledger *ledger, const char *key, struct period period,
                         GHashTable *totals)
{
    sqlite3_stmt *rows = db_query(ledger,
                                  "SELECT account, user, core_seconds, gpu_seconds, jobs"
                                  " FROM memo_totals WHERE memo = (SELECT id" OF_MEMO ")",
                                  "tii", key, (int64_t)period.start, (int64_t)period.end);
    while (db_next(ledger, rows)) {
        struct ledger_total *total = total_of(totals, db_text(rows, 0), db_text(rows, 1));
        total->seconds = db_hours(rows, 2);
        total->jobs = sqlite3_column_int64(rows, 4);
    }
    return db_run(ledger, "SELECT last_span" OF_MEMO, "tii", key, (int64_t)period.start,
                  (int64_t)period.end);
}

/* A memo only saves time, so it is no failure if it cannot be written. */
static void save_memo(struct cursor *cursor, const char *key, GHashTable *totals)
{
    struct ledger *ledger = cursor->ledger;
    int64_t start = cursor->scan->period.start;
    int64_t end = cursor->scan->period.end;
    cursor_resume(cursor, DB_WRITE);
    db_run(ledger, "DELETE FROM memo_totals WHERE memo IN (SELECT id" OF_MEMO " OR until < ?4)",
           "tiii", key, start, end, start - MEMO_KEPT);
    db_run(ledger, "DELETE" OF_MEMO " OR until < ?4", "tiii", key, start, end, start - MEMO_KEPT);
    db_run(ledger, "INSERT INTO memos VALUES (NULL, ?, ?, ?, ?)", "tiii", key, start, end,
           cursor->last);
    int64_t memo = db_run(ledger, "SELECT id" OF_MEMO, "tii", key, start, end);

    GHashTableIter each;
    g_hash_table_iter_init(&each, totals);
    for (struct ledger_total *total; g_hash_table_iter_next(&each, (void **)&total, NULL);)
        db_run(ledger, "INSERT INTO memo_totals VALUES (?, ?, ?, ?, ?, ?)", "ittddi", memo,
               total->account, total->user, total->seconds.of[UNIT_CORE_HOURS],
               total->seconds.of[UNIT_GPU_HOURS], total->jobs);
    db_end(ledger, NULL);
}

/* Empties `closed` into the list that it returns. */
static GPtrArray *combine(GHashTable *closed, GHashTable *open)
{
    GHashTableIter each;
    struct ledger_total *total;
    for (g_hash_table_iter_init(&each, open);
         g_hash_table_iter_next(&each, (void **)&total, NULL);) {
        struct ledger_total *both = total_of(closed, total->account, total->user);
        amounts_add(&both->seconds, &total->seconds, 1);
        both->jobs += total->jobs;
    }
    GPtrArray *list = g_ptr_array_new_with_free_func(total_destroy);
    for (g_hash_table_iter_init(&each, closed);
         g_hash_table_iter_next(&each, (void **)&total, NULL);)
        g_ptr_array_add(list, total);
    g_hash_table_steal_all(closed);
    g_ptr_array_sort(list, by_account_and_user);
    return list;
}

GPtrArray *ledger_totals(struct ledger *ledger, const struct selector *selector,
                         struct period period, GError **error)
{
    g_autoptr(GHashTable) closed =
        g_hash_table_new_full(total_hash, total_equal, total_destroy, NULL);
    g_autoptr(GHashTable) open =
        g_hash_table_new_full(total_hash, total_equal, total_destroy, NULL);
    struct sum sum = {selector, open};
    struct ledger_scan scan = {
        .period = period,
        .detailed = selector_needs_detail(selector),
        .each = add_span,
        .user_data = &sum,
    };

    struct cursor cursor;
    db_begin(ledger, DB_READ);
    cursor_start(&cursor, ledger, &scan, load_memo(ledger, selector->key, period, closed));
    cursor_clear_notes(&cursor);
    sum.totals = closed;
    bool read = db_end(ledger, error) && cursor_read_closed(&cursor, error);
    if (read && cursor.spans_read >= MAX(MEMO_WORTH, g_hash_table_size(closed)))
        save_memo(&cursor, selector->key, closed);
    cursor_clear(&cursor);
    if (!read)
        return NULL;
    return combine(closed, open);
}
