/* sitepolicy metrics: the controller's figures, in Prometheus's text format. */
#include <stdio.h>

#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy metrics",
    .summary = "Prints balances, waiting jobs, verdicts and the suite's health, for Prometheus.",
    .example = "sitepolicy metrics >sitepolicy.tmp && mv sitepolicy.tmp sitepolicy.prom",
    .failure = "the controller did not answer",
};

static void print_label_value(const char *text)
{
    for (; text && *text; text++) {
        if (*text == '\\' || *text == '"' || *text == '\n')
            putchar('\\');
        putchar(*text == '\n' ? 'n' : *text);
    }
}

static void print_sample(const char *name, const json_t *sample)
{
    fputs(name, stdout);
    json_t *labels = json_object_get(sample, "labels");
    char before = '{';
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        printf("%c%s=\"", before, json_object_iter_key(at));
        print_label_value(json_string_value(json_object_iter_value(at)));
        putchar('"');
        before = ',';
    }
    printf("%s %.15g\n", before == ',' ? "}" : "", number_at(sample, "value"));
}

static void print_families(const json_t *answer)
{
    const json_t *families = json_object_get(answer, "metrics");
    for (size_t f = 0; f < json_array_size(families); f++) {
        const json_t *family = json_array_get(families, f);
        const char *name = text_at(family, "name");
        const json_t *samples = json_object_get(family, "samples");
        printf("# HELP %s %s\n# TYPE %s %s\n", name, text_at(family, "help"), name,
               text_at(family, "type"));
        for (size_t s = 0; s < json_array_size(samples); s++)
            print_sample(name, json_array_get(samples, s));
    }
}

int metrics_main(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {0},
    };
    command_parse(&command, options, argc, argv);
    g_autoptr(json_t) answer = ask_controller((struct query){.topic = TOPIC_METRICS});
    if (!answer)
        return EXIT_FAILURE;
    if (json_is_true(json_object_get(answer, "balances_hidden")))
        notice("balances are left out: under PrivateData they are for operators, and need Slurm "
               "23.02 or later.");
    (json ? print_json : print_families)(answer);
    return EXIT_SUCCESS;
}
