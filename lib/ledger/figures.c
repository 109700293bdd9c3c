/* Records and reads what the policy gave each account in each period. */
#include "lib/ledger/figures.h"

#include <math.h>

#include "lib/ledger/database.h"
#include "lib/util/text.h"

#define OF_ACCOUNT " FROM figures WHERE allocation = ?1 AND account = ?2"
#define OVERLAPPING "period_start < ?4 AND period_end > ?3"

/* A unit with no limit is left out. */
static char *figures_json(const struct units *units, const struct amounts *figures)
{
    g_autoptr(json_t) object = json_object();
    for (int unit = 0; unit < units->count; unit++)
        if (isfinite(figures->of[unit]))
            json_object_set_new(object, units->of[unit].key, json_real(figures->of[unit]));
    return json_dumps(object, JSON_COMPACT | JSON_SORT_KEYS);
}

static struct amounts parse_figures(struct ledger *ledger, const char *json)
{
    g_autoptr(json_t) object = json_loads(json, 0, NULL);
    if (!json_is_object(object))
        db_fail_damaged(ledger, "an account's figure cannot be read");
    struct amounts figures = amounts_all(INFINITY);
    const char *key;
    json_t *figure;
    json_object_foreach(object, key, figure)
    {
        int unit = unit_row(ledger, key);
        if (unit >= 0)
            figures.of[unit] = json_number_value(figure);
    }
    return figures;
}

static void record(struct ledger *ledger, const struct ledger_figure *figure, int64_t now)
{
    const char *allocation = figure->allocation;
    const char *account = figure->account;
    int64_t start = figure->period.start;
    int64_t end = figure->period.end;
    if (end <= now && db_run(ledger, "SELECT 1" OF_ACCOUNT " AND " OVERLAPPING, "ttii", allocation,
                             account, start, end))
        return;
    g_autofree char *json = figures_json(&ledger->units, &figure->figures);
    if (db_run(ledger,
               "SELECT 1" OF_ACCOUNT " AND period_start = ?3 AND period_end = ?4 AND amounts = ?5",
               "ttiit", allocation, account, start, end, json))
        return;
    db_run(ledger,
           "DELETE" OF_ACCOUNT " AND (period_start = ?3 OR " OVERLAPPING " AND period_end > ?5)",
           "ttiii", allocation, account, start, end, now);
    db_run(ledger, "INSERT INTO figures VALUES (NULL, ?, ?, ?, ?, ?)", "ttiit", allocation, account,
           start, end, json);
}

bool ledger_record_figures(struct ledger *ledger, const GArray *figures, time_t now, GError **error)
{
    db_begin(ledger, DB_WRITE);
    for (guint i = 0; i < figures->len; i++)
        record(ledger, &g_array_index(figures, struct ledger_figure, i), now);
    return db_end(ledger, error);
}

bool ledger_figures(struct ledger *ledger, const struct allocation *allocation, struct period span,
                    void (*each)(const struct ledger_figure *figure, void *user_data),
                    void *user_data, GError **error)
{
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows =
        db_query(ledger,
                 "SELECT allocation, account, period_start, period_end, amounts FROM figures"
                 " WHERE period_end > ? AND period_start < ? ORDER BY period_start, id",
                 "ii", (int64_t)span.start, (int64_t)span.end);
    while (db_next(ledger, rows)) {
        if (allocation && !allocation_is_called(allocation, db_text(rows, 0)))
            continue;
        struct ledger_figure figure = {
            .allocation = db_text(rows, 0),
            .account = db_text(rows, 1),
            .period = {sqlite3_column_int64(rows, 2), sqlite3_column_int64(rows, 3)},
            .figures = parse_figures(ledger, db_text(rows, 4)),
        };
        each(&figure, user_data);
    }
    return db_end(ledger, error);
}
