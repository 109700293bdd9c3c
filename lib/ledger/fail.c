/* Turns what SQLite reports into errors that tell an admin what happened, and what to do. */
#include "lib/ledger/database.h"
#include "lib/util/text.h"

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

static void fail_disk(struct ledger *ledger, const char *cause, int system_error)
{
    g_autofree char *detail = NULL;
    if (system_error)
        detail = g_strconcat(": ", g_strerror(system_error), NULL);
    db_fail(ledger, LEDGER_ERROR_DISK,
            "cannot use the ledger %s: %s%s. Check the disk, and that SlurmUser can write "
            "the file and its folder.",
            ledger->path, cause, or_empty(detail));
}

void db_fail_sqlite(struct ledger *ledger, int code)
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
        fail_disk(ledger, cause, system_error);
    }
}
