/* The ledger's connection to SQLite; private to this folder. Within a transaction the first error
 * sticks: later statements do nothing, and db_end rolls back and reports it. */
#ifndef LIB_LEDGER_DATABASE_H
#define LIB_LEDGER_DATABASE_H

#include <sqlite3.h>
#include <sys/stat.h>

#include "lib/ledger/ledger.h"

#define SPANS_PER_BLOCK 4096 /* part of the file's format */

/* The values of runs.state. */
enum run_state {
    RUN_OPEN,
    RUN_ENDED,
    RUN_UNFINISHED, /* nobody saw it end, so a later entry may add to it */
};

struct ledger {
    char *path;
    int patience;           /* seconds */
    sqlite3 *db;            /* NULL while there is no usable file */
    GHashTable *statements; /* the address of some SQL -> sqlite3_stmt */
    GError *error;          /* of this transaction */
    int64_t waited;         /* microseconds, for locks in this transaction */

    struct stat file; /* as it was when opened, or when found damaged */
    GError *damage;   /* is reported again until the file changes */

    uint64_t connections;     /* made so far */
    uint64_t connection_seen; /* by ledger_changed */
    int64_t data_version;
    int format;         /* of the file, in this transaction or the last */
    struct units units; /* only their keys, which are interned */
    bool takes_old_units;
    const char *unit_left_out; /* for lack of a row */
    GHashTable *live;          /* the open runs that this handle has had entries for */
};

enum db_mode {
    DB_READ,
    DB_WRITE,
};

/* Starts a transaction on the file that is at the path now, having checked its format. Only a
 * write migrates an older one, so a backup or an older controller's ledger can be read as it is. */
void db_begin(struct ledger *ledger, enum db_mode mode);
bool db_end(struct ledger *ledger, GError **error);
bool db_discard(struct ledger *ledger, GError **error); /* db_end, but it always rolls back */

/* Fails the transaction if the file was replaced since an earlier one, which had that number in
 * `connections` and saw that span. */
void db_check_same_file(struct ledger *ledger, uint64_t connection, int64_t last_span);

/* `sql` must be a literal, as its address finds the prepared statement. `types` has a letter for
 * each parameter: i for an int64_t, d for a double, t for text, of which NULL is stored as "". */
sqlite3_stmt *db_query(struct ledger *ledger, const char *sql, const char *types, ...);
bool db_next(struct ledger *ledger, sqlite3_stmt *rows);
/* Returns the first column of the first row, or 0 if there is none. */
int64_t db_run(struct ledger *ledger, const char *sql, const char *types, ...);
void db_script(struct ledger *ledger, const char *sql);

/* The id of the row that was just inserted; 0 if the transaction has failed. */
int64_t db_inserted_id(struct ledger *ledger);

const char *db_text(sqlite3_stmt *rows, int column);         /* never NULL */
const char *db_text_or_null(sqlite3_stmt *rows, int column); /* NULL for "" */
enum end_state db_end_state(sqlite3_stmt *rows, int column);

/* old_units.c: the row of the handle's units that has the key, or -1. */
int unit_row(struct ledger *ledger, const char *key);

/* fail.c. Each sets the transaction's error, unless it has one already. */
void db_fail(struct ledger *ledger, enum ledger_error code, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void db_fail_damaged(struct ledger *ledger, const char *cause);
void db_fail_sqlite(struct ledger *ledger, int code); /* after a call that returned `code` */

/* schema.c */
int schema_latest(void);
int schema_check(struct ledger *ledger); /* returns the file's format */
void schema_migrate(struct ledger *ledger, int from);
void schema_disguise(struct ledger *ledger, int format); /* as the latest, until a rollback */
bool schema_create(const char *path, GError **error);

#endif
