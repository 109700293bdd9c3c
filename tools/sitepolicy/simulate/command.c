/* sitepolicy simulate: who would wait more, and who less, under a candidate policy. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/common/command.h"
#include "tools/formats/closure_list.h"
#include "tools/formats/conf_machine.h"
#include "tools/formats/sacct.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/simulate/print.h"
#include "tools/sitepolicy/subcommands.h"

#define SEEDS_BY_DEFAULT 5
#define SEEDS_MAX 100

enum format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_HTML,
};

static const char *const format_names[] = {"table", "json", "html", NULL};

static const struct command command = {
    .name = "sitepolicy simulate",
    .arguments = "FILE",
    .least = 1,
    .most = 1,
    .summary =
        "Runs past jobs through a model of Slurm's schedulers, under a candidate policy and\n"
        "the current one, and reports who would wait more and who less. FILE, or - for\n"
        "standard input, is the output of sacct --parsable2, or a trace in SWF.",
    .example = SACCT_COMMAND " \\\n  --starttime=2027-01-01 --format=" SACCT_FORMAT " > jobs.txt\n"
                             "sitepolicy simulate jobs.txt --policy new/sitepolicy.json --against "
                             "/etc/slurm/sitepolicy.json",
    .failure = "a file cannot be read or written, or has a mistake",
};

static struct {
    char *policy, *against, *conf, *outages, *reservations, *format, *jobs;
    gboolean json, exact;
    int seeds;
} given = {.seeds = SEEDS_BY_DEFAULT};

static const GOptionEntry options[] = {
    {"policy", 0, 0, G_OPTION_ARG_FILENAME, &given.policy,
     "The candidate policy; by default the cluster's", "FILE"},
    {"against", 0, 0, G_OPTION_ARG_FILENAME, &given.against,
     "Compare it with this policy, or with no policy if that is 'none'", "CURRENT"},
    {"slurm-conf", 0, 0, G_OPTION_ARG_FILENAME, &given.conf,
     "Take the nodes and the schedulers' settings from FILE", "FILE"},
    {"outages", 0, 0, G_OPTION_ARG_FILENAME, &given.outages,
     "Nodes that were down, from sacctmgr --parsable2 show event", "FILE"},
    {"reservations", 0, 0, G_OPTION_ARG_FILENAME, &given.reservations,
     "Reservations, from sacctmgr --parsable2 show reservation", "FILE"},
    {"seeds", 0, 0, G_OPTION_ARG_INT, &given.seeds,
     "Repeats with jitter, to tell change from noise; " G_STRINGIFY(SEEDS_BY_DEFAULT) " by default",
     "N"},
    {"exact", 0, 0, G_OPTION_ARG_NONE, &given.exact,
     "Take no shortcut on a deep queue, however long that takes", NULL},
    {"format", 0, 0, G_OPTION_ARG_STRING, &given.format, "table (the default), json or html",
     "FORMAT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "The same as --format json", NULL},
    {"jobs", 0, 0, G_OPTION_ARG_FILENAME, &given.jobs,
     "Write each job's start, end and wait under the candidate to FILE, as CSV", "FILE"},
    {0},
};

/* All that is loaded. Each member is NULL until it is. */
struct inputs {
    struct slurm_conf *conf;
    struct machine *machine;
    GPtrArray *unmodelled;
    struct sources *sources[SIDES];
    struct site *sites[SIDES];
    struct trace *trace;
};

static void inputs_clear(struct inputs *inputs)
{
    g_clear_pointer(&inputs->trace, trace_destroy);
    for (enum side side = 0; side < SIDES; side++) {
        g_clear_pointer(&inputs->sites[side], site_destroy);
        g_clear_pointer(&inputs->sources[side], sources_destroy);
    }
    machine_destroy(inputs->machine);
    g_clear_pointer(&inputs->conf, slurm_conf_free);
    g_ptr_array_unref(inputs->unmodelled);
}

static struct sources *empty_policy(void)
{
    struct sources *sources = sources_create();
    sources->policy =
        (struct source){.path = g_strdup("no policy"), .text = g_strdup("{}"), .length = 2};
    return sources;
}

/* Takes `sources`, which is NULL if it could not be read. */
static void load_side(struct inputs *inputs, enum side side, struct sources *sources,
                      GPtrArray *errors)
{
    inputs->sources[side] = sources;
    if (sources)
        inputs->sites[side] = site_create_on(inputs->conf, sources, errors);
}

static void load_machine(struct inputs *inputs, GPtrArray *errors)
{
    const char *const paths[] = {
        [CLOSURE_OUTAGE] = given.outages, [CLOSURE_RESERVATION] = given.reservations};
    inputs->machine = conf_machine(inputs->conf, inputs->unmodelled, errors);
    if (!inputs->machine)
        return;
    for (enum closure_kind kind = 0; kind < G_N_ELEMENTS(paths); kind++)
        if (paths[kind])
            closure_list_read(paths[kind], kind, inputs->sites[SIDE_CANDIDATE]->policy->zone,
                              inputs->machine, inputs->unmodelled, errors);
    machine_finish(inputs->machine);
}

static void load_trace(struct inputs *inputs, const char *path, GPtrArray *errors)
{
    FILE *file = open_input(path);
    if (!file) {
        add_line(errors, "cannot read %s: %s", path, g_strerror(errno));
        return;
    }
    g_autoptr(GError) error = NULL;
    struct progress_bar progress = progress_start("Reading");
    struct cluster *cluster = inputs->conf->cluster;
    struct trace_source source = {file, input_name(path), inputs->sites[SIDE_CANDIDATE]->policy,
                                  cluster, &progress};
    inputs->trace = trace_read(&source, &error);
    progress_clear(&progress);
    fclose(file);
    if (!inputs->trace)
        g_ptr_array_add(errors, g_strdup(error->message));
    else if (inputs->trace->lacks_memory)
        cluster->ignores_memory = true;
}

static void load(struct inputs *inputs, const char *trace_path, GPtrArray *errors)
{
    g_autofree char *path = choose_policy(given.policy, given.conf);
    g_autofree char *conf_path = choose_slurm_conf(given.conf, path);
    if (!conf_path)
        add_line(errors,
                 "a simulation needs the cluster's nodes. Give --slurm-conf its slurm.conf.");
    inputs->conf = load_slurm_conf(conf_path, errors);
    load_side(inputs, SIDE_CANDIDATE, sources_read(path, errors), errors);
    if (!g_strcmp0(given.against, "none")) {
        load_side(inputs, SIDE_AGAINST, empty_policy(), errors);
    } else if (given.against) {
        g_autofree char *against = choose_policy(given.against, NULL);
        load_side(inputs, SIDE_AGAINST, sources_read(against, errors), errors);
    }
    if (!errors->len)
        load_machine(inputs, errors);
    if (!errors->len)
        load_trace(inputs, trace_path, errors);
}

/* Where nothing says otherwise, a past job had a right to its account. A whole slurm.conf does say,
 * but not about the groups of a trace from elsewhere. */
static bool trusts_accounts(const struct inputs *inputs, const struct policy *policy)
{
    if (inputs->conf->associations)
        return true;
    return !policy->has_accounts && (!inputs->conf->whole || inputs->trace->is_swf);
}

static void show_progress(double fraction, void *progress)
{
    progress_show(progress, fraction);
}

static struct comparison *compare(const struct inputs *inputs, GPtrArray *errors)
{
    struct progress_bar progress = progress_start("Simulating");
    struct comparison_input input = {.workload = inputs->trace->workload,
                                     .machine = inputs->machine,
                                     .seeds = (unsigned)given.seeds,
                                     .exact = given.exact,
                                     .show_progress = show_progress,
                                     .user_data = &progress};
    for (enum side side = 0; side < SIDES && inputs->sites[side]; side++) {
        input.sources[side] = inputs->sources[side];
        input.associations[side] = trusts_accounts(inputs, inputs->sites[side]->policy);
    }
    struct comparison *comparison = comparison_run(&input, errors);
    progress_clear(&progress);
    return comparison;
}

static void print_report(const struct study *study, enum format format)
{
    g_autoptr(json_t) report = study_report(study);
    if (format == FORMAT_JSON)
        print_json(report);
    else if (format == FORMAT_HTML)
        print_study_page(study, report);
    else
        print_study_table(report);
}

/* `jobs` may be NULL. */
static void run_study(const struct inputs *inputs, enum format format, FILE *jobs,
                      GPtrArray *errors)
{
    struct comparison *comparison = compare(inputs, errors);
    if (!comparison)
        return;
    struct results *recorded = results_recorded(inputs->trace->workload);
    struct study study = {.trace = inputs->trace,
                          .machine = inputs->machine,
                          .comparison = comparison,
                          .results[VIEW_RECORDED] = recorded,
                          .unmodelled = inputs->unmodelled};
    for (enum side side = 0; side < SIDES && inputs->sites[side]; side++) {
        study.results[side] = comparison->results[side];
        study.policies[side] = inputs->sites[side]->policy;
        study.policy_names[side] = inputs->sources[side]->policy.path;
    }
    if (jobs)
        print_study_jobs(&study, jobs);
    print_report(&study, format);
    results_destroy(recorded);
    comparison_destroy(comparison);
}

/* The file is opened first, so that a wrong path does not waste a long run. */
static void run_with_jobs(const struct inputs *inputs, enum format format, GPtrArray *errors)
{
    FILE *jobs = fopen(given.jobs, "we");
    bool written = false;
    if (jobs) {
        run_study(inputs, format, jobs, errors);
        written = !ferror(jobs);
        if (fclose(jobs) != 0)
            written = false;
    }
    if (!written)
        add_line(errors, "cannot write %s: %s", given.jobs, g_strerror(errno));
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

int simulate_main(int argc, char **argv)
{
    const char *path = command_parse(&command, options, argc, argv)[0];
    enum format format = command_choose("--format", given.format, format_names);
    if (given.json && given.format && format != FORMAT_JSON)
        return fail_usage("give --json or --format, but not both.");
    if (given.json)
        format = FORMAT_JSON;
    if (given.seeds < 0 || given.seeds > SEEDS_MAX)
        return fail_usage("--seeds must be from 0 to %d.", SEEDS_MAX);
    if (!g_strcmp0(given.jobs, "-"))
        return fail_usage("--jobs needs a file's name, as the report goes to standard output.");
    const char *const read[] = {path,       given.policy,  given.against,
                                given.conf, given.outages, given.reservations};
    for (size_t i = 0; i < G_N_ELEMENTS(read); i++)
        if (is_same_file(given.jobs, read[i]))
            return fail_usage("--jobs would overwrite %s. Give it a new file to write.", read[i]);

    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    struct inputs inputs = {.unmodelled = g_ptr_array_new_with_free_func(g_free)};
    load(&inputs, path, errors);
    if (!errors->len && given.jobs)
        run_with_jobs(&inputs, format, errors);
    else if (!errors->len)
        run_study(&inputs, format, NULL, errors);
    inputs_clear(&inputs);
    if (errors->len)
        return fail_lines(errors);
    return EXIT_SUCCESS;
}
