/* MariaDB's client library. */
#include "tools/sitepolicy/centre/mariadb.h"

#ifdef HAVE_MARIADB

#include <dlfcn.h>
#include <mysql.h>

#define LIBRARY "libmariadb.so.3"
#define CONNECT_SECONDS 10
#define ANSWER_SECONDS 60

#define FUNCTIONS(F)                                                                               \
    F(mysql_init)                                                                                  \
    F(mysql_options)                                                                               \
    F(mysql_real_connect)                                                                          \
    F(mysql_real_query)                                                                            \
    F(mysql_store_result)                                                                          \
    F(mysql_fetch_row)                                                                             \
    F(mysql_free_result)                                                                           \
    F(mysql_errno)                                                                                 \
    F(mysql_error)                                                                                 \
    F(mysql_close)
#define DECLARE(name) __typeof__(name) *(name);
#define LOOK_UP(name) library.name = dlsym(handle, #name);

static struct {
    FUNCTIONS(DECLARE)
} library;

struct mariadb {
    MYSQL *connection;
    MYSQL_RES *rows; /* or NULL */
};

bool mariadb_is_usable(GError **error)
{
    void *handle = dlopen(LIBRARY, RTLD_NOW);
    if (!handle) {
        g_set_error(error, CENTRE_ERROR, CENTRE_ERROR_OTHER,
                    "MariaDB's client library cannot be loaded (%s). Install libmariadb3, or "
                    "mariadb-connector-c.",
                    dlerror());
        return false;
    }
    FUNCTIONS(LOOK_UP)
    return true;
}

static bool succeeded(const struct mariadb *mariadb, GError **error)
{
    int code = (int)library.mysql_errno(mariadb->connection);
    if (code)
        g_set_error_literal(error, CENTRE_ERROR, code, library.mysql_error(mariadb->connection));
    return !code;
}

struct mariadb *mariadb_open(const char *option_file, GError **error)
{
    if (!mariadb_is_usable(error))
        return NULL;
    struct mariadb *mariadb = g_new0(struct mariadb, 1);
    MYSQL *connection = library.mysql_init(NULL);
    mariadb->connection = connection;
    library.mysql_options(connection, MYSQL_READ_DEFAULT_FILE, option_file);
    library.mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT, &(unsigned){CONNECT_SECONDS});
    library.mysql_options(connection, MYSQL_OPT_READ_TIMEOUT, &(unsigned){ANSWER_SECONDS});
    library.mysql_options(connection, MYSQL_OPT_WRITE_TIMEOUT, &(unsigned){ANSWER_SECONDS});
    library.mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &(unsigned){0});
    if (library.mysql_real_connect(connection, NULL, NULL, NULL, NULL, 0, NULL, 0))
        return mariadb;
    g_set_error_literal(error, CENTRE_ERROR, (int)library.mysql_errno(connection),
                        library.mysql_error(connection));
    mariadb_close(mariadb);
    return NULL;
}

void mariadb_close(struct mariadb *mariadb)
{
    library.mysql_free_result(mariadb->rows);
    library.mysql_close(mariadb->connection);
    g_free(mariadb);
}

bool mariadb_run(struct mariadb *mariadb, const GString *statement, GError **error)
{
    library.mysql_free_result(mariadb->rows);
    mariadb->rows = NULL;
    if (library.mysql_real_query(mariadb->connection, statement->str, statement->len) == 0)
        mariadb->rows = library.mysql_store_result(mariadb->connection);
    return succeeded(mariadb, error);
}

char **mariadb_next_row(struct mariadb *mariadb)
{
    if (!mariadb->rows)
        return NULL;
    return library.mysql_fetch_row(mariadb->rows);
}

#else

bool mariadb_is_usable(GError **error)
{
    g_set_error(error, CENTRE_ERROR, CENTRE_ERROR_OTHER,
                "this sitepolicy was built without MariaDB. Install libmariadb-dev, or "
                "mariadb-connector-c-devel, and build it again.");
    return false;
}

/* As nothing can be opened, the functions after this one are never called. */
struct mariadb *mariadb_open(G_GNUC_UNUSED const char *option_file, GError **error)
{
    mariadb_is_usable(error);
    return NULL;
}

void mariadb_close(G_GNUC_UNUSED struct mariadb *mariadb)
{
}

bool mariadb_run(G_GNUC_UNUSED struct mariadb *mariadb, G_GNUC_UNUSED const GString *statement,
                 GError **error)
{
    return mariadb_is_usable(error);
}

char **mariadb_next_row(G_GNUC_UNUSED struct mariadb *mariadb)
{
    return NULL;
}

#endif
