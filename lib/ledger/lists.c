/* The ledger's plain lists: the last runs, the accounts and the grants. */
#include "lib/ledger/lists.h"

#include "lib/ledger/keyed.h"
#include "lib/util/text.h"

bool ledger_recent(struct ledger *ledger, const char *user, int limit,
                   void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                   GError **error)
{
    struct ledger_filter all = {.user = user, .span = {INT64_MIN, INT64_MAX}};
    return ledger_recent_of(ledger, &all, limit, each, user_data, error);
}

/* The last runs to end that meet a condition, the oldest first. The limit is the last parameter. */
#define RECENT_RUNS(condition)                                                                     \
    "SELECT job_id, array_job_id, array_task_id, profiles.user, account, partition_name,"          \
    " (SELECT text FROM texts WHERE id = name), start, until, seconds,"                            \
    " core_seconds, gpu_seconds, unit_seconds, end_state"                                          \
    " FROM (SELECT * FROM runs WHERE state > 0 AND " condition                                     \
    "  ORDER BY until DESC, job_id DESC, start DESC LIMIT ?)"                                      \
    " CROSS JOIN profiles ON profiles.id = profile ORDER BY until, job_id, start"

static void read_runs(struct ledger *ledger, sqlite3_stmt *rows,
                      void (*each)(const struct ledger_run *run, void *user_data), void *user_data)
{
    while (db_next(ledger, rows)) {
        struct ledger_run run = {
            .job_id = (uint32_t)sqlite3_column_int64(rows, 0),
            .array_job_id = (uint32_t)sqlite3_column_int64(rows, 1),
            .array_task_id = (uint32_t)sqlite3_column_int64(rows, 2),
            .user = db_text(rows, 3),
            .account = db_text(rows, 4),
            .partition = db_text(rows, 5),
            .name = db_text(rows, 6),
            .start = sqlite3_column_int64(rows, 7),
            .end = sqlite3_column_int64(rows, 8),
            .seconds = sqlite3_column_int64(rows, 9),
            .state = db_end_state(rows, 13),
        };
        struct keyed seconds = db_keyed(ledger, rows, 10);
        run.cost = keyed_hours(ledger, &seconds);
        each(&run, user_data);
    }
}

bool ledger_recent_of(struct ledger *ledger, const struct ledger_filter *filter, int limit,
                      void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                      GError **error)
{
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows = db_query(
        ledger,
        RECENT_RUNS("user = (SELECT id FROM texts WHERE text = ?) AND until >= ? AND start < ?"
                    " AND (? OR (SELECT account FROM profiles WHERE id = profile) = ?)"),
        "tiiiti", filter->user, (int64_t)filter->span.start, (int64_t)filter->span.end,
        (int64_t)(filter->account == NULL), filter->account, (int64_t)MAX(limit, 0));
    read_runs(ledger, rows, each, user_data);
    return db_end(ledger, error);
}

/* Runs are indexed only by user, so it goes through the users who have charged the accounts. */
bool ledger_recent_in(struct ledger *ledger, GHashTable *accounts, struct period span, int limit,
                      void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                      GError **error)
{
    g_autoptr(json_t) list = json_array();
    g_autoptr(GList) names = g_hash_table_get_keys(accounts);
    for (const GList *name = names; name; name = name->next)
        json_array_append_new(list, json_text(name->data));
    g_autofree char *json = json_dumps(list, JSON_COMPACT);
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows =
        db_query(ledger,
                 "WITH charged AS (SELECT id, user FROM profiles"
                 " WHERE account IN (SELECT value FROM json_each(?)))" RECENT_RUNS(
                     "user IN (SELECT id FROM texts WHERE text IN (SELECT user FROM charged))"
                     " AND until >= ? AND start < ? AND +profile IN (SELECT id FROM charged)"),
                 "tiii", json, (int64_t)span.start, (int64_t)span.end, (int64_t)MAX(limit, 0));
    read_runs(ledger, rows, each, user_data);
    return db_end(ledger, error);
}

bool ledger_knows_account(struct ledger *ledger, const char *account, bool *known, GError **error)
{
    db_begin(ledger, DB_READ);
    *known = db_run(ledger, "SELECT 1 FROM profiles WHERE account = ? LIMIT 1", "t", account);
    return db_end(ledger, error);
}

bool ledger_grant(struct ledger *ledger, const struct ledger_grant *grant, GError **error)
{
    struct keyed hours = keyed_from(&grant->hours, &ledger->units);
    g_autofree char *json = keyed_json(&hours);
    db_begin(ledger, DB_WRITE);
    db_run(ledger, "INSERT OR IGNORE INTO grants VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
           "ttidditttit", grant->account, grant->allocation, (int64_t)grant->period_start,
           hours.core, hours.gpu, (int64_t)grant->made, grant->by, grant->reason, json,
           (int64_t)grant->period_end, grant->id);
    return db_end(ledger, error);
}

void ledger_grant_destroy(void *data)
{
    struct ledger_grant *grant = data;
    g_free(grant->account);
    g_free(grant->allocation);
    g_free(grant->by);
    g_free(grant->reason);
    g_free(grant->id);
    g_free(grant);
}

static const char *other_unit(const struct ledger *ledger, const struct keyed *hours)
{
    for (int i = 0; i < hours->count; i++)
        if (unit_with_key(&ledger->units, hours->keys[i]) < 0)
            return hours->keys[i];
    return NULL;
}

GPtrArray *ledger_grants(struct ledger *ledger, GError **error)
{
    g_autoptr(GPtrArray) grants = g_ptr_array_new_with_free_func(ledger_grant_destroy);
    db_begin(ledger, DB_READ);
    sqlite3_stmt *rows = db_query(
        ledger,
        "SELECT account, allocation, period_start, core_hours, gpu_hours, unit_hours, made,"
        " made_by, reason, period_end, given_id FROM grants ORDER BY id",
        "");
    while (db_next(ledger, rows)) {
        struct keyed hours = db_keyed(ledger, rows, 3);
        struct ledger_grant *grant = g_new(struct ledger_grant, 1);
        *grant = (struct ledger_grant){
            .account = g_strdup(db_text(rows, 0)),
            .allocation = g_strdup(db_text(rows, 1)),
            .period_start = sqlite3_column_int64(rows, 2),
            .hours = keyed_amounts(ledger, &hours),
            .other_unit = other_unit(ledger, &hours),
            .made = sqlite3_column_int64(rows, 6),
            .by = g_strdup(db_text(rows, 7)),
            .reason = g_strdup(db_text(rows, 8)),
            .period_end = sqlite3_column_int64(rows, 9),
            .id = g_strdup(db_text_or_null(rows, 10)),
        };
        g_ptr_array_add(grants, grant);
    }
    if (!db_end(ledger, error))
        return NULL;
    return g_steal_pointer(&grants);
}

time_t ledger_grant_moment(const struct ledger_grant *grant)
{
    if (grant->period_end)
        return period_inner_moment((struct period){grant->period_start, grant->period_end});
    return grant->period_start + ZONES_APART_MAX;
}
