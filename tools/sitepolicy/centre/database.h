/* The connection to the centre's database. As with the ledger, the first error sticks: later
 * statements do nothing, and centre_end rolls back and reports it. */
#ifndef TOOLS_SITEPOLICY_CENTRE_DATABASE_H
#define TOOLS_SITEPOLICY_CENTRE_DATABASE_H

#include <stdint.h>

#include "lib/util/quantity.h"
#include "tools/sitepolicy/centre/mariadb.h"

struct centre {
    struct mariadb *mariadb;
    GError *error; /* of this transaction */
};

/* Whether the file can be read and has what MariaDB needs. No message shows any of its contents. */
bool centre_check_option_file(const char *path, GError **error);

struct centre *centre_open(const char *option_file, GError **error);
void centre_close(struct centre *centre);
typedef struct centre centre_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(centre_t, centre_close)

enum centre_mode {
    CENTRE_READ,  /* it sees one moment, and holds up nobody */
    CENTRE_WRITE, /* it has the centre to itself, and makes or migrates the tables first */
};

void centre_begin(struct centre *centre, enum centre_mode mode);
bool centre_end(struct centre *centre, GError **error);
void centre_fail(struct centre *centre, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* `types` has a letter for each ? in `sql`: i for an int64_t, t for a text, and d for a double, of
 * which INFINITY is stored as NULL. */
void centre_run(struct centre *centre, const char *sql, const char *types, ...);

/* As mariadb_next_row. */
char **centre_next(struct centre *centre);
int64_t whole_in(const char *cell);
double real_in(const char *cell); /* INFINITY for NULL */

/* A statement with a list of any length, which is sent in as many parts as it needs. */
struct centre_list {
    struct centre *centre;
    const char *head, *tail; /* what stands before the items, and after them */
    GString *statement;      /* NULL at first */
};

void centre_list_add(struct centre_list *list, const char *item, const char *types, ...);
void centre_list_finish(struct centre_list *list);

/* Stands for the texts in a key, as they may be longer than an index allows. The last is NULL. */
struct shown digest_of(const char *text, ...) G_GNUC_NULL_TERMINATED;

/* tables.c: makes the tables, or brings them to this release's version. */
void centre_migrate(struct centre *centre, int64_t from);
int64_t centre_latest_version(void);

#endif
