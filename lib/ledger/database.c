/* The ledger's connection to SQLite: opening, transactions, statements and what errors mean. */
#include "lib/ledger/database.h"

#include <errno.h>

#define POLL_INTERVAL 2000 /* microseconds; short, to get in between another's transactions */

GQuark ledger_error_quark(void)
{
    return g_quark_from_static_string("sitepolicy-ledger");
}

void db_fail(struct ledger *ledger, enum ledger_error code, const char *format, ...)
{
    if (ledger->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    ledger->error = g_error_new_valist(LEDGER_ERROR, code, format, arguments);
    va_end(arguments);
}

void db_fail_damaged(struct ledger *ledger, const char *cause)
{
    db_fail(ledger, LEDGER_ERROR_DAMAGED,
            "the ledger %s is damaged (%s), and was left as it is. Put a backup in its place; or "
            "move it away to start a new one, and load past usage with 'sitepolicy import'.",
            ledger->path, cause);
}

/* SQLite has one code for a mistake in a statement and for a file that lacks the tables and columns
 * that we made, so only its message tells them apart. */
static bool blames_file(const char *cause)
{
    return g_regex_match_simple("^(no such (table|column)|table \\w+ has |unsupported file format)",
                                cause, 0, 0);
}

static void fail_statement(struct ledger *ledger, const char *cause)
{
    db_fail(
        ledger, LEDGER_ERROR_STATEMENT,
        "SQLite %s refused a statement on the ledger %s: %s. That is no sign of damage, so keep "
        "the file. Remove any trigger or index that was added to it, or else report a bug.",
        sqlite3_libversion(), ledger->path, cause);
}

static void fail_with(struct ledger *ledger, int code)
{
    const char *cause = sqlite3_errmsg(ledger->db);
    int system_error = sqlite3_system_errno(ledger->db);
    switch (code & 0xff) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
        db_fail(ledger, LEDGER_ERROR_BUSY,
                "the ledger %s is locked by another process. If this lasts, look for an sqlite3 "
                "shell or a backup that has it open.",
                ledger->path);
        break;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        db_fail_damaged(ledger, cause);
        break;
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
        /* We look before we insert, so a key that is taken means that two tables disagree. */
        if (blames_file(cause) ||
            sqlite3_extended_errcode(ledger->db) == SQLITE_CONSTRAINT_PRIMARYKEY)
            db_fail_damaged(ledger, cause);
        else
            fail_statement(ledger, cause);
        break;
    case SQLITE_FULL:
        db_fail(ledger, LEDGER_ERROR_DISK,
                "cannot write the ledger %s: the disk is full. Free some space there.",
                ledger->path);
        break;
    default:
        db_fail(ledger, LEDGER_ERROR_DISK,
                "cannot use the ledger %s: %s%s%s. Check the disk, and that SlurmUser can write "
                "the file and its folder.",
                ledger->path, cause, system_error ? ": " : "",
                system_error ? g_strerror(system_error) : "");
    }
}

/* Patience is for the whole transaction: one that outgrows the cache asks at every statement. */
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
    if (statement)
        sqlite3_reset(statement);
    else if ((code = sqlite3_prepare_v2(ledger->db, sql, -1, &statement, NULL)) == SQLITE_OK)
        g_hash_table_insert(ledger->statements, (char *)sql, statement);

    for (int i = 0; types[i] && code == SQLITE_OK; i++) {
        if (types[i] == 'i') {
            code = sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else if (types[i] == 'd') {
            code = sqlite3_bind_double(statement, i + 1, va_arg(values, double));
        } else {
            const char *text = va_arg(values, const char *);
            code = sqlite3_bind_text(statement, i + 1, text ? text : "", -1, SQLITE_STATIC);
        }
    }
    if (code != SQLITE_OK)
        fail_with(ledger, code);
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
        fail_with(ledger, code);
    return code == SQLITE_ROW;
}

int64_t db_run(struct ledger *ledger, const char *sql, const char *types, ...)
{
    va_list values;
    va_start(values, types);
    sqlite3_stmt *rows = prepare(ledger, sql, types, values);
    va_end(values);
    int64_t first = db_next(ledger, rows) ? sqlite3_column_int64(rows, 0) : 0;
    sqlite3_reset(rows);
    return first;
}

void db_script(struct ledger *ledger, const char *sql)
{
    int code = ledger->error ? SQLITE_OK : sqlite3_exec(ledger->db, sql, NULL, NULL, NULL);
    if (code != SQLITE_OK)
        fail_with(ledger, code);
}

const char *db_text(sqlite3_stmt *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows, column);
    return text ? text : "";
}

struct amounts db_hours(sqlite3_stmt *rows, int column)
{
    return (struct amounts){
        {sqlite3_column_double(rows, column), sqlite3_column_double(rows, column + 1)}};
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
        fail_with(ledger, code);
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
    int format = schema_check(ledger);
    check_length(ledger);
    if (format == schema_latest() || ledger->error)
        return;
    /* Another process may migrate it first, so look again under the write lock. */
    db_script(ledger, "ROLLBACK; BEGIN IMMEDIATE");
    schema_migrate(ledger, schema_check(ledger));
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
