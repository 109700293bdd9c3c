/* sitepolicy convert: prints a policy with the limits that sacctmgr and slurm.conf have. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "lib/policy/document.h"
#include "lib/util/calendar.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/convert/convert.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/subcommands.h"

static const struct command command = {
    .name = "sitepolicy convert",
    .arguments = "DUMP",
    .least = 1,
    .most = 1,
    .summary = "Prints a policy with the accounts and limits in a file from sacctmgr dump or\n"
               "ColdFront, and with slurm.conf's billing weights. Lists on stderr each setting\n"
               "that it left out, and why. DUMP may be - for standard input.",
    .example = "sacctmgr dump mycluster file=cluster.cfg\n"
               "sacctmgr --parsable2 show qos > qos.txt\n"
               "sitepolicy convert cluster.cfg --qos qos.txt > sitepolicy.json",
    .failure = "a file cannot be read, or has a mistake",
};

/* Stops just past the limit, which the readers then report. NULL after adding to `errors`. */
static GString *read_input(const char *path, GPtrArray *errors)
{
    FILE *file = open_input(path);
    g_autoptr(GString) text = g_string_new(NULL);
    char block[65536];
    while (file && !feof(file) && !ferror(file) && text->len <= DUMP_SIZE_MAX)
        g_string_append_len(text, block, (gssize)fread(block, 1, sizeof block, file));
    bool failed = !file || ferror(file);
    if (failed)
        add_line(errors, "cannot read %s: %s", input_name(path), g_strerror(errno));
    if (file && file != stdin)
        fclose(file);
    if (failed)
        return NULL;
    return g_steal_pointer(&text);
}

static bool has_qoses(const struct dump *dump)
{
    for (guint i = 0; i < dump->records->len; i++)
        if (((const struct dump_record *)dump->records->pdata[i])->kind == RECORD_QOS)
            return true;
    return false;
}

static struct dump *load_dump(const char *path, const char *qos_path, GPtrArray *errors)
{
    g_autoptr(GString) text = read_input(path, errors);
    if (!text)
        return NULL;
    struct dump *dump = dump_parse(input_name(path), text->str, text->len, errors);
    if (!dump || !qos_path)
        return dump;
    if (has_qoses(dump)) {
        notice("note: the dump has its own QOS lines, so %s is not read.", input_name(qos_path));
        return dump;
    }
    g_autoptr(GString) table = read_input(qos_path, errors);
    if (table)
        dump_add_qos_table(dump, input_name(qos_path), table->str, table->len, errors);
    return dump;
}

static int check_award(struct convert_request *request)
{
    if (!request->start || !request->end || request->period || request->year_starts)
        return fail_usage("--start and --end go together, and with no --period or --year-starts");
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    struct period first;
    struct period last;
    if (!parse_day(zone, request->start, &first) || !parse_day(zone, request->end, &last))
        return fail_usage("--start and --end take a date, such as 2027-01-21");
    if (last.start < first.start)
        return fail_usage("--end is before --start");
    request->period = "award";
    return EXIT_SUCCESS;
}

/* Checks the options on the period, and fills in the one that the others imply. */
static int settle_period(struct convert_request *request)
{
    if (request->start || request->end)
        return check_award(request);
    if (request->period && !g_strv_contains(NAMES("month", "quarter", "year"), request->period))
        return fail_usage("--period takes month, quarter or year, not '%s'", request->period);
    if (!request->year_starts)
        return EXIT_SUCCESS;
    if (request->period && strcmp(request->period, "year") != 0)
        return fail_usage("--year-starts does not go with --period %s", request->period);
    if (!parse_year_start(request->year_starts, &(struct cycle){0}))
        return fail_usage("--year-starts takes a month and a day, such as 09-01");
    request->period = "year";
    return EXIT_SUCCESS;
}

int convert_main(int argc, char **argv)
{
    g_autofree char *conf_option = NULL;
    g_autofree char *qos_path = NULL;
    g_autofree char *period = NULL;
    g_autofree char *year_starts = NULL;
    g_autofree char *start = NULL;
    g_autofree char *end = NULL;
    gboolean limits_only = FALSE;
    const GOptionEntry options[] = {
        SLURM_CONF_OPTION(&conf_option),
        {"qos", 0, 0, G_OPTION_ARG_FILENAME, &qos_path,
         "Take QOSs from the output of sacctmgr --parsable2 show qos", "FILE"},
        {"period", 0, 0, G_OPTION_ARG_STRING, &period,
         "GrpTRESMins is for a month, a quarter or a year", "PERIOD"},
        {"year-starts", 0, 0, G_OPTION_ARG_STRING, &year_starts,
         "It is for a year that starts on this day", "MM-DD"},
        {"start", 0, 0, G_OPTION_ARG_STRING, &start, "It is for one award, from this day", "DATE"},
        {"end", 0, 0, G_OPTION_ARG_STRING, &end, "The last day of that award", "DATE"},
        {"limits-only", 0, 0, G_OPTION_ARG_NONE, &limits_only,
         "Leave the accounts and their members to Slurm", NULL},
        {0},
    };
    const char *path = command_parse(&command, options, argc, argv)[0];
    struct convert_request request = {.period = period,
                                      .year_starts = year_starts,
                                      .start = start,
                                      .end = end,
                                      .limits_only = limits_only};
    if (settle_period(&request) != EXIT_SUCCESS)
        return EXIT_USAGE;

    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *conf_path = choose_slurm_conf(conf_option, path);
    g_autoptr(dump_t) dump = load_dump(path, qos_path, errors);
    g_autoptr(conf_t) conf = load_slurm_conf(conf_path, errors);
    if (errors->len)
        return fail_lines(errors);
    request.dump = dump;
    request.conf = conf;
    g_autoptr(GPtrArray) report = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *policy = convert_policy(&request, report, errors);
    if (!policy)
        return fail_lines(errors);
    fputs(policy, stdout);
    for (guint i = 0; i < report->len; i++)
        notice("%s", (const char *)report->pdata[i]);
    return EXIT_SUCCESS;
}
