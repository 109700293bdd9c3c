/* Adds to runs. A run's new seconds extend its open span if they follow on and the job is
 * unchanged. Otherwise that span is closed, never to change again, and another begins. */
#include <math.h>

#include "lib/ledger/batch.h"

#define SPAN_TYPES "iiiiiiddiiiiiiiiiii"
#define SPAN_PARAMETERS "?1,?2,?3,?4,?5,?6,?7,?8,?9,?10,?11,?12,?13,?14,?15,?16,?17,?18,?19"
#define OF_RUN " WHERE job_id = ?1 AND start = ?2"

/* An entry's new seconds, with its texts as ids. */
struct span {
    const struct ledger_entry *entry;
    int64_t since;
    bool counted; /* the job counts as started here */
    int64_t profile, name, work_dir;
    struct amounts price;
};

/* The id of the row that was just inserted; 0 if the transaction has failed. */
static int64_t inserted_id(struct ledger *ledger)
{
    if (ledger->error)
        return 0;
    return sqlite3_last_insert_rowid(ledger->db);
}

static int64_t text_id(struct ledger *ledger, const char *text)
{
    if (!text)
        return 0;
    int64_t id = db_run(ledger, "SELECT id FROM texts WHERE text = ?", "t", text);
    if (id)
        return id;
    db_run(ledger, "INSERT INTO texts (text) VALUES (?)", "t", text);
    return inserted_id(ledger);
}

static int64_t run_with_profile(struct ledger *ledger, const char *sql,
                                const struct job_facts *facts, int64_t groups)
{
    return db_run(ledger, sql, "tttttti", facts->user, facts->account, facts->partition, facts->qos,
                  facts->reservation, facts->gpu_types, groups);
}

static int64_t profile_id(struct ledger *ledger, const struct job_facts *facts)
{
    g_autofree char *list = NULL;
    if (facts->groups)
        list = g_strjoinv(GROUP_SEPARATOR, (char **)facts->groups);
    int64_t groups = text_id(ledger, list);
    int64_t id = run_with_profile(ledger,
                                  "SELECT id FROM profiles WHERE user = ? AND account = ?"
                                  " AND partition_name = ? AND qos = ? AND reservation = ?"
                                  " AND gpu_types = ? AND group_list = ?",
                                  facts, groups);
    if (id)
        return id;
    run_with_profile(ledger, "INSERT INTO profiles VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", facts,
                     groups);
    return inserted_id(ledger);
}

static struct span span_of(struct ledger *ledger, const struct ledger_entry *entry, int64_t seconds)
{
    struct span span = {.entry = entry, .since = entry->until - seconds};
    span.profile = profile_id(ledger, &entry->facts);
    span.name = text_id(ledger, entry->facts.name);
    span.work_dir = text_id(ledger, entry->facts.work_dir);
    /* A price that is not finite is left at 0. SQLite has no NaN, and one refused entry would hold
     * up its whole batch for ever. */
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (isfinite(entry->price.of[unit]))
            span.price.of[unit] = entry->price.of[unit];
    return span;
}

static int64_t span_flags(const struct job_facts *facts)
{
    int64_t flags = 0;
    if (facts->mig)
        flags |= SPAN_MIG;
    if (facts->interactive)
        flags |= SPAN_INTERACTIVE;
    if (facts->exclusive)
        flags |= SPAN_EXCLUSIVE;
    if (facts->array)
        flags |= SPAN_ARRAY;
    return flags;
}

/* Runs `sql` with the span as its parameters, in the order of SPAN_COLUMNS. */
static int64_t run_with_span(struct ledger *ledger, const char *sql, const struct span *span)
{
    const struct ledger_entry *entry = span->entry;
    const struct job_facts *facts = &entry->facts;
    int64_t flags = span_flags(facts);
    return db_run(ledger, sql, SPAN_TYPES, (int64_t)entry->job_id, (int64_t)entry->start,
                  span->since, (int64_t)entry->until, (int64_t)span->counted, span->profile,
                  span->price.of[UNIT_CORE_HOURS], span->price.of[UNIT_GPU_HOURS],
                  (int64_t)entry->array_job_id, (int64_t)entry->array_task_id, flags, facts->time,
                  facts->memory, facts->nodes, facts->cpus, facts->gpus, entry->cores, span->name,
                  span->work_dir);
}

static bool extend_span(struct ledger *ledger, const struct span *span)
{
    run_with_span(ledger,
                  "UPDATE open_spans SET until = ?4" OF_RUN " AND until = ?3 AND profile = ?6"
                  " AND core_price = ?7 AND gpu_price = ?8 AND flags = ?11 AND time_limit = ?12"
                  " AND memory = ?13 AND nodes = ?14 AND cpus = ?15 AND gpus = ?16"
                  " AND cores = ?17 AND name = ?18 AND work_dir = ?19",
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

static void begin_span(struct ledger *ledger, const struct span *span, enum run_state state)
{
    if (state == RUN_OPEN)
        run_with_span(ledger, "INSERT INTO open_spans VALUES (" SPAN_PARAMETERS ")", span);
    else
        run_with_span(ledger, "INSERT INTO spans VALUES (NULL, " SPAN_PARAMETERS ")", span);
}

/* Adds to a run that has an open span, and leaves it with one only if it stays open. */
static void continue_run(struct ledger *ledger, struct span *span, enum run_state state)
{
    int64_t job_id = span->entry->job_id;
    int64_t start = span->entry->start;
    if (span->since == span->entry->until || extend_span(ledger, span)) {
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

int64_t batch_add(struct batch *batch, const struct ledger_entry *entry, enum run_state state)
{
    struct ledger *ledger = batch->ledger;
    int64_t job_id = entry->job_id;
    int64_t start = entry->start;
    sqlite3_stmt *run =
        db_query(ledger, "SELECT state, seconds FROM runs" OF_RUN, "ii", job_id, start);
    bool known = db_next(ledger, run);
    enum run_state was = RUN_UNFINISHED;
    int64_t had = 0;
    if (known) {
        was = (enum run_state)sqlite3_column_int(run, 0);
        had = sqlite3_column_int64(run, 1);
    }
    sqlite3_reset(run);
    int64_t added = MAX(entry->seconds, had) - had;
    if (was == RUN_ENDED || (known && !added && state == was))
        return 0;

    struct span span = span_of(ledger, entry, added);
    span.counted = !known && !entry->restart;
    if (was == RUN_OPEN)
        continue_run(ledger, &span, state);
    else
        begin_span(ledger, &span, state);

    double core_seconds = span.price.of[UNIT_CORE_HOURS] * (double)added;
    double gpu_seconds = span.price.of[UNIT_GPU_HOURS] * (double)added;
    if (known)
        db_run(ledger,
               "UPDATE runs SET state = ?3, until = max(until, ?4), seconds = seconds + ?5,"
               " core_seconds = core_seconds + ?6, gpu_seconds = gpu_seconds + ?7,"
               " profile = ?8, name = ?9" OF_RUN,
               "iiiiiddii", job_id, start, (int64_t)state, (int64_t)entry->until, added,
               core_seconds, gpu_seconds, span.profile, span.name);
    else
        db_run(ledger, "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
               "iiiiiddiiiiii", job_id, start, (int64_t)state, (int64_t)entry->until, added,
               core_seconds, gpu_seconds, (int64_t)entry->restart, (int64_t)entry->array_job_id,
               (int64_t)entry->array_task_id, span.profile, span.name,
               text_id(ledger, entry->facts.user));
    return added;
}

struct batch batch_begin(struct ledger *ledger)
{
    db_begin(ledger, DB_WRITE);
    return (struct batch){ledger, db_run(ledger, "SELECT max(id) FROM spans", "")};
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

static gint64 run_key(int64_t job_id, int64_t start)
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
        gint64 key = run_key(entry->job_id, entry->start);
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
        gint64 key = run_key(run[0], run[1]);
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
