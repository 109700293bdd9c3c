/* sitepolicy why: why a job is not running, in plain words, with its priority and its cost. */
#include <math.h>
#include <string.h>

#include "tools/common/ask.h"
#include "tools/common/command.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/subcommands.h"
#include "tools/sitepolicy/why/queue.h"
#include "tools/sitepolicy/why/reasons.h"
#include "tools/sitepolicy/why/waiting.h"

#define NAMES_MAX 1000 /* each is a question to the controller */
#define GROUPS_MAX 50
#define ALIKE_SHOWN 10

static const struct command command = {
    .name = "sitepolicy why",
    .arguments = "[JOBID...]",
    .most = NAMES_MAX,
    .summary = "Says why a job waits, what the policy changed in it, and its priority and cost. "
               "With no id, it explains your waiting jobs.",
    .example =
        "sitepolicy why\nsitepolicy why 123 124,125 '126_[90-500]'\nsitepolicy why 123_4 --json",
    .failure = "there is no such job, or the controller did not answer",
};

static void print_lines(const json_t *lines)
{
    for (size_t i = 0; i < json_array_size(lines); i++)
        print_line("  %s", json_string_value(json_array_get(lines, i)));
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

static void print_state(const json_t *answer)
{
    const char *job = text_at(answer, "job");
    g_autofree char *state = g_ascii_strdown(text_at(answer, "state"), -1);
    print_line("Job %s of %s (account %s, partition %s): %s.", job, text_at(answer, "user"),
               text_at(answer, "account"), text_at(answer, "partition"), state);
    if (text_at(answer, "tasks") && text_at(answer, "reason"))
        print_line("It is the first task of %s that waits.", text_at(answer, "tasks"));
    if (text_at(answer, "reason"))
        print_pending(job, answer);
    else if (text_at(answer, "start") && json_object_get(answer, "cost"))
        printf("It started on %s.\n", show_minute(text_at(answer, "start")).text);
}

static void print_alike(const json_t *alike)
{
    size_t count = json_array_size(alike);
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, ALIKE_SHOWN); i++)
        append_separated(names, ", ", json_string_value(json_array_get(alike, i)));
    if (count > ALIKE_SHOWN)
        g_string_append_printf(names, " and %zu more", count - ALIKE_SHOWN);
    if (count)
        print_line("With the same reason: %s.", names->str);
}

/* A job that was not asked about by name has `alike`, and is shown briefly. */
static void print_answer(const json_t *answer)
{
    print_state(answer);
    if (json_object_get(answer, "alike")) {
        print_alike(json_object_get(answer, "alike"));
        return;
    }
    print_changes(answer);
    struct units units = units_from_answer(answer);
    if (json_object_get(answer, "priority"))
        print_priority(&units, json_object_get(answer, "priority"),
                       json_object_get(answer, "rank"));
    if (json_object_get(answer, "cost"))
        print_cost(&units, json_object_get(answer, "cost"));
}

static void print_answers(const json_t *answers)
{
    for (size_t i = 0; i < json_array_size(answers); i++) {
        if (i)
            putchar('\n');
        print_answer(json_array_get(answers, i));
    }
}

/* NULL, after a message, if there is no answer. */
static json_t *ask_about(const char *name)
{
    g_autofree char *task = NULL;
    struct task_set tasks;
    if (task_set_parse(name, &tasks)) {
        task = g_strdup_printf("%u_%" G_GINT64_FORMAT, tasks.array, queue_first_pending(&tasks));
        task_set_clear(&tasks);
    }
    const char *job = name;
    if (task)
        job = task;
    json_t *answer = ask_controller((struct query){.topic = TOPIC_WHY, .job = job});
    if (!answer)
        return NULL;
    json_object_set_new(answer, "job", json_string(job));
    if (task)
        json_object_set_new(answer, "tasks", json_string(name));
    if (text_at(answer, "reason"))
        json_object_set_new(answer, "explanation",
                            json_string(explain_reason(text_at(answer, "reason"))));
    return answer;
}

static int explain_own_jobs(bool json)
{
    g_autoptr(GPtrArray) groups = queue_own_groups();
    if (!groups)
        return EXIT_FAILURE;
    g_autoptr(json_t) answers = json_array();
    for (guint i = 0; i < MIN(groups->len, GROUPS_MAX); i++) {
        const struct job_group *group = groups->pdata[i];
        json_t *answer = ask_about(group->names->pdata[0]);
        if (!answer)
            return EXIT_FAILURE;
        json_t *alike = lines_to_json(group->names);
        json_array_remove(alike, 0);
        json_object_set_new(answer, "alike", alike);
        json_array_append_new(answers, answer);
    }
    if (json)
        print_json(answers);
    else if (groups->len)
        print_answers(answers);
    else
        puts("You have no waiting jobs.");
    if (groups->len > GROUPS_MAX)
        notice("your other jobs have %u more reasons. Give their ids to see those.",
               groups->len - GROUPS_MAX);
    return EXIT_SUCCESS;
}

/* A job that cannot be explained does not keep the others from it. */
static int explain_named_jobs(const GPtrArray *names, bool json)
{
    g_autoptr(json_t) answers = json_array();
    for (guint i = 0; i < names->len; i++) {
        json_t *answer = ask_about(names->pdata[i]);
        if (answer)
            json_array_append_new(answers, answer);
    }
    if (!json)
        print_answers(answers);
    else if (names->len > 1)
        print_json(answers);
    else if (json_array_size(answers))
        print_json(json_array_get(answers, 0));
    if (json_array_size(answers) < names->len)
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}

static bool is_job_name(const char *name)
{
    struct task_set tasks;
    if (!task_set_parse(name, &tasks))
        return parse_job_name(name, &(struct job_name){0});
    task_set_clear(&tasks);
    return true;
}

int why_main(int argc, char **argv)
{
    gboolean json = FALSE;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print JSON", NULL},
        {0},
    };
    char **arguments = command_parse(&command, options, argc, argv);
    if (!*arguments)
        return explain_own_jobs(json);
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (; *arguments; arguments++)
        names_split(*arguments, names);
    if (!names->len)
        g_ptr_array_add(names, g_strdup(""));
    if (names->len > NAMES_MAX)
        return fail_usage("that is more than %d jobs. Give no id to see all of yours", NAMES_MAX);
    for (guint i = 0; i < names->len; i++)
        if (!is_job_name(names->pdata[i]))
            return fail_usage("'%s' is not a job id. Write 123, 123_4 or 123_[4-9] for tasks of an "
                              "array, or 123+1 for a component of a heterogeneous job",
                              (char *)names->pdata[i]);
    return explain_named_jobs(names, json);
}
