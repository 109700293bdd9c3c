/* Reads the spans in a period. */
#include <string.h>

#include "lib/ledger/cursor.h"
#include "lib/ledger/span_row.h"
#include "lib/util/text.h"

const char *const span_kind_names[SPAN_KINDS] = {
    [SPAN_RUN] = "run",           [SPAN_MINIMUM] = "minimum", [SPAN_REFUND] = "refund",
    [SPAN_TRANSFER] = "transfer", [SPAN_CHARGE] = "charge",   [SPAN_REPRICE] = "reprice",
};

/* When the controller starts with no memo it reads the whole period, and most of that time goes on
 * SQLite's work for each row. So the queries name the furthest column first, which makes SQLite
 * parse the row's header in one go. And closed spans are filtered here and not in SQL, since their
 * blocks lie mostly within the period. */
#define BRIEF                                                                                      \
    "SELECT kind, prices, gpu_price, core_price, profile, start, since, until, counted, flags"
#define NUMBERED BRIEF ", correction"
#define DETAILED                                                                                   \
    BRIEF ", job_id, array_job_id, array_task_id, time_limit, memory, nodes, cpus, gpus, name, "   \
          "work_dir, correction"
#define OPEN " FROM open_spans WHERE (until > ?1 AND since < ?2 OR start >= ?1 AND start < ?2)"
#define CLOSED " FROM spans WHERE id > ?1 AND id <= ?2"
#define OF_JOB " AND (?3 = 0 OR job_id = ?3 OR array_job_id = ?3)"

/* NULL if the scan does not want its spans. */
static struct profile *wanted_profile(struct cursor *cursor, int64_t id)
{
    const struct ledger_scan *scan = cursor->scan;
    struct profile *profile = profile_with_id(cursor->profiles, id);
    if (profile && !profile->judged) {
        profile->judged = true;
        profile->wanted = (!scan->account || !strcmp(scan->account, profile->account)) &&
                          (!scan->user || !strcmp(scan->user, profile->user));
    }
    if (!profile || !profile->wanted)
        return NULL;
    return profile;
}

static bool is_detailed(const struct ledger_scan *scan)
{
    return scan->detailed || scan->job_id;
}

static struct amounts price_of(struct cursor *cursor, sqlite3_stmt *row)
{
    struct amounts price = {0};
    int64_t id = sqlite3_column_int64(row, 1);
    if (id) {
        struct amounts *known = g_hash_table_lookup(cursor->prices, GINT_TO_POINTER(id));
        if (!known) {
            struct keyed keyed = {0};
            keyed_parse(cursor->ledger, or_empty(text_with_id(cursor->ledger, id)), &keyed);
            known = g_new(struct amounts, 1);
            *known = keyed_amounts(cursor->ledger, &keyed);
            g_hash_table_insert(cursor->prices, GINT_TO_POINTER(id), known);
        }
        price = *known;
    }
    price.of[UNIT_GPU_HOURS] = sqlite3_column_double(row, 2);
    price.of[UNIT_CORE_HOURS] = sqlite3_column_double(row, 3);
    return price;
}

static int time_ran(enum span_kind kind, sqlite3_stmt *row)
{
    if (kind == SPAN_RUN)
        return 1;
    int flags = sqlite3_column_int(row, 9);
    if (flags & SPAN_TIME_OUT)
        return -1;
    return (flags & SPAN_TIME_IN) != 0;
}

static void read_details(struct ledger *ledger, sqlite3_stmt *row, struct ledger_span *span,
                         struct job_facts *facts)
{
    int flags = sqlite3_column_int(row, 9);
    facts->mig = flags & SPAN_MIG;
    facts->interactive = flags & SPAN_INTERACTIVE;
    facts->exclusive = flags & SPAN_EXCLUSIVE;
    facts->array = flags & SPAN_ARRAY;
    span->job_id = (uint32_t)sqlite3_column_int64(row, 10);
    span->array_job_id = (uint32_t)sqlite3_column_int64(row, 11);
    span->array_task_id = (uint32_t)sqlite3_column_int64(row, 12);
    facts->time = sqlite3_column_int64(row, 13);
    facts->memory = sqlite3_column_int64(row, 14);
    facts->nodes = sqlite3_column_int64(row, 15);
    facts->cpus = sqlite3_column_int64(row, 16);
    facts->gpus = sqlite3_column_int64(row, 17);
    span->correction = sqlite3_column_int64(row, 20);
    sqlite3_stmt *texts = db_query(
        ledger,
        "SELECT (SELECT text FROM texts WHERE id = ?), (SELECT text FROM texts WHERE id = ?)", "ii",
        (int64_t)sqlite3_column_int64(row, 18), (int64_t)sqlite3_column_int64(row, 19));
    facts->name = facts->work_dir = NULL;
    if (db_next(ledger, texts)) {
        facts->name = (const char *)sqlite3_column_text(texts, 0);
        facts->work_dir = (const char *)sqlite3_column_text(texts, 1);
    }
}

static void read_spans(struct cursor *cursor, sqlite3_stmt *rows)
{
    const struct ledger_scan *scan = cursor->scan;
    struct period period = scan->period;
    struct job_facts facts = {0};
    while (db_next(cursor->ledger, rows)) {
        cursor->spans_read++;
        int kind = sqlite3_column_int(rows, 0);
        time_t start = sqlite3_column_int64(rows, 5);
        time_t since = sqlite3_column_int64(rows, 6);
        time_t until = sqlite3_column_int64(rows, 7);
        int counted = 0;
        if (period_holds(period, start))
            counted = sqlite3_column_int(rows, 8);
        if (!counted && (until <= period.start || since >= period.end))
            continue;
        struct profile *profile = wanted_profile(cursor, sqlite3_column_int64(rows, 4));
        if (!profile)
            continue;
        profile_describe(profile, &facts);

        struct ledger_span span = {
            .start = start,
            .since = CLAMP(since, period.start, period.end),
            .until = CLAMP(until, period.start, period.end),
            .counted = counted,
            .kind = (enum span_kind)CLAMP(kind, 0, SPAN_KINDS - 1),
            .ran = time_ran((enum span_kind)kind, rows),
            .price = price_of(cursor, rows),
            .facts = &facts,
            .note = &profile->note,
        };
        if (is_detailed(scan))
            read_details(cursor->ledger, rows, &span, &facts);
        else if (scan->numbered && kind != SPAN_RUN)
            span.correction = sqlite3_column_int64(rows, sqlite3_column_count(rows) - 1);
        scan->each(&span, scan->user_data);
    }
}

void cursor_start(struct cursor *cursor, struct ledger *ledger, const struct ledger_scan *scan,
                  int64_t after)
{
    *cursor = (struct cursor){
        .ledger = ledger,
        .scan = scan,
        .profiles = profiles_create(ledger),
        .prices = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .blocks = g_array_new(FALSE, FALSE, sizeof(int64_t)),
        .after = after,
        .last = db_run(ledger, "SELECT max(id) FROM spans", ""),
        .connection = ledger->connections,
    };
    int64_t start = scan->period.start;
    int64_t end = scan->period.end;
    sqlite3_stmt *blocks =
        db_query(ledger, "SELECT id FROM blocks WHERE id >= ? AND latest >= ? AND earliest < ?",
                 "iii", (after + 1) / SPANS_PER_BLOCK, start, end);
    while (db_next(ledger, blocks)) {
        int64_t id = sqlite3_column_int64(blocks, 0);
        g_array_append_val(cursor->blocks, id);
    }
    if (is_detailed(scan))
        read_spans(cursor, db_query(ledger, DETAILED OPEN OF_JOB, "iii", start, end,
                                    (int64_t)scan->job_id));
    else
        read_spans(cursor, db_query(ledger, BRIEF OPEN, "ii", start, end));
    cursor->spans_read = 0;
}

void cursor_resume(struct cursor *cursor, enum db_mode mode)
{
    db_begin(cursor->ledger, mode);
    db_check_same_file(cursor->ledger, cursor->connection, cursor->last);
}

static void read_closed(struct cursor *cursor, int64_t after, int64_t last)
{
    struct ledger *ledger = cursor->ledger;
    if (is_detailed(cursor->scan))
        read_spans(cursor, db_query(ledger, DETAILED CLOSED OF_JOB, "iii", after, last,
                                    (int64_t)cursor->scan->job_id));
    else if (cursor->scan->numbered)
        read_spans(cursor, db_query(ledger, NUMBERED CLOSED, "ii", after, last));
    else
        read_spans(cursor, db_query(ledger, BRIEF CLOSED, "ii", after, last));
}

bool cursor_read_closed(struct cursor *cursor, GError **error)
{
    const struct ledger_scan *scan = cursor->scan;
    for (guint i = 0; i < cursor->blocks->len; i++) {
        int64_t before = g_array_index(cursor->blocks, int64_t, i) * SPANS_PER_BLOCK - 1;
        cursor_resume(cursor, DB_READ);
        read_closed(cursor, MAX(before, cursor->after),
                    MIN(before + SPANS_PER_BLOCK, cursor->last));
        if (!db_end(cursor->ledger, error))
            return false;
        if (scan->progress && !scan->progress((i + 1.0) / cursor->blocks->len, scan->user_data))
            break;
    }
    return true;
}

void cursor_clear(struct cursor *cursor)
{
    profiles_destroy(cursor->profiles);
    g_hash_table_unref(cursor->prices);
    g_array_unref(cursor->blocks);
}

bool ledger_scan(struct ledger *ledger, const struct ledger_scan *scan, GError **error)
{
    struct cursor cursor;
    db_begin(ledger, DB_READ);
    cursor_start(&cursor, ledger, scan, 0);
    bool read = db_end(ledger, error) && cursor_read_closed(&cursor, error);
    cursor_clear(&cursor);
    return read;
}

bool ledger_span_matches(const struct ledger_span *span, const struct selector *selector)
{
    if (span->kind == SPAN_CHARGE && !span->facts->partition && !span->facts->qos)
        return true;
    return selector_matches(selector, span->facts);
}

int64_t ledger_span_seconds(const struct ledger_span *span)
{
    return span->ran * (span->until - span->since);
}

/* Whether the ledger keeps the field with each span, and not in the profile that many spans share.
 * Each field that a condition can see must be in one of the two, or past runs would not match. */
static bool is_kept_in_span(enum field field)
{
    switch (field) {
    case FIELD_NAME:
    case FIELD_WORK_DIR:
    case FIELD_MIG:
    case FIELD_INTERACTIVE:
    case FIELD_EXCLUSIVE:
    case FIELD_ARRAY:
    case FIELD_TIME:
    case FIELD_NODES:
    case FIELD_CPUS:
    case FIELD_GPUS:
    case FIELD_MEMORY:
        return true;
    /* These are in the profile. */
    case FIELD_USER:
    case FIELD_GROUP:
    case FIELD_ACCOUNT:
    case FIELD_PARTITION:
    case FIELD_QOS:
    case FIELD_RESERVATION:
    case FIELD_GPU_TYPE:
    /* No condition can see these, so they are not kept. */
    case FIELD_CONSTRAINT:
    case FIELD_LICENSES:
    case FIELD_COMMENT:
    case FIELD_REQUEUE:
    case FIELD_ALL_MEMORY:
    case FIELD_TASKS:
    case FIELD_CPUS_PER_TASK:
    case FIELD_CPUS_PER_GPU:
    case FIELD_MEMORY_PER_CPU:
    case FIELD_MEMORY_PER_GPU:
    case FIELD_ARRAY_TASKS:
    case FIELD_NICE:
    case FIELD_COUNT:
        break;
    }
    return false;
}

bool selector_needs_detail(const struct selector *selector)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        if (is_kept_in_span(field) && selector_uses(selector, field))
            return true;
    return false;
}
