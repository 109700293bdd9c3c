/* Lists corrections, and looks up how runs ended. */
#include "lib/ledger/corrections.h"

#include "lib/ledger/span_row.h"

#define ROWS_PER_LOCK 4096

static struct ledger_correction read_correction(struct ledger *ledger, sqlite3_stmt *row)
{
    struct ledger_correction correction = {
        .number = sqlite3_column_int64(row, 0),
        .kind = (enum span_kind)CLAMP(sqlite3_column_int(row, 1), 0, SPAN_KINDS - 1),
        .made = sqlite3_column_int64(row, 2),
        .by = db_text(row, 3),
        .reason = db_text(row, 4),
        .id = db_text_or_null(row, 5),
        .jobs = db_text(row, 6),
        .to = db_text_or_null(row, 7),
        .account = db_text(row, 8),
        .runs = sqlite3_column_int64(row, 9),
        .touches = {sqlite3_column_int64(row, 10), sqlite3_column_int64(row, 11)},
    };
    struct keyed seconds = db_keyed(ledger, row, 12);
    correction.hours = keyed_hours(ledger, &seconds);
    return correction;
}

bool ledger_corrections(struct ledger *ledger, struct period period,
                        void (*each)(const struct ledger_correction *correction, void *user_data),
                        void *user_data, GError **error)
{
    int64_t after = 0;
    int64_t last;
    do {
        db_begin(ledger, DB_READ);
        last = db_run(ledger, "SELECT max(id) FROM corrections", "");
        sqlite3_stmt *rows = db_query(
            ledger,
            "SELECT id, kind, made, made_by, reason, given_id, jobs, to_account, account, runs,"
            " since, until, core_seconds, gpu_seconds, unit_seconds"
            " FROM corrections CROSS JOIN correction_totals ON correction = id"
            " WHERE id > ? AND id <= ? AND until > ? AND since < ? ORDER BY id, account",
            "iiii", after, after + ROWS_PER_LOCK, (int64_t)period.start, (int64_t)period.end);
        while (db_next(ledger, rows)) {
            struct ledger_correction correction = read_correction(ledger, rows);
            each(&correction, user_data);
        }
        if (!db_end(ledger, error))
            return false;
        after += ROWS_PER_LOCK;
    } while (after < last);
    return true;
}

static void look_up(struct ledger *ledger, struct ledger_outcome *outcome)
{
    *outcome = (struct ledger_outcome){.job_id = outcome->job_id, .start = outcome->start};
    sqlite3_stmt *row = db_query(ledger, "SELECT state, end_state, refunded FROM runs" OF_RUN, "ii",
                                 (int64_t)outcome->job_id, (int64_t)outcome->start);
    if (!db_next(ledger, row))
        return;
    outcome->running = sqlite3_column_int(row, 0) == RUN_OPEN;
    outcome->state = db_end_state(row, 1);
    outcome->refunded = sqlite3_column_double(row, 2);
}

bool ledger_outcomes(struct ledger *ledger, struct ledger_outcome *outcomes, size_t count,
                     GError **error)
{
    for (size_t first = 0; first < count; first += ROWS_PER_LOCK) {
        db_begin(ledger, DB_READ);
        for (size_t i = first; i < MIN(first + ROWS_PER_LOCK, count); i++)
            look_up(ledger, &outcomes[i]);
        if (!db_end(ledger, error))
            return false;
    }
    return true;
}
