/* The ledger's connection to SQLite: opening, transactions and statements. */
#include "lib/ledger/database.h"

#include <errno.h>

#include "lib/util/text.h"

#define POLL_INTERVAL 2000 /* microseconds; short, to get in between another's transactions */

/* The time to wait is for the whole transaction, and not for each lock. A transaction that outgrows
 * SQLite's cache asks for the lock again at every statement. */
static int wait_for_lock(void *user_data, G_GNUC_UNUSED int attempts)
{
    struct ledger *ledger = user_data;
    if (ledger->waited >= (int64_t)ledger->patience * G_USEC_PER_SEC)
        return false;
    int64_t before = g_get_monotonic_time();
    g_usleep(POLL_INTERVAL);
    ledger->waited += MAX(g_get_monotonic_time() - before, POLL_INTERVAL);
    return true;
}

static sqlite3_stmt *prepare(struct ledger *ledger, const char *sql, const char *types,
                             va_list values)
{
    if (ledger->error)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(ledger->statements, sql);
    int code = SQLITE_OK;
    if (statement) {
        sqlite3_reset(statement);
    } else {
        code = sqlite3_prepare_v2(ledger->db, sql, -1, &statement, NULL);
        if (code == SQLITE_OK)
            g_hash_table_insert(ledger->statements, (char *)sql, statement);
    }

    for (int i = 0; types[i] && code == SQLITE_OK; i++) {
        if (types[i] == 'i') {
            code = sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else if (types[i] == 'd') {
            code = sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        } else {
            const char *text = va_arg(values, const char *);
            code = sqlite3_bind_text(statement, i + 1, or_empty(text), -1, SQLITE_STATIC);
        }
    }
    if (code != SQLITE_OK)
        db_fail_sqlite(ledger, code);
    return statement;
}

sqlite3_stmt *db_query(struct ledger *ledger, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *rows = prepare(ledger, sql, types, values);
    va_end(values);
    return rows;
}

bool db_next(struct ledger *ledger, sqlite3_stmt *rows)
{
    if (ledger->error)
        return false;
    int code = sqlite3_step(rows);
    if (code != SQLITE_ROW && code != SQLITE_DONE)
        db_fail_sqlite(ledger, code);
    return code == SQLITE_ROW;
}

int64_t db_run(struct ledger *ledger, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *rows = prepare(ledger, sql, types, values);
    va_end(values);
    int64_t first = 0;
    if (db_next(ledger, rows))
        first = sqlite3_column_int64(rows, 0);
    sqlite3_reset(rows);
    return first;
}

void db_script(struct ledger *ledger, const char *sql)
{
    if (ledger->error)
        return;
    int code = sqlite3_exec(ledger->db, sql, NULL, NULL, NULL);
    if (code != SQLITE_OK)
        db_fail_sqlite(ledger, code);
}

const char *db_text(sqlite3_stmt *rows, int column)
{
    return or_empty((const char *)sqlite3_column_text(rows, column));
}

const char *db_text_or_null(sqlite3_stmt *rows, int column)
{
    const char *text = db_text(rows, column);
    if (!*text)
        return NULL;
    return text;
}

enum end_state db_end_state(sqlite3_stmt *rows, int column)
{
    int state = sqlite3_column_int(rows, column);
    if (state < 0 || state >= END_STATES)
        return END_UNKNOWN;
    return (enum end_state)state;
}

int64_t db_inserted_id(struct ledger *ledger)
{
    if (ledger->error)
        return 0;
    return sqlite3_last_insert_rowid(ledger->db);
}

static void disconnect(struct ledger *ledger)
{
    g_hash_table_remove_all(ledger->statements);
    sqlite3_close(ledger->db);
    ledger->db = NULL;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool same_contents(const struct stat *a, const struct stat *b)
{
    return same_file(a, b) && a->st_size == b->st_size && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* Never open() the file here: closing any descriptor of it would drop SQLite's locks. */
static void connect_to_path(struct ledger *ledger)
{
    struct stat file;
    if (stat(ledger->path, &file) != 0) {
        if (errno == ENOENT)
            db_fail(ledger, LEDGER_ERROR_MISSING, "there is no ledger at %s.", ledger->path);
        db_fail(ledger, LEDGER_ERROR_DISK, "cannot use the ledger %s: %s.", ledger->path,
                g_strerror(errno));
        disconnect(ledger);
        return;
    }
    if (ledger->damage && same_contents(&file, &ledger->file)) {
        ledger->error = g_error_copy(ledger->damage);
        return;
    }
    g_clear_error(&ledger->damage);
    if (file.st_size == 0) /* SQLite would take it for a new database */
        db_fail_damaged(ledger, "the file is empty");
    if (ledger->error || (ledger->db && same_file(&file, &ledger->file)))
        return;

    disconnect(ledger);
    ledger->file = file;
    ledger->connections++;
    int code = sqlite3_open_v2(ledger->path, &ledger->db,
                               SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK) {
        db_fail_sqlite(ledger, code);
        disconnect(ledger);
        return;
    }
    sqlite3_busy_handler(ledger->db, wait_for_lock, ledger);
    db_script(ledger, "PRAGMA temp_store = MEMORY");
}

/* SQLite misses a cut within the last page, and pads that with zeros. */
static void check_length(struct ledger *ledger)
{
    struct stat file;
    int64_t page_size = db_run(ledger, "PRAGMA page_size", "");
    if (page_size && stat(ledger->path, &file) == 0 && file.st_size % page_size)
        db_fail_damaged(ledger, "the file is cut short");
}

void db_begin(struct ledger *ledger, enum db_mode mode)
{
    ledger->waited = 0;
    connect_to_path(ledger);
    db_script(ledger, mode == DB_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
    ledger->format = schema_check(ledger);
    check_length(ledger);
    if (ledger->format == schema_latest() || ledger->error)
        return;
    if (mode == DB_READ) {
        schema_disguise(ledger, ledger->format);
        return;
    }
    schema_migrate(ledger, ledger->format);
    ledger->format = schema_latest();
}

void db_check_same_file(struct ledger *ledger, uint64_t connection, int64_t last_span)
{
    if (ledger->connections != connection ||
        db_run(ledger, "SELECT max(id) FROM spans", "") < last_span)
        db_fail(ledger, LEDGER_ERROR_BUSY,
                "the ledger %s was replaced while it was being read. Try again.", ledger->path);
}

static void reset_statement(G_GNUC_UNUSED void *sql, void *statement, G_GNUC_UNUSED void *user_data)
{
    sqlite3_reset(statement);
}

static bool finish(struct ledger *ledger, const char *how, GError **error)
{
    /* A statement with rows left to read would keep its lock. */
    g_hash_table_foreach(ledger->statements, reset_statement, NULL);
    db_script(ledger, how);
    if (!ledger->error)
        return true;
    if (ledger->db && !sqlite3_get_autocommit(ledger->db))
        sqlite3_exec(ledger->db, "ROLLBACK", NULL, NULL, NULL);
    /* A new connection gets past a stale NFS handle, or a file that has become writable. */
    if (ledger->error->code != LEDGER_ERROR_BUSY)
        disconnect(ledger);
    if (ledger->error->code == LEDGER_ERROR_DAMAGED && !ledger->damage &&
        stat(ledger->path, &ledger->file) == 0)
        ledger->damage = g_error_copy(ledger->error);
    g_propagate_error(error, g_steal_pointer(&ledger->error));
    return false;
}

bool db_end(struct ledger *ledger, GError **error)
{
    if (ledger->format != schema_latest())
        return db_discard(ledger, error);
    return finish(ledger, "COMMIT", error);
}

bool db_discard(struct ledger *ledger, GError **error)
{
    return finish(ledger, "ROLLBACK", error);
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

struct ledger *ledger_open_waiting(const char *path, bool create, int seconds, GError **error)
{
    struct stat file;
    if (create && lstat(path, &file) != 0 && errno == ENOENT && !schema_create(path, error))
        return NULL;

    struct ledger *ledger = g_new0(struct ledger, 1);
    ledger->path = g_strdup(path);
    ledger->patience = seconds;
    ledger_use_units(ledger, &built_in_units);
    ledger->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize_statement);
    ledger->live = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    bool changed;
    if (ledger_changed(ledger, &changed, error))
        return ledger;
    ledger_close(ledger);
    return NULL;
}

struct ledger *ledger_open(const char *path, bool create, GError **error)
{
    return ledger_open_waiting(path, create, 1, error);
}

void ledger_close(struct ledger *ledger)
{
    if (!ledger)
        return;
    disconnect(ledger);
    g_hash_table_unref(ledger->statements);
    g_hash_table_unref(ledger->live);
    g_clear_error(&ledger->damage);
    g_free(ledger->path);
    g_free(ledger);
}

bool ledger_needs_migration(const struct ledger *ledger)
{
    return ledger->format < schema_latest();
}

void ledger_use_units(struct ledger *ledger, const struct units *units)
{
    ledger->units = (struct units){.count = units->count};
    for (int unit = 0; unit < units->count; unit++)
        ledger->units.of[unit].key = g_intern_string(units->of[unit].key);
}

bool ledger_changed(struct ledger *ledger, bool *changed, GError **error)
{
    db_begin(ledger, DB_READ);
    int64_t version = db_run(ledger, "PRAGMA data_version", "");
    if (!db_end(ledger, error))
        return false;
    *changed = ledger->connections != ledger->connection_seen || version != ledger->data_version;
    ledger->connection_seen = ledger->connections;
    ledger->data_version = version;
    return true;
}
