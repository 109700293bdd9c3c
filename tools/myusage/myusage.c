/* myusage: the hours that the caller's accounts have used, and what is left of them. */
#include <math.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/common/table.h"
#include "tools/myusage/caps.h"

#define RULER "=================================================="

static const struct command command = {
    .name = "myusage",
    .summary = "Shows the hours that your accounts have used, and what is left of them.",
    .example = "myusage --jobs\nmyusage --account physics --period 2027-01 --json",
    .failure = "the controller did not answer, or refused",
};

static struct units units; /* those of the answer */

static const json_t *figures_of(const json_t *balance, int unit)
{
    if (unit >= UNITS_BUILT_IN)
        balance = json_object_get(balance, "units");
    return json_object_get(balance, units.of[unit].key);
}

static const char *name_of(int unit)
{
    if (unit >= UNITS_BUILT_IN)
        return units.of[unit].label;
    return units.of[unit].device;
}

static double figure(const json_t *balance, int unit, const char *key)
{
    return number_at(figures_of(balance, unit), key);
}

/* A unit that not every job uses is shown only if the account has been granted or charged some. */
static bool is_shown(const json_t *balance, int unit)
{
    double granted = figure(balance, unit, "granted");
    return units.of[unit].every_job || (isfinite(granted) && granted > 0) ||
           figure(balance, unit, "used") > 0 || figure(balance, unit, "committed") > 0;
}

/* Whether the account has no allocation, and some or all of its jobs need one. */
static bool lacks_allocation(const json_t *balance)
{
    return !text_at(balance, "allocation") &&
           json_array_size(json_object_get(balance, "refused_by"));
}

static void print_used(const json_t *balance, int unit)
{
    double used = figure(balance, unit, "used");
    double granted = figure(balance, unit, "granted");
    printf("  %s Used:  %s hours", name_of(unit), show_hours(used).text);
    if (lacks_allocation(balance))
        puts(" (no allocation)");
    else if (isinf(granted))
        puts(" (no limit)");
    else if (granted > 0)
        printf(" of %s (%s%%)\n", show_hours(granted).text, show_hours(100 * used / granted).text);
    else
        printf(" of %s\n", show_hours(granted).text);
}

/* "CPU-Hours" */
static struct shown hours_heading(int unit)
{
    struct shown heading;
    g_snprintf(heading.text, sizeof heading.text, "%s-Hours", name_of(unit));
    return heading;
}

/* Prints a line of the table of users, with the cells of the units that are shown. */
static void print_user_line(const json_t *balance, const char *user,
                            const struct shown cells[UNITS_MAX])
{
    g_autoptr(GString) figures = g_string_new(NULL);
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            g_string_append_printf(figures, " %-11s", cells[unit].text);
    print_line("%-18s%s", user, figures->str);
}

static void print_users(const json_t *balance)
{
    struct shown cells[UNITS_MAX];
    for (int unit = 0; unit < units.count; unit++)
        cells[unit] = hours_heading(unit);
    print_user_line(balance, "USER", cells);
    for (int unit = 0; unit < units.count; unit++)
        memset(cells[unit].text, '-', strlen(cells[unit].text));
    print_user_line(balance, "----", cells);

    const json_t *users = json_object_get(balance, "users");
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        struct amounts used = amounts_from_json(&units, user);
        for (int unit = 0; unit < units.count; unit++)
            cells[unit] = show_hours(used.of[unit]);
        print_user_line(balance, text_at(user, "user"), cells);
    }
}

static void print_outlook(const json_t *balance, int unit)
{
    const char *label = name_of(unit);
    double granted = figure(balance, unit, "granted");
    if (isinf(granted) || lacks_allocation(balance))
        return;
    printf("  %s Committed:  %s hours, which running jobs may still use\n", label,
           show_hours(figure(balance, unit, "committed")).text);
    printf("  %s Available:  %s hours\n", label,
           show_hours(figure(balance, unit, "available")).text);
    const char *runs_out = text_at(figures_of(balance, unit), "runs_out");
    if (figure(balance, unit, "used") >= granted)
        printf("  %s Runs out:   used up\n", label);
    else if (balance_waiting_jobs(balance) && !runs_out)
        printf("  %s Runs out:   hours are short already, as jobs wait for them\n", label);
    else if (runs_out)
        printf("  %s Runs out:   %s, at the present rate\n", label, show_minute(runs_out).text);
    else
        printf("  %s Runs out:   not before the reset, at the present rate\n", label);
}

static void print_balance(const json_t *answer, const json_t *balance)
{
    const char *end = text_at(balance, "end");
    print_line("Usage for Account %s on the %s cluster for start=%.19s end=%.19s",
               text_at(balance, "account"), text_at(answer, "cluster"), text_at(balance, "start"),
               end);
    puts(RULER);
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            print_used(balance, unit);
    puts(RULER);
    print_users(balance);
    puts(RULER);
    if (text_at(balance, "allocation"))
        print_line("  Allocation:     %s%s", text_at(balance, "allocation"),
                   flag_at(balance, "enforced") ? "" : " (not enforced yet)");
    if (g_strcmp0(text_at(answer, "time"), end) >= 0)
        return;
    const json_t *refusers = json_object_get(balance, "refused_by");
    for (size_t i = 0; i < json_array_size(refusers); i++)
        print_line("  Refused:        any job under the allocation %s, which this account lacks",
                   json_string_value(json_array_get(refusers, i)));
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            print_outlook(balance, unit);
    print_waiting_jobs(balance);
    printf("  Resets:         %s\n", show_minute(end).text);
}

/* A table with only its headings. The last column has none: it marks jobs that still run. */
static struct table *start_job_table(void)
{
    static const char *const headings[] = {"JOB",       "NAME",  "ACCOUNT",
                                           "PARTITION", "START", "ELAPSED"};
    g_autofree char *unit_columns = g_strnfill((gsize)units.count, 'r');
    g_autofree char *alignment = g_strconcat("lllllr", unit_columns, "l", NULL);
    struct table *table = table_create(alignment);
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    for (int unit = 0; unit < units.count; unit++)
        table_add(table, "%s", hours_heading(unit).text);
    table_add(table, "%s", "");
    return table;
}

static void print_jobs(const json_t *jobs)
{
    if (!json_array_size(jobs)) {
        puts("\nYou have no recent jobs.");
        return;
    }
    struct table *table = start_job_table();
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        static const char *const keys[] = {"job", "name", "account", "partition"};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            table_add(table, "%s", or_empty(text_at(job, keys[k])));
        table_add(table, "%s", show_minute(text_at(job, "start")).text);
        table_add(table, "%s", show_seconds(number_at(job, "seconds")).text);
        for (int unit = 0; unit < units.count; unit++)
            table_add(table, "%.2f", number_at(job, units.of[unit].key));
        table_add(table, "%s", text_at(job, "end") ? "" : "so far");
    }
    putchar('\n');
    table_print(table, "", stdout);
    table_destroy(table);
}

static void print_answer(const json_t *answer)
{
    units = units_from_answer(answer);
    const json_t *balances = json_object_get(answer, "balances");
    if (!json_array_size(balances))
        print_line("%s is in no account on the %s cluster. Ask an admin to add you to one.",
                   text_at(answer, "user"), text_at(answer, "cluster"));
    for (size_t i = 0; i < json_array_size(balances); i++) {
        if (i)
            putchar('\n');
        print_balance(answer, json_array_get(balances, i));
    }
    print_caps(json_object_get(answer, "caps"));
    if (json_object_get(answer, "jobs"))
        print_jobs(json_object_get(answer, "jobs"));
}

int main(int argc, char **argv)
{
    g_autofree char *account = NULL;
    g_autofree char *period = NULL;
    gboolean jobs = FALSE;
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"account", 'A', 0, G_OPTION_ARG_STRING, &account, "Show this account, not your own",
         "ACCOUNT"},
        {"period", 0, 0, G_OPTION_ARG_STRING, &period, "Show a month or a quarter",
         "2027-01|2027-Q1"},
        {"jobs", 0, 0, G_OPTION_ARG_NONE, &jobs, "Also list what your recent jobs cost", NULL},
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {0},
    };
    command_start(command.name);
    command_parse(&command, options, argc, argv);
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    if (period && !parse_period(zone, period, &(struct period){0}))
        return fail_usage("'%s' is not a period. Write a month as 2027-01, or a quarter as 2027-Q1",
                          period);

    g_autoptr(json_t) answer = ask_controller(
        (struct query){.topic = TOPIC_USAGE, .account = account, .period = period, .jobs = jobs});
    if (!answer)
        return EXIT_FAILURE;
    if (json)
        print_json(answer);
    else
        print_answer(answer);
    return EXIT_SUCCESS;
}
