/* The syntax that slurm.conf and gres.conf share: lines of Key=Value, comments, continuation lines
 * and Include. libslurm's own reader exits on a mistake, and cannot read a part of a file. */
#ifndef TOOLS_FORMATS_CONF_FILE_H
#define TOOLS_FORMATS_CONF_FILE_H

#include <glib.h>

struct conf_line {
    char *place;        /* file:line */
    char *first;        /* the first key, in lower case */
    GHashTable *values; /* key in lower case -> value */
};

/* The lines (struct conf_line) that set anything, those of included files in their place. On
 * failure returns NULL, and adds lines (char *) to `errors`. */
GPtrArray *conf_file_read(const char *path, GPtrArray *errors);

/* The names (char *) in a list of hosts such as gpu[01-04],big. NULL if it is not one. */
GPtrArray *expand_hosts(const char *list);

#endif
