/* Reads a command line as sbatch does, as far as a policy can tell the difference. */
#include "tools/formats/sbatch_options.h"

#include <getopt.h>
#include <string.h>

#include "lib/util/suggest.h"
#include "lib/util/text.h"
#include "tools/formats/sbatch_table.h"

#define FIRST_LONG 256 /* getopt's code for the first option */

static const struct sbatch_option *option_by_code(int code)
{
    for (size_t i = 0; i < sbatch_table_length; i++)
        if (code == sbatch_table[i].letter || code == FIRST_LONG + (int)i)
            return &sbatch_table[i];
    return NULL;
}

static char *unknown_option(const char *word)
{
    g_autofree const char **names = g_new0(const char *, sbatch_table_length + 1);
    for (size_t i = 0; i < sbatch_table_length; i++)
        names[i] = sbatch_table[i].name;
    g_autofree char *name = g_strndup(word, strcspn(word, "="));
    const char *similar = similar_name(name + strspn(name, "-"), names);
    g_autofree char *guess = NULL;
    if (similar)
        guess = g_strdup_printf(" Did you mean --%s?", similar);
    return g_strdup_printf("cannot read the option %.60s.%s If it has no bearing on the policy, "
                           "leave it out.",
                           name, or_empty(guess));
}

/* Reads options up to the first other word, where it leaves `optind`. Returns the mistake. */
static char *read_options(struct option_parser *parser, int count, char **words)
{
    g_autofree struct option *options = g_new0(struct option, sbatch_table_length + 1);
    /* getopt's code for whether an option has an argument is also its number of colons. */
    g_autoptr(GString) letters = g_string_new("+:");
    for (size_t i = 0; i < sbatch_table_length; i++) {
        const struct sbatch_option *option = &sbatch_table[i];
        options[i] = (struct option){option->name, option->argument, NULL, FIRST_LONG + (int)i};
        if (option->letter)
            g_string_append_printf(letters, "%c%.*s", option->letter, option->argument, "::");
    }
    /* Different options for GPUs add up, but of one that is repeated only the last counts. */
    g_autofree const char **last_gpus = g_new0(const char *, sbatch_table_length);
    char *mistake = NULL;
    optind = 0;
    for (int code, at = 1; (code = getopt_long(count, words, letters->str, options, NULL)) != -1;
         at = optind) {
        const struct sbatch_option *option = option_by_code(code);
        if (code == ':')
            return g_strdup_printf("%.60s needs a value.", words[at]);
        if (!option)
            return unknown_option(words[at]);
        if (sbatch_option_asks_gpus(option))
            last_gpus[option - sbatch_table] = optarg;
        else
            mistake = sbatch_option_apply(parser, option, optarg);
        if (mistake)
            return mistake;
    }
    for (size_t i = 0; !mistake && i < sbatch_table_length; i++)
        if (last_gpus[i])
            mistake = sbatch_option_apply(parser, &sbatch_table[i], last_gpus[i]);
    if (parser->spread && parser->job->max_nodes == UNSET)
        parser->job->max_nodes = parser->job->tasks;
    return mistake;
}

/* What sbatch carries over from one component to the next. */
static struct job *next_component(const struct job *base, const struct job *last)
{
    struct job next = *base; /* borrows its strings until it is copied */
    next.account = last->account;
    next.qos = last->qos;
    next.reservation = last->reservation;
    next.name = last->name;
    next.work_dir = last->work_dir;
    next.comment = last->comment;
    next.time = last->time;
    next.time_min = last->time_min;
    next.begin = last->begin;
    next.nice = last->nice;
    next.requeue = last->requeue;
    next.options = last->options;
    return job_copy(&next);
}

/* Gives each component a name, if it has none, and its offset. `script` may be NULL. */
static void finish_components(const GPtrArray *jobs, const char *script)
{
    if (!script)
        script = "job.sh";
    for (guint i = 0; i < jobs->len; i++) {
        struct job *job = jobs->pdata[i];
        if (!job->name)
            job->name = g_path_get_basename(script);
        if (jobs->len > 1)
            job->het_offset = i;
    }
}

GPtrArray *sbatch_options_read(const char *text, const struct job *base, GTimeZone *zone,
                               time_t now, char **error)
{
    g_autofree char *line = g_strconcat("sbatch ", text, NULL);
    g_auto(GStrv) all = NULL;
    int count;
    if (!g_shell_parse_argv(line, &count, &all, NULL)) {
        *error = g_strdup("a quote is not closed.");
        return NULL;
    }
    g_autoptr(GPtrArray) jobs = g_ptr_array_new_with_free_func((GDestroyNotify)job_destroy);
    struct job *job = job_copy(base);
    /* The colon before a later component stands where getopt expects the program's name. */
    for (char **words = all;; job = next_component(base, job)) {
        g_ptr_array_add(jobs, job);
        struct option_parser parser = {
            .job = job, .zone = zone, .now = now, .folder = base->work_dir};
        *error = read_options(&parser, count, words);
        if (*error)
            return NULL;
        words += optind;
        count -= optind;
        if (count && !strcmp(*words, ":"))
            continue;
        if (count > 1) {
            *error = g_strdup_printf("give options alone, with at most a script's name after them. "
                                     "\"%.60s\" is not an option.",
                                     *words);
            return NULL;
        }
        finish_components(jobs, *words);
        return g_steal_pointer(&jobs);
    }
}
