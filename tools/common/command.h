/* What every command shares: its options and help, its messages, and its exit codes.
 *
 * Every message is made printable before it is written, as it may quote text from users or
 * files. A command that could not write all of its output never exits with 0. */
#ifndef TOOLS_COMMON_COMMAND_H
#define TOOLS_COMMON_COMMAND_H

#include <glib.h>
#include <jansson.h>
#include <stdlib.h>

#define EXIT_USAGE 2 /* beside EXIT_SUCCESS and EXIT_FAILURE: the command line is wrong */

/* Other characters than ASCII are written as \u escapes, so that none can act on a terminal. */
#define JSON_OUTPUT_FLAGS (JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY | JSON_ENSURE_ASCII)

struct command {
    const char *name;      /* "sitepolicy grant" */
    const char *arguments; /* "ACCOUNT", "[FILE]"; NULL if it takes none */
    int least, most;       /* arguments */
    const char *summary;
    const char *example; /* one command line, or several with '\n' between */
    const char *failure; /* what exit code 1 means: "the policy has a mistake" */
};

/* Call first in main. From then on, output that could not be written makes the exit code 1. */
void command_start(const char *name);

/* Reads `options` (may be NULL), --help and --version. Returns the other arguments, with a NULL
 * after them; they live as long as `argv`. Exits after help, the version or a mistake. */
char **command_parse(const struct command *command, const GOptionEntry *options, int argc,
                     char **argv);

/* The place of `word` among `names`, the first of which is the default. Exits if it has none. */
int command_choose(const char *option, const char *word, const char *const *names);

void print_version(void);

/* Each prints "NAME: text" on stderr, with every line made printable. The `fail` ones return the
 * exit code that the caller should return. */
void notice(const char *format, ...) G_GNUC_PRINTF(1, 2);
int fail(const char *format, ...) G_GNUC_PRINTF(1, 2);
int fail_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);
int fail_lines(const GPtrArray *lines); /* of char * */

/* Prints it on stdout, indented, with its keys in the order in which they were added. */
void print_json(const json_t *value);

#endif
