/* Prints the tables of an account's users, and of recent jobs. */
#include "tools/myusage/tables.h"

#include <math.h>
#include <string.h>

#include "tools/common/table.h"
#include "tools/myusage/figures.h"

/* Prints a line of the table of users, with the cells of the units that are shown. */
static void print_user_line(const json_t *balance, const char *user,
                            const struct shown cells[UNITS_MAX])
{
    g_autoptr(GString) figures = g_string_new(NULL);
    for (int unit = 0; unit < units.count; unit++)
        if (is_shown(balance, unit))
            g_string_append_printf(figures, " %-*s", MAX(11, (int)strlen(hours_heading(unit).text)),
                                   cells[unit].text);
    print_line("%-18s%s", user, figures->str);
}

static void print_use_of_users(const json_t *balance)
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

struct column {
    int unit;
    const char *key, *heading;
};

static bool anyone_has_limit(const json_t *users, int unit)
{
    for (size_t i = 0; i < json_array_size(users); i++)
        if (isfinite(figure(json_array_get(users, i), unit, "granted")))
            return true;
    return false;
}

static void print_members(const json_t *balance)
{
    const json_t *users = json_object_get(balance, "users");
    struct column columns[UNITS_MAX * 3];
    size_t count = 0;
    for (int unit = 0; unit < units.count; unit++) {
        bool limited = anyone_has_limit(users, unit);
        if (!limited && !is_shown(balance, unit))
            continue;
        columns[count++] = (struct column){unit, "used", "Used"};
        columns[count++] = (struct column){unit, "committed", "Committed"};
        if (limited)
            columns[count++] = (struct column){unit, "granted", "Limit"};
    }
    g_autofree char *alignment = g_strnfill(count + 1, 'r');
    alignment[0] = 'l';
    struct table *table = table_create(alignment);
    table_add(table, "USER");
    for (size_t c = 0; c < count; c++)
        table_add(table, "%s %s", name_of(columns[c].unit), columns[c].heading);
    for (size_t i = 0; i < json_array_size(users); i++) {
        const json_t *user = json_array_get(users, i);
        table_add(table, "%s", or_empty(text_at(user, "user")));
        for (size_t c = 0; c < count; c++) {
            double amount = figure(user, columns[c].unit, columns[c].key);
            table_add(table, "%s", isfinite(amount) ? show_hours(amount).text : "none");
        }
    }
    table_print(table, "", stdout);
    table_destroy(table);
}

void print_users(const json_t *balance)
{
    if (flag_at(balance, "managed"))
        print_members(balance);
    else
        print_use_of_users(balance);
}

/* A table with only its headings. The last column has none: it marks jobs that still run. */
static struct table *start_job_table(bool of_group)
{
    static const char *const headings[] = {"NAME", "ACCOUNT", "PARTITION", "START", "ELAPSED"};
    g_autofree char *unit_columns = g_strnfill((gsize)units.count, 'r');
    g_autofree char *alignment =
        g_strconcat(of_group ? "ll" : "l", "llllr", unit_columns, "l", NULL);
    struct table *table = table_create(alignment);
    table_add(table, "JOB");
    if (of_group)
        table_add(table, "USER");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    for (int unit = 0; unit < units.count; unit++)
        table_add(table, "%s", hours_heading(unit).text);
    table_add(table, "%s", "");
    return table;
}

static void add_holding(struct table *table, const json_t *held)
{
    double cpus = number_at(held, "cpus");
    double gpus = number_at(held, "gpus");
    if (gpus > 0)
        table_add(table, "so far, on %.0f CPU%s and %.0f GPU%s", cpus, plural(cpus), gpus,
                  plural(gpus));
    else
        table_add(table, "so far, on %.0f CPU%s", cpus, plural(cpus));
}

static void print_job_table(const json_t *jobs, bool of_group, json_int_t left_out)
{
    struct table *table = start_job_table(of_group);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        table_add(table, "%s", or_empty(text_at(job, "job")));
        if (of_group)
            table_add(table, "%s", or_empty(text_at(job, "user")));
        static const char *const keys[] = {"name", "account", "partition"};
        for (size_t k = 0; k < G_N_ELEMENTS(keys); k++)
            table_add(table, "%s", or_empty(text_at(job, keys[k])));
        table_add(table, "%s", show_minute(text_at(job, "start")).text);
        table_add(table, "%s", show_seconds(number_at(job, "seconds")).text);
        for (int unit = 0; unit < units.count; unit++)
            table_add(table, "%.2f", number_at(job, units.of[unit].key));
        if (of_group && !text_at(job, "end"))
            add_holding(table, json_object_get(job, "running"));
        else
            table_add(table, "%s", text_at(job, "end") ? "" : "so far");
    }
    table_print(table, "", stdout);
    table_destroy(table);
    if (left_out)
        printf("... and %" JSON_INTEGER_FORMAT " more running. squeue lists them all.\n", left_out);
}

void print_jobs(const json_t *answer)
{
    const json_t *left_out = json_object_get(answer, "left_out");
    const json_t *own = json_object_get(answer, "jobs");
    if (json_array_size(own)) {
        putchar('\n');
        print_job_table(own, false, json_integer_value(json_object_get(left_out, "jobs")));
    } else if (own) {
        puts("\nYou have no recent jobs.");
    }
    const json_t *group = json_object_get(answer, "group_jobs");
    if (json_array_size(group)) {
        puts("\nJobs in the accounts that you manage:");
        print_job_table(group, true, json_integer_value(json_object_get(left_out, "group_jobs")));
    } else if (group) {
        puts("\nThe accounts that you manage have no recent jobs.");
    }
}
