/* The controller's answer to sync: its draws, and its waiting jobs' needs. */
#include "lib/ledger/slice_row.h"

struct ledger_answer ledger_answer_create(const char *scope)
{
    return (struct ledger_answer){
        .scope = g_intern_string(scope),
        .draws = g_array_new(FALSE, FALSE, sizeof(struct ledger_draw)),
        .needs = g_array_new(FALSE, FALSE, sizeof(struct ledger_need)),
    };
}

void ledger_answer_clear(struct ledger_answer *answer)
{
    g_clear_pointer(&answer->draws, g_array_unref);
    g_clear_pointer(&answer->needs, g_array_unref);
}

static void read_lists(struct ledger *ledger, struct ledger_answer *answer)
{
    sqlite3_stmt *draws =
        db_query(ledger, "SELECT " FIGURE_ID_COLUMNS ", used, committed FROM draws", "");
    while (db_next(ledger, draws)) {
        struct ledger_draw draw = {db_figure_id(draws), sqlite3_column_double(draws, 6),
                                   sqlite3_column_double(draws, 7)};
        g_array_append_val(answer->draws, draw);
    }
    sqlite3_stmt *needs = db_query(
        ledger, "SELECT " FIGURE_ID_COLUMNS ", hours, job_id, tasks FROM needs ORDER BY rowid", "");
    while (db_next(ledger, needs)) {
        struct ledger_need need = {db_figure_id(needs), sqlite3_column_double(needs, 6),
                                   (uint32_t)sqlite3_column_int64(needs, 7),
                                   sqlite3_column_int64(needs, 8)};
        g_array_append_val(answer->needs, need);
    }
}

bool ledger_read_answer(struct ledger *ledger, int64_t serial, struct ledger_answer *answer,
                        GError **error)
{
    *answer = (struct ledger_answer){0};
    db_begin(ledger, DB_READ);
    sqlite3_stmt *row = db_query(ledger, "SELECT scope FROM sync WHERE answered = ?", "i", serial);
    if (db_next(ledger, row)) {
        *answer = ledger_answer_create(db_text(row, 0));
        read_lists(ledger, answer);
    }
    if (db_end(ledger, error))
        return true;
    ledger_answer_clear(answer);
    return false;
}

static void write_lists(struct ledger *ledger, const struct ledger_answer *answer)
{
    db_run(ledger, "DELETE FROM draws", "");
    db_run(ledger, "DELETE FROM needs", "");
    for (guint i = 0; i < answer->draws->len; i++) {
        const struct ledger_draw *draw = &g_array_index(answer->draws, struct ledger_draw, i);
        db_run(ledger, "INSERT INTO draws VALUES (?, ?, ?, ?, ?, ?, ?, ?)", FIGURE_ID_TYPES "dd",
               FIGURE_ID_VALUES(&draw->id), draw->used, draw->committed);
    }
    for (guint i = 0; i < answer->needs->len; i++) {
        const struct ledger_need *need = &g_array_index(answer->needs, struct ledger_need, i);
        db_run(ledger, "INSERT INTO needs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
               FIGURE_ID_TYPES "dii", FIGURE_ID_VALUES(&need->id), need->hours,
               (int64_t)need->job_id, need->tasks);
    }
}

bool ledger_write_answer(struct ledger *ledger, int64_t serial, const struct ledger_answer *answer,
                         GError **error)
{
    db_begin(ledger, DB_EXCHANGE);
    if (db_run(ledger, "SELECT 1 FROM sync WHERE serial = ?", "i", serial)) {
        db_run(ledger, "UPDATE sync SET answered = ?, scope = ?", "it", serial, answer->scope);
        write_lists(ledger, answer);
    }
    return db_end(ledger, error);
}
