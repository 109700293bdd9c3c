/* The connection to the centre's database: opening, transactions and statements. */
#include "tools/sitepolicy/centre/database.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "lib/util/text.h"

#define OPTION_FILE_MAX 65536 /* bytes */
#define STATEMENT_SIZE 500000 /* bytes; well within any server's max_allowed_packet */
#define DIGEST_LENGTH 32      /* hexadecimal digits */

/* MariaDB's codes. */
#define ERROR_NO_RIGHTS 1044
#define ERROR_WRONG_PASSWORD 1045
#define ERROR_NO_DATABASE_NAMED 1046
#define ERROR_NO_SUCH_DATABASE 1049
#define ERROR_COMMAND_DENIED 1142
#define ERROR_NO_SUCH_TABLE 1146

/* The library passes over a file that it cannot read or parse, and connects by its defaults. */
static const char *fault_in_option_file(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return g_strerror(errno);
    g_autofree char *text = g_malloc0(OPTION_FILE_MAX + 1);
    size_t size = fread(text, 1, OPTION_FILE_MAX, file);
    int cause = ferror(file) ? errno : 0;
    fclose(file);
    if (cause)
        return g_strerror(cause);
    if (size == OPTION_FILE_MAX)
        return "it is larger than 64 kB";
    if (g_str_has_prefix(text, UTF8_BOM) || strlen(text) != size)
        return "MariaDB cannot read a byte order mark or UTF-16. Save it as plain UTF-8";
    if (!g_regex_match_simple("^\\s*\\[client\\]", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return "it has no line [client], in lower case. Put that above the host, user, password "
               "and database";
    if (!g_regex_match_simple("^\\s*database\\s*=", text, G_REGEX_MULTILINE | G_REGEX_RAW, 0))
        return "it names no database. Add a line such as database=sitepolicy, in lower case";
    return NULL;
}

bool centre_check_option_file(const char *path, GError **error)
{
    const char *fault = fault_in_option_file(path);
    if (fault)
        g_set_error(error, CENTRE_ERROR, CENTRE_ERROR_OTHER,
                    "cannot use the centre's option file %s: %s.", path, fault);
    return !fault;
}

static const char *advice_for(int code)
{
    switch (code) {
    case ERROR_WRONG_PASSWORD:
        return " Check the user and the password in the option file.";
    case ERROR_NO_DATABASE_NAMED:
        return " Put the option file's line with the database under [client].";
    case ERROR_NO_SUCH_DATABASE:
        return " Make it with CREATE DATABASE.";
    case ERROR_NO_RIGHTS:
    case ERROR_COMMAND_DENIED:
        return " Give that user the database with GRANT ALL.";
    default:
        return "";
    }
}

static void explain(GError **error, const GError *cause)
{
    g_set_error(error, CENTRE_ERROR, cause->code, "the centre's database: %s.%s", cause->message,
                advice_for(cause->code));
}

struct centre *centre_open(const char *option_file, GError **error)
{
    if (!mariadb_is_usable(error) || !centre_check_option_file(option_file, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    struct mariadb *mariadb = mariadb_open(option_file, &cause);
    if (!mariadb) {
        explain(error, cause);
        return NULL;
    }
    struct centre *centre = g_new0(struct centre, 1);
    centre->mariadb = mariadb;
    return centre;
}

void centre_close(struct centre *centre)
{
    mariadb_close(centre->mariadb);
    g_clear_error(&centre->error);
    g_free(centre);
}

void centre_fail(struct centre *centre, const char *format, ...)
{
    if (centre->error)
        return;
    va_list values;
    va_start(values, format);
    centre->error = g_error_new_valist(CENTRE_ERROR, CENTRE_ERROR_OTHER, format, values);
    va_end(values);
}

/* In hexadecimal, so that no text can be taken for SQL, whatever the server's settings. */
static void append_text(GString *statement, const char *text)
{
    static const char digits[] = "0123456789abcdef";
    g_string_append(statement, "X'");
    for (const unsigned char *byte = (const unsigned char *)or_empty(text); *byte; byte++) {
        g_string_append_c(statement, digits[*byte >> 4]);
        g_string_append_c(statement, digits[*byte & 15]);
    }
    g_string_append_c(statement, '\'');
}

static void append_sql(GString *statement, const char *sql, const char *types, va_list values)
{
    for (; *types; types++) {
        const char *mark = strchr(sql, '?');
        g_string_append_len(statement, sql, mark - sql);
        sql = mark + 1;
        char number[G_ASCII_DTOSTR_BUF_SIZE] = "NULL";
        if (*types == 't') {
            append_text(statement, va_arg(values, const char *));
            continue;
        }
        if (*types == 'i') {
            g_snprintf(number, sizeof number, "%" PRId64, va_arg(values, int64_t));
        } else {
            double real = va_arg(values, double);
            if (isfinite(real))
                g_ascii_dtostr(number, sizeof number, real);
        }
        g_string_append(statement, number);
    }
    g_string_append(statement, sql);
}

static void send_statement(struct centre *centre, const GString *statement)
{
    g_autoptr(GError) cause = NULL;
    if (!centre->error && !mariadb_run(centre->mariadb, statement, &cause))
        explain(&centre->error, cause);
}

void centre_run(struct centre *centre, const char *sql, const char *types, ...)
{
    g_autoptr(GString) statement = g_string_new(NULL);
    va_list values;
    va_start(values, types);
    append_sql(statement, sql, types, values);
    va_end(values);
    send_statement(centre, statement);
}

char **centre_next(struct centre *centre)
{
    if (centre->error)
        return NULL;
    return mariadb_next_row(centre->mariadb);
}

int64_t whole_in(const char *cell)
{
    return g_ascii_strtoll(or_empty(cell), NULL, 10);
}

double real_in(const char *cell)
{
    if (!cell)
        return INFINITY;
    return g_ascii_strtod(cell, NULL);
}

void centre_list_add(struct centre_list *list, const char *item, const char *types, ...)
{
    if (list->statement)
        g_string_append_c(list->statement, ',');
    else
        list->statement = g_string_new(list->head);
    va_list values;
    va_start(values, types);
    append_sql(list->statement, item, types, values);
    va_end(values);
    if (list->statement->len > STATEMENT_SIZE)
        centre_list_finish(list);
}

void centre_list_finish(struct centre_list *list)
{
    g_autoptr(GString) statement = g_steal_pointer(&list->statement);
    if (statement)
        send_statement(list->centre, g_string_append(statement, or_empty(list->tail)));
}

struct shown digest_of(const char *text, ...)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    va_list texts;
    va_start(texts, text);
    for (; text; text = va_arg(texts, const char *))
        g_checksum_update(checksum, (const guchar *)text, (gssize)strlen(text) + 1);
    va_end(texts);
    struct shown digest;
    g_strlcpy(digest.text, g_checksum_get_string(checksum), DIGEST_LENGTH + 1);
    return digest;
}

/* 0 if the database has no tables yet. */
static int64_t read_version(struct centre *centre, const char *sql)
{
    centre_run(centre, sql, "");
    if (g_error_matches(centre->error, CENTRE_ERROR, ERROR_NO_SUCH_TABLE)) {
        g_clear_error(&centre->error);
        return 0;
    }
    char **row = centre_next(centre);
    if (!row)
        return 0;
    int64_t version = whole_in(row[0]);
    if (version > centre_latest_version())
        centre_fail(centre,
                    "the centre's database is from a newer release (version %" PRId64 "; this one "
                    "reads up to %" PRId64 "), and was left as it is. Install that release.",
                    version, centre_latest_version());
    return version;
}

void centre_begin(struct centre *centre, enum centre_mode mode)
{
    if (mode == CENTRE_READ) {
        centre_run(centre, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "");
        centre_run(centre, "START TRANSACTION READ ONLY", "");
        if (!read_version(centre, "SELECT version FROM sitepolicy_centre"))
            centre_fail(centre, "no cluster has synced with the centre's database yet. Run "
                                "'sitepolicy sync' on each.");
        return;
    }
    int64_t version = read_version(centre, "SELECT version FROM sitepolicy_centre");
    if (version < centre_latest_version())
        centre_migrate(centre, version);
    /* A cluster that is cut off with the lock must lose it, before the others give up waiting. */
    centre_run(centre,
               "SET SESSION wait_timeout = 15, net_read_timeout = 15, net_write_timeout = 15,"
               " innodb_lock_wait_timeout = 45",
               "");
    centre_run(centre, "START TRANSACTION", "");
    read_version(centre, "SELECT version FROM sitepolicy_centre FOR UPDATE");
}

bool centre_end(struct centre *centre, GError **error)
{
    centre_run(centre, "COMMIT", "");
    centre_run(centre, "SET SESSION wait_timeout = 600", "");
    if (!centre->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&centre->error));
    centre_run(centre, "ROLLBACK", "");
    g_clear_error(&centre->error);
    return false;
}
