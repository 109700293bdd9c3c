/* sitepolicy metrics: the controller's figures, in Prometheus's text format. */
#include <stdio.h>

#include "lib/util/text.h"
#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy metrics",
    .summary = "Prints balances, waiting jobs, verdicts and the suite's health, for Prometheus.",
    .example = "sitepolicy metrics >sitepolicy.tmp && mv sitepolicy.tmp sitepolicy.prom",
    .failure = "the controller did not answer",
};

static void append_label_value(GString *series, const char *raw)
{
    g_autofree char *text = printable(or_empty(raw));
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '\\' || *letter == '"')
            g_string_append_c(series, '\\');
        g_string_append_c(series, *letter);
    }
}

/* The metric's name with the sample's labels, as in name{account="physics"}. */
static char *series_of(const char *name, const json_t *sample)
{
    GString *series = g_string_new(name);
    json_t *labels = json_object_get(sample, "labels");
    char before = '{';
    for (void *at = json_object_iter(labels); at; at = json_object_iter_next(labels, at)) {
        g_string_append_printf(series, "%c%s=\"", before, json_object_iter_key(at));
        append_label_value(series, json_string_value(json_object_iter_value(at)));
        g_string_append_c(series, '"');
        before = ',';
    }
    if (before == ',')
        g_string_append_c(series, '}');
    return g_string_free(series, FALSE);
}

/* Names that differ only in characters that are not printable are added up, because Prometheus
 * refuses a whole file in which a series is repeated. */
static void print_samples(const char *name, const json_t *samples)
{
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        g_autofree char *series = series_of(name, sample);
        double *sum = g_hash_table_lookup(sums, series);
        if (!sum) {
            sum = g_new0(double, 1);
            g_ptr_array_add(order, series);
            g_hash_table_insert(sums, g_steal_pointer(&series), sum);
        }
        *sum += number_at(sample, "value");
    }
    for (guint i = 0; i < order->len; i++) {
        const char *series = order->pdata[i];
        const double *sum = g_hash_table_lookup(sums, series);
        printf("%s %.15g\n", series, *sum);
    }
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
        print_samples(name, samples);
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
    if (flag_at(answer, "balances_hidden"))
        notice("balances are left out: under PrivateData they are for operators, and need Slurm "
               "23.02 or later.");
    if (json)
        print_json(answer);
    else
        print_families(answer);
    return EXIT_SUCCESS;
}
