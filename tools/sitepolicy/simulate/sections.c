/* Puts the report into words and tables. */
#include "tools/sitepolicy/simulate/sections.h"

#include <math.h>
#include <string.h>

#include "tools/common/answer.h"
#include "tools/sitepolicy/simulate/groups.h"

#define NAMES_SHOWN 5

struct writer {
    const json_t *report;
    const struct layout *layout;
    GPtrArray *sections;
    struct section *section; /* the last of them */
    bool has[VIEWS];
};

static struct shown show_wait(double seconds)
{
    struct shown shown;
    if (seconds < 100)
        g_snprintf(shown.text, sizeof shown.text, "%.0f s", seconds);
    else if (seconds < 100 * 60)
        g_snprintf(shown.text, sizeof shown.text, "%.0f min", seconds / 60);
    else
        g_snprintf(shown.text, sizeof shown.text, "%s h", show_hours(seconds / 3600).text);
    return shown;
}

static struct shown show_percent(double share)
{
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%.1f%%", share * 100);
    return shown;
}

static void section_destroy(void *data)
{
    struct section *section = data;
    g_free(section->title);
    g_string_free(section->alignment, TRUE);
    g_ptr_array_unref(section->cells);
    g_ptr_array_unref(section->notes);
    g_free(section);
}

static void begin(struct writer *writer, const char *title)
{
    writer->section = g_new(struct section, 1);
    *writer->section = (struct section){g_strdup(title), g_string_new(NULL),
                                        g_ptr_array_new_with_free_func(g_free),
                                        g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(writer->sections, writer->section);
}

static void add_cell(const struct writer *writer, const char *text)
{
    add_line(writer->section->cells, "%s", or_empty(text));
}

static void add_column(const struct writer *writer, char alignment, const char *heading)
{
    g_string_append_c(writer->section->alignment, alignment);
    add_cell(writer, heading);
}

static void add_change(const struct writer *writer, struct shown before, struct shown after)
{
    if (writer->has[VIEW_AGAINST])
        add_line(writer->section->cells, "%s %s %s", before.text, writer->layout->arrow,
                 after.text);
    else
        add_cell(writer, after.text);
}

/* How many of the list's rows fit in the table. Says so if that is not all. */
static size_t rows_shown(const struct writer *writer, const json_t *list)
{
    size_t count = json_array_size(list);
    if (count > writer->layout->rows)
        add_line(writer->section->notes, "--format json has %zu more.",
                 count - writer->layout->rows);
    return MIN(count, writer->layout->rows);
}

/* A figure of one view, in the report or in the row of a group. */
static double figure(const json_t *object, enum view view, const char *key)
{
    return number_at(json_object_get(object, view_keys[view]), key);
}

static const json_t *list_of(const struct writer *writer, enum view view, const char *key)
{
    return json_object_get(json_object_get(writer->report, view_keys[view]), key);
}

static double not_run(const json_t *object, enum view view)
{
    return figure(object, view, "refused") + figure(object, view, "never_started");
}

static bool none_runs(const json_t *object, enum view view)
{
    return not_run(object, view) == figure(object, view, "jobs");
}

struct shown show_group_wait(const json_t *group, enum view view, const char *key)
{
    if (none_runs(group, view))
        return (struct shown){"-"};
    return show_wait(figure(group, view, key));
}

/* The order in which people read them. */
static const enum view columns[VIEWS] = {VIEW_RECORDED, VIEW_AGAINST, VIEW_CANDIDATE};

static void add_overall_row(const struct writer *writer, const char *label, const char *key,
                            struct shown (*show)(double))
{
    if (!isfinite(figure(writer->report, VIEW_CANDIDATE, key)))
        return;
    add_cell(writer, label);
    for (size_t i = 0; i < VIEWS; i++)
        if (writer->has[columns[i]])
            add_cell(writer, show(figure(writer->report, columns[i], key)).text);
}

static void add_wait_row(const struct writer *writer, const char *label, const char *key)
{
    add_cell(writer, label);
    for (size_t i = 0; i < VIEWS; i++)
        if (writer->has[columns[i]])
            add_cell(writer, show_group_wait(writer->report, columns[i], key).text);
}

static void add_noise_row(const struct writer *writer)
{
    add_cell(writer, "... with jitter");
    for (size_t i = 0; i < VIEWS; i++) {
        const json_t *range = list_of(writer, columns[i], "mean_wait_range");
        if (range && !none_runs(writer->report, columns[i]))
            add_line(writer->section->cells, "%s to %s",
                     show_wait(json_number_value(json_array_get(range, 0))).text,
                     show_wait(json_number_value(json_array_get(range, 1))).text);
        else if (writer->has[columns[i]])
            add_cell(writer, "");
    }
}

static void write_overall(struct writer *writer)
{
    begin(writer, "All jobs");
    add_column(writer, 'l', "");
    for (size_t i = 0; i < VIEWS; i++)
        if (writer->has[columns[i]])
            add_column(writer, 'r', view_labels[columns[i]]);
    add_wait_row(writer, "Mean wait", "mean_wait");
    if (number_at(writer->report, "seeds") > 0)
        add_noise_row(writer);
    add_wait_row(writer, "Median wait", "median_wait");
    add_wait_row(writer, "90th percentile", "p90_wait");
    add_overall_row(writer, "CPUs in use", "utilisation", show_percent);
    add_overall_row(writer, "GPUs in use", "gpu_utilisation", show_percent);
    add_overall_row(writer, "Refused", "refused", show_number);
    add_overall_row(writer, "Never started", "never_started", show_number);
    GPtrArray *notes = writer->section->notes;
    double cut_short = figure(writer->report, VIEW_CANDIDATE, "cut_short");
    if (cut_short > 0)
        add_line(notes, "The candidate's time limits would have cut %.0f job%s short.", cut_short,
                 plural(cut_short));
    if (!writer->has[VIEW_AGAINST])
        add_line(notes, "To see who wins and who loses, give --against the current policy, or "
                        "--against none.");
    else if (number_at(writer->report, "seeds") == 0)
        add_line(notes, "With --seeds 0, noise cannot be told from change, so nobody is named.");
}

static void write_affected(struct writer *writer, const char *title, const char *key)
{
    const json_t *users = json_object_get(writer->report, key);
    begin(writer, title);
    if (!json_array_size(users)) {
        add_line(writer->section->notes, "Nobody, beyond the noise.");
        return;
    }
    add_column(writer, 'l', "User");
    add_column(writer, 'r', "Jobs");
    add_column(writer, 'r', "Mean wait");
    add_column(writer, 'r', "Not run");
    for (size_t i = 0, count = rows_shown(writer, users); i < count; i++) {
        const json_t *user = json_array_get(users, i);
        add_cell(writer, text_at(user, "user"));
        add_cell(writer, show_number(number_at(user, "jobs")).text);
        if (fmax(number_at(user, "not_run_before"), number_at(user, "not_run_after")) ==
            number_at(user, "jobs"))
            add_cell(writer, "-");
        else
            add_change(writer, show_wait(number_at(user, "mean_wait_before")),
                       show_wait(number_at(user, "mean_wait_after")));
        add_change(writer, show_number(number_at(user, "not_run_before")),
                   show_number(number_at(user, "not_run_after")));
    }
}

static void write_groups(struct writer *writer, enum division division)
{
    static const char *const waits[][2] = {
        {"Mean wait", "mean_wait"}, {"Median", "median_wait"}, {"90th percentile", "p90_wait"}};
    const json_t *report = writer->report;
    const json_t *groups = json_object_get(json_object_get(report, "by"), division_names[division]);
    bool all_run = not_run(report, VIEW_CANDIDATE) == 0 &&
                   (!writer->has[VIEW_AGAINST] || not_run(report, VIEW_AGAINST) == 0);
    g_autofree char *title = g_strconcat("By ", division_names[division], NULL);
    begin(writer, title);
    add_column(writer, 'l', "");
    add_column(writer, 'r', "Jobs");
    if (writer->has[VIEW_RECORDED])
        add_column(writer, 'r', "Recorded mean");
    for (size_t i = 0; i < G_N_ELEMENTS(waits); i++)
        add_column(writer, 'r', waits[i][0]);
    if (!all_run)
        add_column(writer, 'r', "Not run");
    if (writer->has[VIEW_AGAINST])
        add_column(writer, 'l', "");
    for (size_t row = 0, count = rows_shown(writer, groups); row < count; row++) {
        const json_t *group = json_array_get(groups, row);
        add_cell(writer, text_at(group, "name"));
        add_cell(writer, show_number(figure(group, VIEW_CANDIDATE, "jobs")).text);
        if (writer->has[VIEW_RECORDED])
            add_cell(writer, show_group_wait(group, VIEW_RECORDED, "mean_wait").text);
        for (size_t i = 0; i < G_N_ELEMENTS(waits); i++)
            add_change(writer, show_group_wait(group, VIEW_AGAINST, waits[i][1]),
                       show_group_wait(group, VIEW_CANDIDATE, waits[i][1]));
        if (!all_run)
            add_change(writer, show_number(not_run(group, VIEW_AGAINST)),
                       show_number(not_run(group, VIEW_CANDIDATE)));
        if (writer->has[VIEW_AGAINST])
            add_cell(writer, text_at(group, "change"));
    }
}

/* Begins a section on a list that each policy has. False if both are empty. */
static bool begin_for_policies(struct writer *writer, const char *title, const char *key)
{
    if (!json_array_size(list_of(writer, VIEW_CANDIDATE, key)) &&
        !json_array_size(list_of(writer, VIEW_AGAINST, key)))
        return false;
    begin(writer, title);
    return true;
}

static void write_time_lost(struct writer *writer)
{
    if (!begin_for_policies(writer, "Time spent waiting for caps and allocations", "time_lost"))
        return;
    add_column(writer, 'l', "Policy");
    add_column(writer, 'l', "Waiting for");
    add_column(writer, 'r', "Jobs");
    add_column(writer, 'r', "In all");
    add_column(writer, 'r', "For each");
    for (size_t column = 0; column < VIEWS; column++) {
        const json_t *delays = list_of(writer, columns[column], "time_lost");
        for (size_t i = 0, count = rows_shown(writer, delays); i < count; i++) {
            const json_t *delay = json_array_get(delays, i);
            add_cell(writer, view_labels[columns[column]]);
            add_cell(writer, text_at(delay, "name"));
            add_cell(writer, show_number(number_at(delay, "jobs")).text);
            add_cell(writer, show_wait(number_at(delay, "seconds")).text);
            add_cell(writer,
                     show_wait(number_at(delay, "seconds") / number_at(delay, "jobs")).text);
        }
    }
}

static void write_runs_out(struct writer *writer)
{
    static const char *const headings[] = {"Policy", "Account", "Allocation", "First short on",
                                           "Its period ends"};
    if (!begin_for_policies(writer, "Who runs out", "runs_out"))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        add_column(writer, 'l', headings[i]);
    for (size_t column = 0; column < VIEWS; column++) {
        const json_t *shortages = list_of(writer, columns[column], "runs_out");
        for (size_t i = 0, count = rows_shown(writer, shortages); i < count; i++) {
            const json_t *shortage = json_array_get(shortages, i);
            add_cell(writer, view_labels[columns[column]]);
            if (text_at(shortage, "member"))
                add_line(writer->section->cells, "%s in %s", text_at(shortage, "member"),
                         text_at(shortage, "account"));
            else
                add_cell(writer, text_at(shortage, "account"));
            add_cell(writer, text_at(shortage, "allocation"));
            add_cell(writer, show_minute(text_at(shortage, "at")).text);
            add_cell(writer, show_minute(text_at(shortage, "period_end")).text);
        }
    }
}

/* "2 jobs (4, 7)", or "9 jobs (1, 2, 3, 4, 5, ...)" */
static char *name_jobs(const json_t *ids)
{
    size_t count = json_array_size(ids);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, NAMES_SHOWN); i++)
        append_separated(names, ", ", json_string_value(json_array_get(ids, i)));
    if (count > NAMES_SHOWN)
        g_string_append(names, ", ...");
    return g_strdup_printf("%zu job%s (%s)", count, plural((double)count), names->str);
}

static void write_not_run(struct writer *writer)
{
    if (!begin_for_policies(writer, "Jobs that do not run", "not_run"))
        return;
    for (size_t column = 0; column < VIEWS; column++) {
        const json_t *setbacks = list_of(writer, columns[column], "not_run");
        for (size_t i = 0; i < MIN(json_array_size(setbacks), writer->layout->rows); i++) {
            const json_t *setback = json_array_get(setbacks, i);
            g_autofree char *jobs = name_jobs(json_object_get(setback, "jobs"));
            g_autoptr(GString) text = g_string_new(text_at(setback, "text"));
            g_string_truncate(text, strcspn(text->str, "\n"));
            if (text_at(setback, "rule"))
                g_string_append_printf(text, " [%s]", text_at(setback, "rule"));
            if (json_array_size(json_object_get(setback, "jobs")) > 1)
                g_string_prepend(text, "For the first: ");
            bool refused = !strcmp(text_at(setback, "fate"), "refused");
            add_line(writer->section->notes, "%s: %s %s. %s", view_labels[columns[column]], jobs,
                     refused ? "refused" : "never started", text->str);
        }
        rows_shown(writer, setbacks);
    }
}

static void write_left_out(struct writer *writer)
{
    const json_t *left_out = json_object_get(writer->report, "left_out");
    const json_t *never_ran = json_object_get(left_out, "never_ran");
    const json_t *unreadable = json_object_get(left_out, "unreadable");
    if (!json_array_size(never_ran) && !json_array_size(unreadable))
        return;
    begin(writer, "Left out");
    GPtrArray *notes = writer->section->notes;
    g_autofree char *jobs = name_jobs(never_ran);
    if (json_array_size(never_ran))
        add_line(notes, "The file gives no run time for %s, which never ran.", jobs);
    for (size_t i = 0; i < MIN(json_array_size(unreadable), writer->layout->rows); i++)
        add_line(notes, "%s", json_string_value(json_array_get(unreadable, i)));
    rows_shown(writer, unreadable);
}

static void write_lines(struct writer *writer, const char *title, const char *key)
{
    const json_t *lines = json_object_get(writer->report, key);
    if (json_array_size(lines))
        begin(writer, title);
    for (size_t i = 0; i < json_array_size(lines); i++)
        add_line(writer->section->notes, "%s", json_string_value(json_array_get(lines, i)));
}

GPtrArray *sections_of(const json_t *report, const struct layout *layout)
{
    struct writer writer = {.report = report,
                            .layout = layout,
                            .sections = g_ptr_array_new_with_free_func(section_destroy)};
    for (enum view view = 0; view < VIEWS; view++)
        writer.has[view] = json_is_object(json_object_get(report, view_keys[view]));
    write_overall(&writer);
    if (writer.has[VIEW_AGAINST] && number_at(report, "seeds") > 0) {
        write_affected(&writer, "Winners", "winners");
        write_affected(&writer, "Losers", "losers");
    }
    write_time_lost(&writer);
    write_runs_out(&writer);
    write_not_run(&writer);
    for (enum division division = 0; division < DIVISIONS; division++)
        write_groups(&writer, division);
    write_left_out(&writer);
    write_lines(&writer, "Not modelled", "not_modelled");
    write_lines(&writer, "What this cannot tell", "caveats");
    return writer.sections;
}

char *report_summary(const json_t *report)
{
    double jobs = figure(report, VIEW_CANDIDATE, "jobs");
    const char *against = text_at(json_object_get(report, "against"), "policy");
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "Simulated %.0f job%s, from %.10s to %.10s, under %s", jobs, plural(jobs),
                    text_at(report, "first"), text_at(report, "last"),
                    text_at(json_object_get(report, "candidate"), "policy"));
    if (against)
        g_string_append_printf(text, " (candidate) and %s (current)", against);
    g_string_append_c(text, '.');
    size_t unreadable =
        json_array_size(json_object_get(json_object_get(report, "left_out"), "unreadable"));
    if (unreadable)
        g_string_append_printf(text, " %zu line%s could not be read.", unreadable,
                               plural((double)unreadable));
    return printable(text->str);
}
