/* sitepolicy usage: reads the command line, and prints the report in the format asked for. */
#include "tools/sitepolicy/usage/report.h"

#include <string.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/correct/job_names.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"
#include "tools/sitepolicy/usage/all_clusters.h"
#include "tools/sitepolicy/usage/dates.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
};

static const char *const format_names[] = {"table", "csv", "json", "html", NULL};

static const struct command command = {
    .name = "sitepolicy usage",
    .summary = "Reports what was charged, awarded, corrected and granted, in the present period "
               "or any\nother span. Run it on the controller, as root or SlurmUser.",
    .example = "sitepolicy usage --by user --account physics --period 2027-Q1\n"
               "sitepolicy usage --by account,month --period 2027 --format csv\n"
               "sitepolicy usage --awards --period 2027\n"
               "sitepolicy usage --job 123\n"
               "sitepolicy usage --format html > usage.html",
    .failure = "the policy or the ledger could not be read, or has no such job or award",
};

static struct {
    char *by, *account, *under, *user, *allocation, *format, *policy, *ledger;
    struct date_options dates;
    char **jobs;
    gboolean awards, corrections, grants, json, centre;
} given;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_STRING, &given.by,
     "One row for each account (the default), user, partition, job, month, qos, allocation, "
     "parent or cluster; or several, with commas",
     "WHAT"},
    {"period", 0, 0, G_OPTION_ARG_STRING, &given.dates.period,
     "2027-01, 2027-Q1, 2027, all, or a day in an allocation's year or award", "PERIOD"},
    {"start", 0, 0, G_OPTION_ARG_STRING, &given.dates.start,
     "From this time, as 2027-01-10 or 2027-01-10T12:00", "TIME"},
    {"end", 0, 0, G_OPTION_ARG_STRING, &given.dates.end, "Up to this time, and not including it",
     "TIME"},
    {"account", 0, 0, G_OPTION_ARG_STRING, &given.account, "Only this account", "NAME"},
    {"under", 0, 0, G_OPTION_ARG_STRING, &given.under, "Only this account and all below it",
     "NAME"},
    {"user", 0, 0, G_OPTION_ARG_STRING, &given.user, "Only this user's jobs", "NAME"},
    {"allocation", 0, 0, G_OPTION_ARG_STRING, &given.allocation,
     "Only the jobs that draw on this allocation", "NAME"},
    {"job", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.jobs,
     "Only these jobs, as 123,124_7; by default each run, whenever it was", "JOBID"},
    {"centre", 0, 0, G_OPTION_ARG_NONE, &given.centre,
     "Report on all the clusters that sync with the centre", NULL},
    {"awards", 0, 0, G_OPTION_ARG_NONE, &given.awards, "List only what was awarded against used",
     NULL},
    {"corrections", 0, 0, G_OPTION_ARG_NONE, &given.corrections, "List only the corrections", NULL},
    {"grants", 0, 0, G_OPTION_ARG_NONE, &given.grants, "List only the grants", NULL},
    {"format", 0, 0, G_OPTION_ARG_STRING, &given.format, "table (the default), csv, json or html",
     "FORMAT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "The same as --format json", NULL},
    {"policy", 0, 0, G_OPTION_ARG_FILENAME, &given.policy,
     "Take the time zone, units, accounts and allocations from FILE", "FILE"},
    {"ledger", 0, 0, G_OPTION_ARG_FILENAME, &given.ledger, "Read FILE, such as a backup", "FILE"},
    {0},
};

/* Exits if it is wrong. */
static struct groupings choose_groupings(void)
{
    if (!given.by)
        return (struct groupings){1, {given.jobs ? BY_JOB : BY_ACCOUNT}};
    struct groupings by = {0};
    g_auto(GStrv) words = g_strsplit_set(given.by, ", ", -1);
    for (GStrv word = words; *word; word++) {
        if (!**word)
            continue;
        enum grouping grouping = command_choose("--by", *word, grouping_names);
        if (!groupings_have(&by, grouping))
            by.of[by.count++] = grouping;
    }
    if (!by.count)
        command_choose("--by", given.by, grouping_names);
    return by;
}

/* Exits if the format cannot have what is asked for. */
static unsigned choose_parts(const struct groupings *by, enum format format)
{
    unsigned asked = 0;
    if (given.awards)
        asked |= PART_AWARDS;
    if (given.corrections)
        asked |= PART_CORRECTIONS;
    if (given.grants)
        asked |= PART_GRANTS;
    if (asked && format == FORMAT_HTML)
        exit(fail_usage("the HTML page lists the grants, awards and corrections with the rest. "
                        "Leave out --grants, --awards and --corrections."));
    if (given.awards + given.corrections + given.grants > 1 && format == FORMAT_CSV)
        exit(fail_usage("CSV holds one list. Give only one of --awards, --corrections and "
                        "--grants."));
    if (asked)
        return asked;
    unsigned parts = PART_ROWS | PART_CORRECTIONS | PART_GRANTS;
    if (format == FORMAT_HTML)
        return parts | PART_AWARDS | PART_PAGE;
    if (format != FORMAT_CSV && groupings_have(by, BY_ALLOCATION))
        return parts | PART_AWARDS;
    return parts;
}

static int print_report(struct report_query *query, enum format format)
{
    /* This comes first, as SlurmUser may not be able to read the password. */
    g_autoptr(centre_t) centre = NULL;
    if (given.centre) {
        int status = all_clusters_open(query, &centre);
        if (status)
            return status;
    } else {
        all_clusters_note_lack(query);
    }
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open(given.ledger, MISSING_FAILS, &ledger))
        return EXIT_FAILURE;
    int status = dates_widen(query, &given.dates, ledger);
    if (status)
        return status;
    g_autoptr(GError) error = NULL;
    struct report *report = report_create(ledger, query, &error);
    if (!report)
        return fail("%s", error->message);
    if (report->unit_left_out)
        notice("the ledger also has amounts in '%s', which are left out, as a report holds %d "
               "units. To see them, give --policy a policy that has that unit.",
               report->unit_left_out, UNITS_MAX);
    if (format == FORMAT_TABLE)
        print_usage_table(report);
    else if (format == FORMAT_CSV)
        print_usage_csv(report);
    else if (format == FORMAT_JSON)
        print_usage_json(report);
    else
        print_usage_html(report);
    report_destroy(report);
    return EXIT_SUCCESS;
}

/* NULL for NULL. */
static char *lower_case(const char *name)
{
    if (!name)
        return NULL;
    return g_ascii_strdown(name, -1);
}

/* The policy in force, unless --policy or --ledger is given. NULL after a message on stderr. */
static struct site *load_chosen_site(void)
{
    if (!given.ledger && !given.policy)
        return site_in_force();
    g_autofree char *path = choose_policy(given.policy, NULL);
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *conf_path = choose_slurm_conf(NULL, path);
    g_autoptr(GPtrArray) ignored = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, ignored);
    struct site *site = load_site_on(conf, path, errors);
    if (!site)
        fail_lines(errors);
    return site;
}

int usage_main(int argc, char **argv)
{
    command_parse(&command, options, argc, argv);
    struct groupings by = choose_groupings();
    enum format format = command_choose("--format", given.format, format_names);
    if (given.json && given.format && format != FORMAT_JSON)
        return fail_usage("give --json or --format, but not both.");
    if (given.json)
        format = FORMAT_JSON;
    unsigned parts = choose_parts(&by, format);
    if (!given.centre && groupings_have(&by, BY_CLUSTER))
        return fail_usage("a ledger has one cluster's jobs. For --by cluster, add --centre.");
    if (given.account && given.under)
        return fail_usage("give --account or --under, but not both.");
    g_autoptr(GArray) jobs = NULL;
    if (given.jobs) {
        jobs = g_array_new(FALSE, FALSE, sizeof(struct job_name));
        if (job_names_read(given.jobs, jobs))
            return EXIT_USAGE;
    }
    /* Rows that are not printed need not be kept apart. */
    if (!(parts & PART_ROWS))
        by.count = 0;

    const char *cluster = NULL;
    if (!given.ledger)
        cluster = installation_require()->cluster_name;
    g_autoptr(site_t) site = load_chosen_site();
    if (!site)
        return EXIT_FAILURE;

    g_autofree char *account = lower_case(given.account);
    g_autofree char *under = lower_case(given.under);
    struct report_query query = {
        .policy = site->policy,
        .cluster = cluster,
        .now = time(NULL),
        .parts = parts,
        .by = by,
        .account = account,
        .under = under,
        .user = given.user,
        .jobs = jobs,
    };
    if (given.allocation) {
        query.allocation = allocation_named(site->policy, given.allocation);
        if (!query.allocation)
            return EXIT_FAILURE;
    }
    int status = dates_choose(&query, &given.dates);
    if (status)
        return status;
    return print_report(&query, format);
}
