/* Adds to runs. A run's new seconds extend its open span if they follow on and the job is
 * unchanged. Otherwise that span is closed, never to change again, and another begins. */
#include "lib/ledger/amend.h"

static bool extend_span(struct ledger *ledger, const struct span_row *span)
{
    /* The last parameter is named only so that the statement takes them all. */
    span_row_run(ledger,
                 "UPDATE open_spans SET until = ?4" OF_RUN " AND until = ?3 AND profile = ?6"
                 " AND core_price = ?7 AND gpu_price = ?8 AND flags = ?11 AND time_limit = ?12"
                 " AND memory = ?13 AND nodes = ?14 AND cpus = ?15 AND gpus = ?16"
                 " AND cores = ?17 AND name = ?18 AND work_dir = ?19 AND prices = ?20"
                 " AND total_memory = ?22 AND gpu_list = ?23 AND corrects = ?25",
                 span);
    return !ledger->error && sqlite3_changes(ledger->db) > 0;
}

static void close_span(struct ledger *ledger, int64_t job_id, int64_t start)
{
    db_run(ledger,
           "INSERT INTO spans (" SPAN_COLUMNS ") SELECT " SPAN_COLUMNS " FROM open_spans" OF_RUN,
           "ii", job_id, start);
    db_run(ledger, "DELETE FROM open_spans" OF_RUN, "ii", job_id, start);
}

static void begin_span(struct ledger *ledger, struct span_row *span, enum run_state state)
{
    if (state == RUN_OPEN)
        span_row_run(ledger, "INSERT INTO open_spans VALUES (" SPAN_PARAMETERS ")", span);
    else
        span_row_append(ledger, span);
}

/* Adds to a run that has an open span, and leaves it with one only if it stays open. */
static void continue_run(struct ledger *ledger, struct span_row *span, enum run_state state)
{
    int64_t job_id = span->job_id;
    int64_t start = span->start;
    if (span->since == span->until || extend_span(ledger, span)) {
        if (state != RUN_OPEN)
            close_span(ledger, job_id, start);
        return;
    }
    /* The entry made as a run begins has no seconds, and may not know the job's whole size. */
    if (db_run(ledger, "SELECT since = until FROM open_spans" OF_RUN, "ii", job_id, start)) {
        span->counted =
            db_run(ledger, "SELECT counted FROM open_spans" OF_RUN, "ii", job_id, start);
        db_run(ledger, "DELETE FROM open_spans" OF_RUN, "ii", job_id, start);
    } else {
        close_span(ledger, job_id, start);
    }
    begin_span(ledger, span, state);
}

/* What the ledger has of a run. */
struct stored {
    bool known;
    enum run_state state;
    int64_t seconds;
    struct keyed cost;
};

static struct stored stored_run(struct ledger *ledger, const struct ledger_entry *entry)
{
    sqlite3_stmt *row = db_query(
        ledger, "SELECT state, seconds, core_seconds, gpu_seconds, unit_seconds FROM runs" OF_RUN,
        "ii", (int64_t)entry->job_id, (int64_t)entry->start);
    struct stored run = {.known = db_next(ledger, row), .state = RUN_UNFINISHED};
    if (run.known) {
        run.state = (enum run_state)sqlite3_column_int(row, 0);
        run.seconds = sqlite3_column_int64(row, 1);
        run.cost = db_keyed(ledger, row, 2);
    }
    sqlite3_reset(row);
    return run;
}

static void store_run(struct ledger *ledger, const struct ledger_entry *entry,
                      const struct stored *run, const struct span_row *span)
{
    g_autofree char *json = keyed_json(&run->cost);
    int64_t end_state = END_UNKNOWN;
    if (run->state == RUN_ENDED)
        end_state = entry->state;
    if (run->known)
        db_run(ledger,
               "UPDATE runs SET state = ?3, until = max(until, ?4), seconds = ?5,"
               " core_seconds = ?6, gpu_seconds = ?7, profile = ?8, name = ?9, unit_seconds = ?10,"
               " end_state = ?11" OF_RUN,
               "iiiiiddiiti", span->job_id, span->start, (int64_t)run->state, span->until,
               run->seconds, run->cost.core, run->cost.gpu, span->profile, span->name, json,
               end_state);
    else
        db_run(ledger, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)",
               "iiiiiddiiiiiiti", span->job_id, span->start, (int64_t)run->state, span->until,
               run->seconds, run->cost.core, run->cost.gpu, (int64_t)entry->restart,
               span->array_job_id, span->array_task_id, span->profile, span->name,
               text_id(ledger, entry->facts.user), json, end_state);
}

static const struct units *units_of(const struct ledger *ledger, const struct ledger_entry *entry)
{
    if (entry->units)
        return entry->units;
    return &ledger->units;
}

static void charge_minimum(struct batch *batch, const struct ledger_entry *entry,
                           const struct stored *run, struct span_row span)
{
    struct ledger *ledger = batch->ledger;
    struct amounts amounts = price_top_up(&entry->price, run->seconds);
    struct keyed top_up = keyed_from(&amounts, units_of(ledger, entry));
    if (keyed_is_zero(&top_up) || !end_state_ran(entry->state, run->seconds))
        return;
    span.kind = SPAN_MINIMUM;
    span.since = span.start;
    span.until = span.start + 1;
    span.counted = 0;
    span_row_set_price(ledger, &span, &top_up);
    span_row_append(ledger, &span);
    keyed_add(ledger, &batch->charged, &top_up, 1);
}

int64_t batch_add(struct batch *batch, const struct ledger_entry *entry, enum run_state state)
{
    struct ledger *ledger = batch->ledger;
    batch->charged = (struct keyed){0};
    struct stored run = stored_run(ledger, entry);
    int64_t added = MAX(entry->seconds, run.seconds) - run.seconds;
    if (run.state == RUN_ENDED || (run.known && !added && state == run.state))
        return 0;

    struct keyed price = keyed_from(&entry->price.per_hour, units_of(ledger, entry));
    struct span_row span = span_row_of(ledger, entry);
    span.since = entry->until - added;
    span.until = entry->until;
    span.counted = !run.known && !entry->restart;
    span_row_set_price(ledger, &span, &price);
    if (run.state == RUN_OPEN)
        continue_run(ledger, &span, state);
    else
        begin_span(ledger, &span, state);

    run.state = state;
    run.seconds += added;
    keyed_add(ledger, &batch->charged, &price, (double)added);
    if (state == RUN_ENDED)
        charge_minimum(batch, entry, &run, span);
    keyed_add(ledger, &run.cost, &batch->charged, 1);
    store_run(ledger, entry, &run, &span);
    if (state == RUN_ENDED && entry->refunded)
        refund_ended_run(batch, entry, run.seconds);
    return added;
}

struct batch batch_begin(struct ledger *ledger)
{
    db_begin(ledger, DB_WRITE);
    return (struct batch){.ledger = ledger,
                          .last_span = db_run(ledger, "SELECT max(id) FROM spans", "")};
}

bool batch_end(struct batch *batch, GError **error)
{
    db_run(batch->ledger,
           "INSERT OR REPLACE INTO blocks"
           " SELECT block, min(low, coalesce(earliest, low)), max(high, coalesce(latest, high))"
           " FROM (SELECT id / ?1 AS block,"
           "  min(CASE WHEN counted THEN min(start, since) ELSE since END) AS low,"
           "  max(max(until, start)) AS high FROM spans WHERE id > ?2 GROUP BY 1)"
           " LEFT JOIN blocks ON blocks.id = block",
           "ii", (int64_t)SPANS_PER_BLOCK, batch->last_span);
    return db_end(batch->ledger, error);
}

static gint64 live_key(int64_t job_id, int64_t start)
{
    /* The product spreads the runs of one second, for GLib's hash of the low bits. */
    return (gint64)((uint64_t)start * UINT64_C(0x100000001) + (uint64_t)job_id);
}

bool ledger_write(struct ledger *ledger, const GPtrArray *entries, int64_t *added, GError **error)
{
    struct batch batch = batch_begin(ledger);
    int64_t seconds = 0;
    for (guint i = 0; i < entries->len; i++) {
        const struct ledger_entry *entry = entries->pdata[i];
        seconds += batch_add(&batch, entry, entry->ended ? RUN_ENDED : RUN_OPEN);
    }
    bool written = batch_end(&batch, error);
    if (!written)
        seconds = 0;
    if (added)
        *added = seconds;

    for (guint i = 0; i < entries->len; i++) {
        const struct ledger_entry *entry = entries->pdata[i];
        gint64 key = live_key(entry->job_id, entry->start);
        if (written && entry->ended) {
            g_hash_table_remove(ledger->live, &key);
        } else if (!g_hash_table_contains(ledger->live, &key)) {
            gint64 *copy = g_new(gint64, 1);
            *copy = key;
            g_hash_table_add(ledger->live, copy);
        }
    }
    return written;
}

bool ledger_end_forgotten(struct ledger *ledger, GError **error)
{
    struct batch batch = batch_begin(ledger);
    g_autoptr(GArray) forgotten = g_array_new(FALSE, FALSE, sizeof(int64_t[2]));
    sqlite3_stmt *rows = db_query(ledger, "SELECT job_id, start FROM open_spans", "");
    while (db_next(ledger, rows)) {
        int64_t run[2] = {sqlite3_column_int64(rows, 0), sqlite3_column_int64(rows, 1)};
        gint64 key = live_key(run[0], run[1]);
        if (!g_hash_table_contains(ledger->live, &key))
            g_array_append_vals(forgotten, run, 1);
    }
    for (guint i = 0; i < forgotten->len; i++) {
        const int64_t *run = &g_array_index(forgotten, int64_t, 2 * i);
        close_span(ledger, run[0], run[1]);
        db_run(ledger, "UPDATE runs SET state = ?3" OF_RUN, "iii", run[0], run[1],
               (int64_t)RUN_UNFINISHED);
    }
    return batch_end(&batch, error);
}
