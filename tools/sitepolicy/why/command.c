/* sitepolicy why: why a job is not running, in plain words, with its priority and its cost. */
#include <math.h>
#include <string.h>

#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/subcommands.h"
#include "tools/sitepolicy/why/reasons.h"

static const struct command command = {
    .name = "sitepolicy why",
    .arguments = "JOBID",
    .least = 1,
    .most = 1,
    .summary = "Says why a job waits, what the policy changed in it, and its priority and cost.",
    .example = "sitepolicy why 123\nsitepolicy why 123_4 --json",
    .failure = "there is no such job, or the controller did not answer",
};

static void print_lines(const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        print_line("  %s", json_string_value(json_array_get(lines, i)));
}

static void add_end(struct table *table, const json_t *job)
{
    if (text_at(job, "ends_by"))
        table_add(table, "%s", show_minute(text_at(job, "ends_by")).text);
    else if (flag_at(job, "suspended"))
        table_add(table, "(suspended)");
    else
        table_add(table, "(no time limit)");
}

static void print_jobs_in_the_way(const json_t *wait, bool cap)
{
    const json_t *jobs = json_object_get(wait, "jobs");
    double unlisted = number_at(wait, "job_count") - (double)json_array_size(jobs);
    if (number_at(wait, "job_count") == 0)
        return;
    if (cap)
        puts("In its way:");
    else
        puts("Running jobs have committed hours, and give back what they leave:");
    struct table *table = table_create("llrl");
    table_add(table, "JOB");
    table_add(table, "USER");
    g_autofree char *resource = g_ascii_strup(text_at(wait, "resource"), -1);
    table_add(table, "%s", g_strdelimit(resource, "_", '-'));
    table_add(table, "ENDS BY");
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        table_add(table, "%s", text_at(job, "job"));
        table_add(table, "%s", text_at(job, "user"));
        if (cap)
            table_add(table, "%s", show_number(number_at(job, "amount")).text);
        else
            table_add(table, "%s", show_hours(number_at(job, "amount")).text);
        add_end(table, job);
    }
    table_print(table, "  ", stdout);
    table_destroy(table);
    if (unlisted > 0)
        printf("  and %.0f more\n", unlisted);
}

static void print_wait(const json_t *wait)
{
    bool cap = !g_strcmp0(text_at(wait, "kind"), "cap");
    print_line("It waits for the %s %s: %s.", text_at(wait, "kind"), text_at(wait, "name"),
               text_at(wait, "text"));
    if (text_at(wait, "message"))
        print_line("%s", text_at(wait, "message"));
    if (flag_at(wait, "never"))
        puts("Make it smaller with scontrol update, or cancel it.");
    print_jobs_in_the_way(wait, cap);
    if (text_at(wait, "room_by"))
        printf("There will be room by %s at the latest, unless other jobs take it first.\n",
               show_minute(text_at(wait, "room_by")).text);
    else if (cap && !flag_at(wait, "never"))
        puts("Nothing says when there will be room: a job in its way has no known end.");
    else if (!cap && text_at(wait, "resource"))
        puts("A new period will not be enough. Make it smaller, or ask an admin for a grant.");
}

static const char *full_reason(const json_t *answer)
{
    if (text_at(answer, "reason_text"))
        return text_at(answer, "reason_text");
    return text_at(answer, "reason");
}

static void print_pending(const json_t *answer)
{
    const json_t *wait = json_object_get(answer, "waiting_for");
    const char *reason = text_at(answer, "reason");
    bool parked = g_str_has_prefix(reason, "BurstBuffer");
    if (wait)
        print_wait(wait);
    if (!wait && parked && text_at(answer, "reason_text"))
        print_line("When it was last tried, it had to wait (%s). It will be tried again.",
                   text_at(answer, "reason_text"));
    else if (!wait || !(parked || !strcmp(reason, "None")))
        print_line("%s (Slurm's reason is %s.)", text_at(answer, "explanation"),
                   full_reason(answer));
    if (!wait && text_at(answer, "expected_start"))
        printf("Slurm expects it to start by %s.\n",
               show_minute(text_at(answer, "expected_start")).text);
}

static char *describe_basis(const struct units *units, const char *name, double value,
                            const json_t *basis)
{
    if (!strcmp(name, "fairshare")) {
        struct amounts used = amounts_from_json(units, basis);
        g_autofree char *hours = amounts_describe(units, &used);
        return g_strdup_printf("%s used, which count as %s; it halves at %s", hours,
                               show_hours(number_at(basis, "usage")).text,
                               show_hours(number_at(basis, "half_usage")).text);
    }
    if (!strcmp(name, "account_fairshare"))
        return g_strdup_printf("the account has used %s for each of its shares; it halves at %s",
                               show_hours(number_at(basis, "account_usage")).text,
                               show_hours(number_at(basis, "half_usage")).text);
    if (!strcmp(name, "pace") && value >= 1)
        return g_strdup("the account is not ahead of an even pace");
    if (!strcmp(name, "pace"))
        return g_strdup("the account has used more than an even pace allows by now");
    if (!strcmp(name, "job_count"))
        return g_strdup_printf("jobs started: %.0f; it halves at %s", number_at(basis, "jobs"),
                               show_number(number_at(basis, "half_jobs")).text);
    if (!strcmp(name, "allocation"))
        return g_strdup_printf("%.1f%% of the account's hours are left", value * 100);
    if (!strcmp(name, "age"))
        return g_strdup_printf("eligible for %s; it is full at %s",
                               show_seconds(number_at(basis, "eligible_seconds")).text,
                               show_seconds(number_at(basis, "max_age_minutes") * 60).text);
    if (!strcmp(name, "size"))
        return g_strdup_printf("cores: %.0f; nodes: %.0f", number_at(basis, "cores"),
                               number_at(basis, "nodes"));
    double minutes = number_at(basis, "time_minutes");
    if (isinf(minutes))
        return g_strdup("time limit: none");
    return g_strdup_printf("time limit: %s", show_seconds(minutes * 60).text);
}

static void add_points(struct table *table, const char *name, double points, const char *why)
{
    table_add(table, "%s", name);
    table_add(table, "%s", "");
    table_add(table, "%s", "");
    table_add(table, "%.0f", points);
    table_add(table, "%s", why);
}

static void print_factors(const struct units *units, const json_t *priority)
{
    static const char *const headings[] = {"FACTOR", "VALUE", "WEIGHT", "POINTS", "FROM"};
    struct table *table = table_create("lrrrl");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    add_points(table, "base", number_at(priority, "base"), "");
    const json_t *factors = json_object_get(priority, "factors");
    for (size_t i = 0; i < json_array_size(factors); i++) {
        const json_t *factor = json_array_get(factors, i);
        double value = number_at(factor, "value");
        g_autofree char *basis = describe_basis(units, text_at(factor, "name"), value,
                                                json_object_get(priority, "basis"));
        table_add(table, "%s", text_at(factor, "name"));
        table_add(table, "%.3f", value);
        table_add(table, "%s", show_number(number_at(factor, "weight")).text);
        table_add(table, "%.0f", number_at(factor, "points"));
        table_add(table, "%s", basis);
    }
    if (number_at(priority, "hook_points") != 0)
        add_points(table, "site rules", number_at(priority, "hook_points"), "see below");
    add_points(table, "points", number_at(priority, "points"),
               flag_at(priority, "enforced") ? "" : "not enforced yet");
    table_print(table, "  ", stdout);
    table_destroy(table);
    print_lines(json_object_get(priority, "hooks"));
    printf("Usage starts afresh on %s.\n", show_minute(text_at(priority, "resets")).text);
}

static void print_priority(const struct units *units, const json_t *priority, const json_t *rank)
{
    putchar('\n');
    if (rank)
        print_line("Its priority is %.0f%s: number %.0f of %.0f queued in %s.",
                   number_at(priority, "total"),
                   flag_at(priority, "set_by_admin") ? ", set by an admin" : "",
                   number_at(rank, "place"), number_at(rank, "of"), text_at(rank, "partition"));
    else
        puts("It has no place in the queue while it is held.");
    if (number_at(priority, "nice") != 0)
        printf("That is after --nice=%.0f.\n", number_at(priority, "nice"));
    if (json_object_get(priority, "factors"))
        print_factors(units, priority);
}

static void print_cost_line(const struct units *units, const char *before, const json_t *cost,
                            const char *after)
{
    struct amounts hours = amounts_from_json(units, cost);
    g_autofree char *text = amounts_describe(units, &hours);
    printf("%s %s%s.\n", before, text, after);
}

static bool is_bounded(const struct units *units, const json_t *cost)
{
    struct amounts hours = amounts_from_json(units, cost);
    for (int unit = 0; unit < units->count; unit++)
        if (!isfinite(hours.of[unit]))
            return false;
    return true;
}

static void print_cost(const struct units *units, const json_t *cost)
{
    putchar('\n');
    const json_t *most = json_object_get(cost, "at_most");
    if (json_object_get(cost, "so_far"))
        print_cost_line(units, most ? "So far it has cost" : "It cost",
                        json_object_get(cost, "so_far"), "");
    if (is_bounded(units, most))
        print_cost_line(units, "It can cost up to", most, "");
    else if (most)
        print_cost_line(units, "It costs", json_object_get(cost, "per_hour"),
                        " an hour, and has no time limit");
}

static void print_changes(const json_t *answer)
{
    const json_t *rewrites = json_object_get(answer, "rewrites");
    if (json_array_size(rewrites))
        puts("\nThe policy changed it when it was submitted:");
    print_lines(rewrites);
    if (text_at(answer, "demoted_from"))
        print_line("It is not in %s, because its account had used up its hours.",
                   text_at(answer, "demoted_from"));
    const json_t *refused = json_object_get(answer, "refused_update");
    if (refused)
        printf("\nAn update was refused on %s:\n", show_minute(text_at(refused, "time")).text);
    print_lines(json_object_get(refused, "lines"));
}

static void print_answer(const char *job, const json_t *answer)
{
    g_autofree char *state = g_ascii_strdown(text_at(answer, "state"), -1);
    print_line("Job %s of %s (account %s, partition %s): %s.", job, text_at(answer, "user"),
               text_at(answer, "account"), text_at(answer, "partition"), state);
    if (text_at(answer, "reason"))
        print_pending(answer);
    else if (text_at(answer, "start") && json_object_get(answer, "cost"))
        printf("It started on %s.\n", show_minute(text_at(answer, "start")).text);
    print_changes(answer);
    struct units units = units_from_answer(answer);
    if (json_object_get(answer, "priority"))
        print_priority(&units, json_object_get(answer, "priority"),
                       json_object_get(answer, "rank"));
    if (json_object_get(answer, "cost"))
        print_cost(&units, json_object_get(answer, "cost"));
}

int why_main(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {0},
    };
    const char *job = command_parse(&command, options, argc, argv)[0];
    if (!parse_job_name(job, &(struct job_name){0}))
        return fail_usage("'%s' is not a job id. Write 123, 123_4 for a task of an array, or 123+1 "
                          "for a component of a heterogeneous job",
                          job);
    g_autoptr(json_t) answer = ask_controller((struct query){.topic = TOPIC_WHY, .job = job});
    if (!answer)
        return EXIT_FAILURE;
    if (text_at(answer, "reason"))
        json_object_set_new(answer, "explanation",
                            json_string(explain_reason(text_at(answer, "reason"))));
    if (json)
        print_json(answer);
    else
        print_answer(job, answer);
    return EXIT_SUCCESS;
}
