/* What every command shares: its options and help, its messages, and its exit codes. */
#include "tools/common/command.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "lib/util/text.h"

static void say(const char *format, va_list arguments) G_GNUC_PRINTF(1, 0);

static void say(const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    fflush(stdout);
    fprintf(stderr, "%s: ", g_get_prgname());
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_autofree char *shown = printable(*line);
        fprintf(stderr, "%s\n", shown);
    }
}

void notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

int fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    return EXIT_FAILURE;
}

int fail_usage(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    fprintf(stderr, "Run '%s --help' for the options and an example.\n", g_get_prgname());
    return EXIT_USAGE;
}

int fail_lines(const GPtrArray *lines)
{
    for (guint i = 0; i < lines->len; i++)
        notice("%s", (const char *)lines->pdata[i]);
    return EXIT_FAILURE;
}

static void check_output(void)
{
    if (fflush(stdout) != 0)
        _exit(fail("cannot write the output: %s", g_strerror(errno)));
    if (ferror(stdout))
        _exit(fail("some of the output could not be written"));
}

void command_start(const char *name)
{
    /* Arguments and output are UTF-8 whatever the user's locale, as the policy is. */
    setlocale(LC_CTYPE, "C.UTF-8");
    g_set_prgname(name);
    atexit(check_output);
}

void print_version(void)
{
    puts(PACKAGE_STRING);
}

static char *help_footer(const struct command *command)
{
    g_auto(GStrv) lines = g_strsplit(command->example, "\n", -1);
    g_autofree char *example = g_strjoinv("\n  ", lines);
    return g_strdup_printf("Example:\n  %s\n\n"
                           "Exit codes:\n  0  success\n  1  %s\n  2  the command line is wrong\n",
                           example, command->failure);
}

char **command_parse(const struct command *command, const GOptionEntry *options, int argc,
                     char **argv)
{
    gboolean version = FALSE;
    const GOptionEntry common[] = {
        {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Show the version", NULL},
        {0},
    };
    g_set_prgname(command->name);
    g_autofree char *footer = help_footer(command);
    g_autoptr(GOptionContext) context = g_option_context_new(command->arguments);
    g_option_context_set_summary(context, command->summary);
    g_option_context_set_description(context, footer);
    if (options)
        g_option_context_add_main_entries(context, options, NULL);
    g_option_context_add_main_entries(context, common, NULL);

    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        exit(fail_usage("%s", error->message));
    if (version) {
        print_version();
        exit(EXIT_SUCCESS);
    }
    /* GLib leaves a "--" in place when an argument after it starts with a dash. */
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--")) {
            memmove(&argv[i], &argv[i + 1], (size_t)(--argc - i) * sizeof *argv);
            break;
        }
    }
    argv[argc] = NULL;
    if (argc - 1 < command->least)
        exit(fail_usage("an argument is missing: %s", command->arguments));
    if (argc - 1 > command->most)
        exit(fail_usage("unexpected argument '%s'", argv[command->most + 1]));
    return argv + 1;
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_OUTPUT_FLAGS);
    putchar('\n');
}

int command_choose(const char *option, const char *word, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (!word || !g_ascii_strcasecmp(word, names[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    exit(fail_usage("%s cannot be '%s'. Use one of: %s.", option, word, list));
}
