/* The ledger's tables and their versions. docs/ledger.md explains them.
 *
 * A file's format is the number of migrations that it has been through, and is kept in SQLite's
 * user_version. A new file goes through all of them, so it has the same tables as an old one that
 * was migrated. A migration that has been released is therefore never edited: add another. The
 * migrations and the new number are written in one transaction, so no file is ever between two
 * formats.
 *
 * A migration never rewrites or indexes `runs` or `spans`, so it takes no longer for ten million
 * runs than for ten. SQLite adds a column without touching the rows.
 *
 * A new file is filled under another name and then linked into place, so the ledger's path never
 * holds half of one. That is why an empty file there can be taken for damage. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "lib/ledger/database.h"

#define APPLICATION_ID 0x53706f6c /* "Spol" */

#define SPAN_COLUMNS_1                                                                             \
    "job_id INTEGER NOT NULL, start INTEGER NOT NULL,"                                             \
    " since INTEGER NOT NULL, until INTEGER NOT NULL, counted INTEGER NOT NULL,"                   \
    " profile INTEGER NOT NULL, core_price REAL NOT NULL, gpu_price REAL NOT NULL,"                \
    " array_job_id INTEGER NOT NULL, array_task_id INTEGER NOT NULL, flags INTEGER NOT NULL,"      \
    " time_limit INTEGER NOT NULL, memory INTEGER NOT NULL, nodes INTEGER NOT NULL,"               \
    " cpus INTEGER NOT NULL, gpus INTEGER NOT NULL, cores INTEGER NOT NULL,"                       \
    " name INTEGER NOT NULL, work_dir INTEGER NOT NULL"

/* clang-format off */
#define ADD(table, column, type, value)                                                            \
    "ALTER TABLE " table " ADD COLUMN " column " " type " NOT NULL DEFAULT " value ";"

#define ADD_SPAN_COLUMNS_2(table)                                                                  \
    ADD(table, "prices", "INTEGER", "0")                                                           \
    ADD(table, "kind", "INTEGER", "0")                                                             \
    ADD(table, "total_memory", "INTEGER", "-1")                                                    \
    ADD(table, "gpu_list", "INTEGER", "0")                                                         \
    ADD(table, "correction", "INTEGER", "0")                                                       \
    ADD(table, "corrects", "INTEGER", "0")

#define NEW_TABLES_2(create)                                                                       \
    create " corrections (id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, made INTEGER NOT NULL,"   \
    " made_by TEXT NOT NULL, reason TEXT NOT NULL, given_id TEXT NOT NULL, jobs TEXT NOT NULL,"    \
    " to_account TEXT NOT NULL);"                                                                  \
    create " correction_totals (correction INTEGER NOT NULL, account TEXT NOT NULL,"               \
    " runs INTEGER NOT NULL, since INTEGER NOT NULL, until INTEGER NOT NULL,"                      \
    " core_seconds REAL NOT NULL, gpu_seconds REAL NOT NULL, unit_seconds TEXT NOT NULL,"          \
    " PRIMARY KEY (correction, account)) WITHOUT ROWID;"                                           \
    create " figures (id INTEGER PRIMARY KEY, allocation TEXT NOT NULL, account TEXT NOT NULL,"    \
    " period_start INTEGER NOT NULL, period_end INTEGER NOT NULL, amounts TEXT NOT NULL,"          \
    " UNIQUE (allocation, account, period_start));"                                                \
    create " notices (allocation TEXT NOT NULL, account TEXT NOT NULL,"                            \
    " period_start INTEGER NOT NULL, threshold TEXT NOT NULL, sent INTEGER NOT NULL,"              \
    " PRIMARY KEY (allocation, account, period_start, threshold)) WITHOUT ROWID;"

/* Entry N takes a file from format N to N + 1. */
static const char *const migrations[] = {
    "CREATE TABLE texts (id INTEGER PRIMARY KEY, text TEXT NOT NULL UNIQUE);"

    "CREATE TABLE profiles (id INTEGER PRIMARY KEY, user TEXT NOT NULL, account TEXT NOT NULL,"
    " partition_name TEXT NOT NULL, qos TEXT NOT NULL, reservation TEXT NOT NULL,"
    " gpu_types TEXT NOT NULL, group_list INTEGER NOT NULL,"
    " UNIQUE (user, account, partition_name, qos, reservation, gpu_types, group_list));"

    "CREATE TABLE runs (job_id INTEGER NOT NULL, start INTEGER NOT NULL,"
    " state INTEGER NOT NULL, until INTEGER NOT NULL, seconds INTEGER NOT NULL,"
    " core_seconds REAL NOT NULL, gpu_seconds REAL NOT NULL, restart INTEGER NOT NULL,"
    " array_job_id INTEGER NOT NULL, array_task_id INTEGER NOT NULL,"
    " profile INTEGER NOT NULL, name INTEGER NOT NULL, user INTEGER NOT NULL,"
    " PRIMARY KEY (job_id, start)) WITHOUT ROWID;"
    "CREATE INDEX runs_by_user ON runs (user, until) WHERE state > 0;"

    "CREATE TABLE spans (id INTEGER PRIMARY KEY, " SPAN_COLUMNS_1 ");"
    "CREATE TABLE open_spans (" SPAN_COLUMNS_1 ", PRIMARY KEY (job_id, start)) WITHOUT ROWID;"
    "CREATE TABLE blocks (id INTEGER PRIMARY KEY,"
    " earliest INTEGER NOT NULL, latest INTEGER NOT NULL);"

    "CREATE TABLE grants (id INTEGER PRIMARY KEY, account TEXT NOT NULL,"
    " allocation TEXT NOT NULL, period_start INTEGER NOT NULL,"
    " core_hours REAL NOT NULL, gpu_hours REAL NOT NULL,"
    " made INTEGER NOT NULL, made_by TEXT NOT NULL, reason TEXT NOT NULL);"

    "CREATE TABLE memos (id INTEGER PRIMARY KEY, selector TEXT NOT NULL,"
    " since INTEGER NOT NULL, until INTEGER NOT NULL, last_span INTEGER NOT NULL,"
    " UNIQUE (selector, since, until));"
    "CREATE TABLE memo_totals (memo INTEGER NOT NULL, account TEXT NOT NULL, user TEXT NOT NULL,"
    " core_seconds REAL NOT NULL, gpu_seconds REAL NOT NULL, jobs INTEGER NOT NULL,"
    " PRIMARY KEY (memo, account, user)) WITHOUT ROWID;",

    ADD_SPAN_COLUMNS_2("spans")
    ADD_SPAN_COLUMNS_2("open_spans")
    ADD("runs", "unit_seconds", "TEXT", "''")
    ADD("runs", "end_state", "INTEGER", "0")
    ADD("runs", "refunded", "REAL", "0")
    ADD("grants", "unit_hours", "TEXT", "''")
    ADD("grants", "period_end", "INTEGER", "0")
    ADD("grants", "given_id", "TEXT", "''")
    NEW_TABLES_2("CREATE TABLE")
    "CREATE UNIQUE INDEX grants_by_given_id ON grants (given_id) WHERE given_id <> '';"
    "CREATE UNIQUE INDEX corrections_by_given_id ON corrections (given_id) WHERE given_id <> '';"

    /* The memos are kept, so that the first start after an upgrade is as quick as any other. */
    "ALTER TABLE memo_totals RENAME TO memo_totals_1;"
    "CREATE TABLE memo_totals (memo INTEGER NOT NULL, account TEXT NOT NULL, user TEXT NOT NULL,"
    " core_seconds REAL NOT NULL, gpu_seconds REAL NOT NULL, jobs INTEGER NOT NULL,"
    " first_start INTEGER NOT NULL, last_start INTEGER NOT NULL,"
    " first_second INTEGER NOT NULL, last_second INTEGER NOT NULL, unit_seconds TEXT NOT NULL,"
    " PRIMARY KEY (memo, account, user, first_start, first_second)) WITHOUT ROWID;"
    "INSERT INTO memo_totals SELECT *, 0, 0, 0, 0, '' FROM memo_totals_1;"
    "DROP TABLE memo_totals_1;",
};

#define VIEW(table, columns) "CREATE TEMP VIEW " table " AS SELECT *, " columns " FROM main." table ";"
#define SPAN_DEFAULTS_2                                                                            \
    "0 AS prices, 0 AS kind, -1 AS total_memory, 0 AS gpu_list, 0 AS correction, 0 AS corrects"

/* Entry N makes format N + 1 read as the latest, without writing to the file: SQLite looks for a
 * name among the temporary tables and views first. */
static const char *const disguises[] = {
    VIEW("spans", SPAN_DEFAULTS_2)
    VIEW("open_spans", SPAN_DEFAULTS_2)
    VIEW("runs", "'' AS unit_seconds, 0 AS end_state, 0 AS refunded")
    VIEW("grants", "'' AS unit_hours, 0 AS period_end, '' AS given_id")
    VIEW("memo_totals", "0 AS first_start, 0 AS last_start, 0 AS first_second, 0 AS last_second,"
                        " '' AS unit_seconds")
    NEW_TABLES_2("CREATE TEMP TABLE"),
};
/* clang-format on */

_Static_assert(G_N_ELEMENTS(disguises) == G_N_ELEMENTS(migrations) - 1,
               "each earlier format must read as the latest");

void schema_disguise(struct ledger *ledger, int format)
{
    db_script(ledger, disguises[format - 1]);
}

int schema_latest(void)
{
    return G_N_ELEMENTS(migrations);
}

int schema_check(struct ledger *ledger)
{
    int64_t application = db_run(ledger, "PRAGMA application_id", "");
    int format = (int)db_run(ledger, "PRAGMA user_version", "");
    if (application != APPLICATION_ID || format < 1)
        db_fail_damaged(ledger, "it is not a sitepolicy ledger");
    else if (format > schema_latest())
        db_fail(ledger, LEDGER_ERROR_NEWER,
                "the ledger %s is from a newer release (format %d; this one reads up to %d), and "
                "was left as it is. Install that release, or put back a backup from before it.",
                ledger->path, format, schema_latest());
    return format;
}

static char *script_from(int format)
{
    GString *script = g_string_new(NULL);
    for (; format < schema_latest(); format++)
        g_string_append(script, migrations[format]);
    g_string_append_printf(script, "PRAGMA application_id = %d; PRAGMA user_version = %d;",
                           APPLICATION_ID, schema_latest());
    return g_string_free(script, FALSE);
}

void schema_migrate(struct ledger *ledger, int from)
{
    if (ledger->error)
        return;
    g_autofree char *script = script_from(from);
    db_script(ledger, script);
}

/* Returns what went wrong, or NULL. */
static const char *fill_and_link(const char *draft, const char *path)
{
    g_autofree char *tables = script_from(0);
    g_autofree char *script = g_strconcat("BEGIN;", tables, "COMMIT", NULL);
    sqlite3 *db;
    int code = sqlite3_open_v2(draft, &db, SQLITE_OPEN_READWRITE, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(db, script, NULL, NULL, NULL);
    sqlite3_close(db);
    if (code != SQLITE_OK)
        return sqlite3_errstr(code);
    /* Unlike a rename, this cannot replace a ledger that another process has just made. */
    if (link(draft, path) != 0 && errno != EEXIST)
        return g_strerror(errno);
    return NULL;
}

bool schema_create(const char *path, GError **error)
{
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    const char *cause;
    if (access(journal, F_OK) == 0 && access(path, F_OK) != 0) {
        /* SQLite would play it back into the new file. */
        cause = "an earlier ledger's -journal file is there. Keep it with that ledger";
    } else {
        int file = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0600);
        if (file < 0) {
            cause = g_strerror(errno);
        } else {
            close(file);
            cause = fill_and_link(draft, path);
            unlink(draft);
        }
    }
    if (cause)
        g_set_error(error, LEDGER_ERROR, LEDGER_ERROR_DISK, "cannot create the ledger %s: %s.",
                    path, cause);
    return !cause;
}
