/* Finds the spans of many runs, and corrects the runs a few at a time. */
#include "lib/ledger/walk.h"

#include <string.h>

#define TURN_US 100000 /* for which one transaction may hold the lock */
#define PAUSE_US 25000 /* between two, in which the controller reads and writes */
#define INDEXING 0.1   /* its share of the progress */

/* There may be tens of millions. */
struct indexed {
    int64_t start;
    uint32_t job_id, span;
};

struct walker {
    struct ledger *ledger;
    const struct ledger_request *request;
    const struct walk *walk;
    uint64_t connection;
    int64_t last;      /* the last span that has been looked at */
    GArray *index;     /* of struct indexed, in order */
    GHashTable *later; /* struct run_key -> the ids (int64_t) of its spans that came after those */
};

static void report(const struct walker *walker, double fraction)
{
    if (walker->request->progress)
        walker->request->progress(fraction, walker->request->user_data);
}

static void add_later(struct walker *walker, struct run_key run, int64_t span)
{
    GArray *spans = g_hash_table_lookup(walker->later, &run);
    if (!spans) {
        struct run_key *key = g_new(struct run_key, 1);
        *key = run;
        spans = g_array_new(FALSE, FALSE, sizeof span);
        g_hash_table_insert(walker->later, key, spans);
    }
    g_array_append_val(spans, span);
}

static void read_spans(struct walker *walker, int64_t after, int64_t last)
{
    sqlite3_stmt *rows = db_query(
        walker->ledger, "SELECT until, job_id, start, id FROM spans WHERE id > ? AND id <= ?", "ii",
        after, last);
    while (db_next(walker->ledger, rows)) {
        struct run_key run = {(uint32_t)sqlite3_column_int64(rows, 1),
                              sqlite3_column_int64(rows, 2)};
        if (!run.job_id ||
            !walker->walk->wants(run, sqlite3_column_int64(rows, 0), walker->walk->user_data))
            continue;
        int64_t span = sqlite3_column_int64(rows, 3);
        struct indexed entry = {run.start, run.job_id, (uint32_t)span};
        if (span > walker->last)
            add_later(walker, run, span);
        else
            g_array_append_val(walker->index, entry);
    }
}

static int in_order(const void *one, const void *other)
{
    const struct indexed *a = one;
    const struct indexed *b = other;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    if (a->job_id != b->job_id)
        return COMPARE(a->job_id, b->job_id);
    return COMPARE(a->span, b->span);
}

static bool build_index(struct walker *walker, GError **error)
{
    struct ledger *ledger = walker->ledger;
    g_autoptr(GArray) blocks = g_array_new(FALSE, FALSE, sizeof(int64_t));
    db_begin(ledger, DB_READ);
    walker->connection = ledger->connections;
    walker->last = db_run(ledger, "SELECT max(id) FROM spans", "");
    if (walker->last > UINT32_MAX)
        db_fail(ledger, LEDGER_ERROR_STATEMENT,
                "the ledger %s has over 4 billion spans, which is too many to correct.",
                ledger->path);
    sqlite3_stmt *rows =
        db_query(ledger, "SELECT id FROM blocks WHERE latest >= ? AND earliest <= ?", "ii",
                 (int64_t)walker->walk->period.start, (int64_t)walker->walk->period.end);
    while (db_next(ledger, rows)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        g_array_append_val(blocks, id);
    }
    if (!db_end(ledger, error))
        return false;
    for (guint i = 0; i < blocks->len; i++) {
        int64_t after = g_array_index(blocks, int64_t, i) * SPANS_PER_BLOCK - 1;
        db_begin(ledger, DB_READ);
        db_check_same_file(ledger, walker->connection, walker->last);
        read_spans(walker, after, MIN(after + SPANS_PER_BLOCK, walker->last));
        if (!db_end(ledger, error))
            return false;
        report(walker, INDEXING * i / blocks->len);
    }
    g_array_sort(walker->index, in_order);
    return true;
}

/* Corrects the run whose spans begin at `next` in the index. Returns where the next run's begin. */
static guint correct_run(struct walker *walker, struct amendment *amendment, guint next,
                         GArray *spans)
{
    const struct indexed *first = &g_array_index(walker->index, struct indexed, next);
    struct run_key run = {first->job_id, first->start};
    g_array_set_size(spans, 0);
    for (; next < walker->index->len; next++) {
        const struct indexed *entry = &g_array_index(walker->index, struct indexed, next);
        if (entry->job_id != run.job_id || entry->start != run.start)
            break;
        int64_t span = entry->span;
        g_array_append_val(spans, span);
    }
    const GArray *later = g_hash_table_lookup(walker->later, &run);
    if (later)
        g_array_append_vals(spans, later->data, later->len);
    if (amendment_take_run(amendment, run, spans)) {
        walker->walk->correct(amendment, walker->walk->user_data);
        amendment_finish_run(amendment);
    }
    return next;
}

static bool take_turn(struct walker *walker, struct amendment *amendment, guint *next,
                      GError **error)
{
    struct ledger *ledger = walker->ledger;
    struct batch batch = {0};
    if (amendment->dry_run)
        db_begin(ledger, DB_READ);
    else
        batch = batch_begin(ledger);
    gint64 deadline = g_get_monotonic_time() + TURN_US;
    db_check_same_file(ledger, walker->connection, walker->last);
    read_spans(walker, walker->last, INT64_MAX);

    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(int64_t));
    do
        *next = correct_run(walker, amendment, *next, spans);
    while (*next < walker->index->len && !ledger->error && g_get_monotonic_time() < deadline);

    amendment_save(amendment);
    walker->last = db_run(ledger, "SELECT max(id) FROM spans", "");
    if (amendment->dry_run)
        return db_end(ledger, error);
    return batch_end(&batch, error);
}

bool walk_runs(struct ledger *ledger, const struct ledger_request *request, enum span_kind kind,
               const char *to, const struct walk *walk, struct ledger_result *result,
               GError **error)
{
    struct walker walker = {
        .ledger = ledger,
        .request = request,
        .walk = walk,
        .index = g_array_new(FALSE, FALSE, sizeof(struct indexed)),
        .later = g_hash_table_new_full(run_key_hash, run_key_equal, g_free,
                                       (GDestroyNotify)g_array_unref),
    };
    struct amendment amendment;
    amendment_for(&amendment, ledger, request, kind, to);
    bool sound = build_index(&walker, error);
    for (guint next = 0; sound && next < walker.index->len;) {
        if (next)
            g_usleep(PAUSE_US);
        sound = take_turn(&walker, &amendment, &next, error);
        report(&walker, INDEXING + (1 - INDEXING) * next / walker.index->len);
    }
    *result = amendment_result(&amendment);
    amendment_clear(&amendment);
    g_hash_table_unref(walker.later);
    g_array_unref(walker.index);
    return sound;
}

void amendment_for(struct amendment *amendment, struct ledger *ledger,
                   const struct ledger_request *request, enum span_kind kind, const char *to)
{
    struct ledger_correction record = {.kind = kind,
                                       .made = request->made,
                                       .by = request->by,
                                       .reason = request->reason,
                                       .id = request->id,
                                       .jobs = request->jobs,
                                       .to = to};
    amendment_init(amendment, ledger, &record, request->dry_run);
}

static void change_clear(void *change)
{
    g_free(((struct ledger_change *)change)->account);
}

static int by_account(const void *a, const void *b)
{
    return strcmp(((const struct ledger_change *)a)->account,
                  ((const struct ledger_change *)b)->account);
}

void result_add(struct ledger_result *result, const char *account, int64_t runs,
                const struct amounts *hours)
{
    struct ledger_change change = {g_strdup(account), runs, *hours};
    g_array_append_val(result->changes, change);
}

struct ledger_result amendment_result(const struct amendment *amendment)
{
    struct ledger_result result = {amendment->runs,
                                   g_array_new(FALSE, FALSE, sizeof(struct ledger_change))};
    g_array_set_clear_func(result.changes, change_clear);
    GHashTableIter each;
    g_hash_table_iter_init(&each, amendment->totals);
    for (struct account_change *change; g_hash_table_iter_next(&each, NULL, (void **)&change);) {
        struct amounts hours = keyed_hours(amendment->ledger, &change->seconds);
        result_add(&result, change->account, change->runs, &hours);
    }
    g_array_sort(result.changes, by_account);
    return result;
}

void ledger_result_clear(struct ledger_result *result)
{
    g_clear_pointer(&result->changes, g_array_unref);
}
