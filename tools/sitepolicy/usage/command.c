/* sitepolicy usage: reads the command line, and prints the report in the format asked for. */
#include "tools/sitepolicy/usage/report.h"

#include <string.h>

#include "tools/common/command.h"
#include "tools/common/installation.h"
#include "tools/sitepolicy/granted.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

enum format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_JSON,
    FORMAT_HTML,
};

static const char *const format_names[] = {"table", "csv", "json", "html", NULL};

static const struct command command = {
    .name = "sitepolicy usage",
    .summary = "Reports the hours that were charged, and the grants that were made, in the present "
               "period or\nany other span. Run it on the controller, as root or SlurmUser.",
    .example = "sitepolicy usage --by user --account physics --period 2027-Q1\n"
               "sitepolicy usage --by job --start 2027-01-10 --end 2027-01-17 --format csv\n"
               "sitepolicy usage --format html > usage.html",
    .failure = "the policy or the ledger could not be read",
};

static struct {
    char *by, *period, *start, *end, *account, *user, *allocation, *format, *policy, *ledger;
    gboolean grants, json;
} given;

static const GOptionEntry options[] = {
    {"by", 0, 0, G_OPTION_ARG_STRING, &given.by,
     "One row for each account (the default), user, partition or job", "WHAT"},
    {"period", 0, 0, G_OPTION_ARG_STRING, &given.period, "2027-01, 2027-Q1, 2027 or all", "PERIOD"},
    {"start", 0, 0, G_OPTION_ARG_STRING, &given.start,
     "From this time, as 2027-01-10 or 2027-01-10T12:00", "TIME"},
    {"end", 0, 0, G_OPTION_ARG_STRING, &given.end, "Up to this time, and not including it", "TIME"},
    {"account", 0, 0, G_OPTION_ARG_STRING, &given.account, "Only this account", "NAME"},
    {"user", 0, 0, G_OPTION_ARG_STRING, &given.user, "Only this user's jobs", "NAME"},
    {"allocation", 0, 0, G_OPTION_ARG_STRING, &given.allocation,
     "Only the jobs that draw on this allocation", "NAME"},
    {"grants", 0, 0, G_OPTION_ARG_NONE, &given.grants, "List only the grants", NULL},
    {"format", 0, 0, G_OPTION_ARG_STRING, &given.format, "table (the default), csv, json or html",
     "FORMAT"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &given.json, "The same as --format json", NULL},
    {"policy", 0, 0, G_OPTION_ARG_FILENAME, &given.policy,
     "Take the time zone and the allocations from FILE", "FILE"},
    {"ledger", 0, 0, G_OPTION_ARG_FILENAME, &given.ledger, "Read FILE, such as a backup", "FILE"},
    {0},
};

/* The place of `word` among `names`, the first of which is the default. Exits if it has none. */
static int choose(const char *option, const char *word, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (!word || !g_ascii_strcasecmp(word, names[i]))
            return i;
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    exit(fail_usage("%s cannot be '%s'. Use one of: %s.", option, word, list));
}

/* A day, or a time to the minute or the second. */
static bool read_time(GTimeZone *zone, const char *option, const char *text, time_t *at)
{
    if (parse_instant(zone, text, at))
        return true;
    fail_usage("%s '%s' is not a time. Write it as 2027-01-10 or 2027-01-10T12:00.", option, text);
    return false;
}

static bool read_period(GTimeZone *zone, const char *text, struct period *span)
{
    g_autofree char *first = g_strconcat(text, "-Q1", NULL);
    g_autofree char *last = g_strconcat(text, "-Q4", NULL);
    struct period end;
    if (parse_period(zone, first, span) && parse_period(zone, last, &end)) {
        span->end = end.end;
        return true;
    }
    return parse_period(zone, text, span);
}

static enum period_kind usual_period(const struct report_query *query)
{
    const struct allocation *allocation = query->allocation;
    if (!allocation && query->policy->allocations->len)
        allocation = query->policy->allocations->pdata[0];
    if (allocation && allocation->cycle.kind != PERIOD_AWARD)
        return allocation->cycle.kind;
    return query->policy->priority.period;
}

static int choose_span(struct report_query *query)
{
    GTimeZone *zone = query->policy->zone;
    struct period *span = &query->span;
    *span = period_at(zone, usual_period(query), query->now);
    if (given.period && (given.start || given.end))
        return fail_usage("give --period, or --start and --end, but not both.");
    bool all = given.period && !g_ascii_strcasecmp(given.period, "all");
    query->open_ended = all || (given.start && !given.end);
    if (all || given.start || given.end)
        span->start = 0;
    else if (given.period && !read_period(zone, given.period, span))
        return fail_usage("'%s' is not a period. Write it as 2027-01, 2027-Q1, 2027 or all.",
                          given.period);
    if ((given.start && !read_time(zone, "--start", given.start, &span->start)) ||
        (given.end && !read_time(zone, "--end", given.end, &span->end)))
        return EXIT_USAGE;
    if (span->start >= span->end)
        return fail_usage("the span is empty: it ends at %s. Give an earlier --start or a later "
                          "--end.",
                          show_instant(zone, span->end).text);
    return EXIT_SUCCESS;
}

static int print_report(const struct report_query *query, enum format format)
{
    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open(given.ledger, MISSING_FAILS, &ledger))
        return EXIT_FAILURE;
    g_autoptr(GError) error = NULL;
    struct report *report = report_create(ledger, query, &error);
    if (!report)
        return fail("%s", error->message);
    if (format == FORMAT_TABLE)
        print_usage_table(report);
    else if (format == FORMAT_CSV)
        print_usage_csv(report);
    else if (format == FORMAT_JSON)
        print_usage_json(report);
    else
        print_usage_html(report, ledger, &error);
    report_destroy(report);
    if (error)
        return fail("%s", error->message);
    return EXIT_SUCCESS;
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
    enum grouping by = choose("--by", given.by, grouping_names);
    enum format format = choose("--format", given.format, format_names);
    if (given.json && given.format && format != FORMAT_JSON)
        return fail_usage("give --json or --format, but not both.");
    if (given.grants && format == FORMAT_HTML)
        return fail_usage("the HTML page lists the grants with the rest. Leave out --grants.");
    if (given.json)
        format = FORMAT_JSON;

    const char *cluster = NULL;
    if (!given.ledger)
        cluster = installation_require()->cluster_name;
    g_autoptr(site_t) site = load_chosen_site();
    if (!site)
        return EXIT_FAILURE;

    g_autofree char *account = NULL;
    if (given.account)
        account = g_ascii_strdown(given.account, -1);
    struct report_query query = {
        .policy = site->policy,
        .cluster = cluster,
        .now = time(NULL),
        .grants_only = given.grants,
        .by = by,
        .account = account,
        .user = given.user,
    };
    if (given.allocation) {
        query.allocation = allocation_named(site->policy, given.allocation);
        if (!query.allocation)
            return EXIT_FAILURE;
    }
    int status = choose_span(&query);
    if (status)
        return status;
    return print_report(&query, format);
}
