/* MariaDB's client library. It is loaded only when it is needed, so that a site with one cluster,
 * and every login node, can do without it. */
#ifndef TOOLS_SITEPOLICY_CENTRE_MARIADB_H
#define TOOLS_SITEPOLICY_CENTRE_MARIADB_H

#include <glib.h>
#include <stdbool.h>

#define CENTRE_ERROR g_quark_from_static_string("sitepolicy-centre")

/* An error's code is MariaDB's own, or this. */
#define CENTRE_ERROR_OTHER 0

/* Whether this build can reach a database, and the library is installed. */
bool mariadb_is_usable(GError **error);

/* Connects as the [client] group of that option file says. */
struct mariadb *mariadb_open(const char *option_file, GError **error);
void mariadb_close(struct mariadb *mariadb);

bool mariadb_run(struct mariadb *mariadb, const GString *statement, GError **error);

/* The last statement's next row, with NULL for SQL's NULL. It lasts until the next statement. NULL
 * after the last. */
char **mariadb_next_row(struct mariadb *mariadb);

#endif
