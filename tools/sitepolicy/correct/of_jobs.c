/* sitepolicy refund and sitepolicy transfer: the corrections that name jobs. */
#include <inttypes.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "tools/common/answer.h"
#include "tools/common/command.h"
#include "tools/common/table.h"
#include "tools/sitepolicy/correct/job_names.h"
#include "tools/sitepolicy/correct/request.h"
#include "tools/sitepolicy/correct/result.h"
#include "tools/sitepolicy/inputs.h"
#include "tools/sitepolicy/ledger_file.h"
#include "tools/sitepolicy/subcommands.h"

#define RUNS_SHOWN 20

static const struct command refund_command = {
    .name = "sitepolicy refund",
    .arguments = "JOBID...",
    .least = 1,
    .most = INT_MAX,
    .summary = "Gives back what jobs cost. A JOBID is a job, a whole array, or a task such as "
               "123_4. Repeating\na refund changes nothing. Run it on the controller, as root or "
               "SlurmUser.",
    .example = "sitepolicy refund 123 124_7 --reason 'The file system was down'\n"
               "sitepolicy refund 125 --percent 50 --reason 'A slow node'",
    .failure = "a job is unknown or still runs, or the ledger failed",
};

static const struct command transfer_command = {
    .name = "sitepolicy transfer",
    .arguments = "JOBID...",
    .least = 1,
    .most = INT_MAX,
    .summary =
        "Moves what jobs cost to another account. A JOBID is a job, a whole array, or a task "
        "such as\n123_4. Repeating a transfer changes nothing. Run it on the controller, as "
        "root or SlurmUser.",
    .example = "sitepolicy transfer 123 124 --to biology --reason 'Submitted to the wrong project'",
    .failure = "a job or the account is unknown, a job still runs, or the ledger failed",
};

static struct {
    struct request_options request;
    char *percent, *to, *start, *end, *state;
} given;

/* clang-format off */
#define RUN_OPTIONS                                                                                \
    {"start", 0, 0, G_OPTION_ARG_STRING, &given.start, "Only runs that started then or later",     \
     "TIME"},                                                                                      \
    {"end", 0, 0, G_OPTION_ARG_STRING, &given.end, "Only runs that started before then", "TIME"},  \
    {"state", 0, 0, G_OPTION_ARG_STRING, &given.state, "Only runs that ended so, as NODE_FAIL",    \
     "STATE"}
/* clang-format on */

static const GOptionEntry refund_options[] = {
    {"percent", 0, 0, G_OPTION_ARG_STRING, &given.percent,
     "How much of their price is refunded in all (100)", "N"},
    REQUEST_OPTIONS(given.request),
    RUN_OPTIONS,
    {0},
};

static const GOptionEntry transfer_options[] = {
    {"to", 0, 0, G_OPTION_ARG_STRING, &given.to, "The account that is to pay", "ACCOUNT"},
    REQUEST_OPTIONS(given.request),
    RUN_OPTIONS,
    {0},
};

struct task {
    enum span_kind kind;
    double percent; /* for a refund */
    const char *to; /* for a transfer */
    const struct policy *policy;
    struct ledger_request request;
    GArray *targets;
    struct ledger_result result;
};

static const char *outcome_of(const struct task *task, const struct ledger_target *run)
{
    if (run->running)
        return "running";
    if (!run->changed)
        return "unchanged";
    if (task->kind == SPAN_REFUND)
        return "refunded";
    return "moved";
}

static struct amounts taken_from(const struct ledger_target *run)
{
    struct amounts taken = {0};
    amounts_add(&taken, &run->hours, -1);
    return taken;
}

static void print_as_json(const struct task *task, const struct amounts *taken)
{
    const struct policy *policy = task->policy;
    g_autoptr(json_t) object =
        result_to_json(policy, &task->request, task->kind, &task->result, taken);
    if (task->kind == SPAN_REFUND)
        json_object_set_new(object, "percent", json_real(task->percent));
    else
        json_object_set_new(object, "to", json_text(task->to));
    if (task->to && task->result.runs)
        result_json_add_account(
            object, &policy->units,
            &(struct ledger_change){(char *)task->to, task->result.runs, *taken});
    json_t *jobs = json_array();
    for (guint i = 0; i < task->targets->len; i++) {
        const struct ledger_target *run = &g_array_index(task->targets, struct ledger_target, i);
        g_autofree char *job = job_label(run->job_id, run->array_job_id, run->array_task_id);
        struct amounts amounts = taken_from(run);
        json_array_append_new(jobs, json_pack("{ss sI so so ss ss so}", "job", job, "job_id",
                                              (json_int_t)run->job_id, "user", json_text(run->user),
                                              "account", json_text(run->account), "start",
                                              show_instant(policy->zone, run->start).text,
                                              "outcome", outcome_of(task, run), "amounts",
                                              cost_to_json(&policy->units, &amounts)));
    }
    json_object_set_new(object, "jobs", jobs);
    print_json(object);
}

static char *describe_outcome(const struct task *task, const struct ledger_target *run)
{
    struct amounts taken = taken_from(run);
    if (run->running)
        return g_strdup("still running");
    if (run->changed)
        return amounts_phrase(&task->policy->units, &taken);
    if (task->kind == SPAN_TRANSFER)
        return g_strdup("in that account already");
    return g_strdup_printf("%s%% was refunded already", show_number(run->refunded).text);
}

static void print_runs(const struct task *task)
{
    static const char *const headings[] = {"JOB", "USER", "ACCOUNT", "START"};
    struct table *table = table_create("lllll");
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
        table_add(table, "%s", headings[i]);
    table_add(table, "%s", task->kind == SPAN_REFUND ? "REFUND" : "MOVED");
    for (guint i = 0; i < MIN(task->targets->len, RUNS_SHOWN); i++) {
        const struct ledger_target *run = &g_array_index(task->targets, struct ledger_target, i);
        g_autofree char *job = job_label(run->job_id, run->array_job_id, run->array_task_id);
        g_autofree char *outcome = describe_outcome(task, run);
        table_add(table, "%s", job);
        table_add(table, "%s", run->user);
        table_add(table, "%s", run->account);
        table_add(table, "%.19s", show_instant(task->policy->zone, run->start).text);
        table_add(table, "%s", outcome);
    }
    table_print(table, "", stdout);
    table_destroy(table);
    if (task->targets->len > RUNS_SHOWN)
        printf("and %u more, which --json lists\n", task->targets->len - RUNS_SHOWN);
}

static void print_for_people(const struct task *task, const struct amounts *taken)
{
    if (task->targets->len)
        print_runs(task);
    int64_t runs = task->result.runs;
    bool dry_run = task->request.dry_run;
    g_autofree char *amounts = amounts_phrase(&task->policy->units, taken);
    if (!runs)
        puts("Nothing to change.");
    else if (task->kind == SPAN_REFUND)
        print_line("%s %" PRId64 " run%s: %s.", dry_run ? "Would refund" : "Refunded", runs,
                   plural((double)runs), amounts);
    else
        print_line("%s %" PRId64 " run%s to %s: %s.", dry_run ? "Would move" : "Moved", runs,
                   plural((double)runs), task->to, amounts);
}

static void warn_of_running(const GArray *targets)
{
    unsigned running = 0;
    for (guint i = 0; i < targets->len; i++)
        if (g_array_index(targets, struct ledger_target, i).running)
            running++;
    if (running)
        notice("warning: left out %u run%s still in progress. Repeat this when that is over.",
               running, plural(running));
}

/* Whether a run is moved out of an allocation's reach: the new account, or one above it, had no
 * award at its start, or only the old account has a part in the allocation. */
static bool escapes(const struct task *task, const struct allocation *allocation)
{
    for (guint i = 0; i < task->targets->len; i++) {
        const struct ledger_target *run = &g_array_index(task->targets, struct ledger_target, i);
        if (!run->changed)
            continue;
        if (allocation_lacks_award(allocation, task->to, run->start))
            return true;
        if (allocation_covers(allocation, run->account) && !allocation_covers(allocation, task->to))
            return true;
    }
    return false;
}

static void warn_of_escapes(const struct task *task)
{
    for (guint i = 0; task->to && i < task->policy->allocations->len; i++) {
        const struct allocation *allocation = task->policy->allocations->pdata[i];
        if (escapes(task, allocation))
            notice("warning: the allocation '%s' gives %s nothing for the time when some of these "
                   "runs started, so it may not count them.",
                   allocation->name, task->to);
    }
}

static int read_filter(const struct policy *policy, struct run_filter *filter)
{
    filter->state = end_state_named(given.state);
    if (given.state && filter->state == END_UNKNOWN) {
        g_autofree char *list = g_strjoinv(", ", (char **)&end_state_names[END_UNKNOWN + 1]);
        return fail_usage("no run ends in '%s'. Use one of: %s.", given.state, list);
    }
    return read_window(policy, given.start, given.end, &filter->started);
}

static int correct(struct task *task, struct ledger *ledger)
{
    g_autoptr(GError) error = NULL;
    request_show_progress(&task->request, "Correcting");
    if (task->kind == SPAN_REFUND)
        ledger_refund(ledger, &task->request, task->targets, task->percent, &task->result, &error);
    else
        ledger_transfer(ledger, &task->request, task->targets, task->to, &task->result, &error);
    request_hide_progress();
    if (error)
        return fail_midway(error, &task->request);
    struct amounts taken = result_sum(&task->result, -1);
    if (given.request.json)
        print_as_json(task, &taken);
    else
        print_for_people(task, &taken);
    warn_of_running(task->targets);
    warn_of_escapes(task);
    return EXIT_SUCCESS;
}

static int carry_out(struct task *task, char **words)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(struct job_name));
    if (job_names_read(words, names) || request_read(&given.request, &task->request))
        return EXIT_USAGE;
    g_autofree char *jobs = job_names_text(names);
    task->request.jobs = jobs;
    g_autoptr(site_t) site = site_in_force();
    if (!site)
        return EXIT_FAILURE;
    task->policy = site->policy;
    struct run_filter filter;
    if (read_filter(task->policy, &filter))
        return EXIT_USAGE;

    g_autoptr(ledger_t) ledger = NULL;
    if (!ledger_file_open_to_write(task->request.dry_run, MISSING_FAILS, &ledger))
        return EXIT_FAILURE;
    ledger_use_units(ledger, &task->policy->units);
    g_autoptr(GArray) targets = NULL;
    if (job_names_find(names, &filter, task->policy->zone, ledger, &targets) ||
        (task->to && check_account(task->policy, ledger, task->to, "transfer the jobs back")))
        return EXIT_FAILURE;
    task->targets = targets;
    int status = correct(task, ledger);
    ledger_result_clear(&task->result);
    return status;
}

int refund_main(int argc, char **argv)
{
    char **words = command_parse(&refund_command, refund_options, argc, argv);
    struct task task = {.kind = SPAN_REFUND, .percent = 100};
    if (given.percent) {
        char *end;
        task.percent = g_ascii_strtod(given.percent, &end);
        if ((*end && strcmp(end, "%") != 0) || !(task.percent > 0 && task.percent <= 100))
            return fail_usage("--percent takes a number above 0 and up to 100, not '%s'.",
                              given.percent);
    }
    return carry_out(&task, words);
}

int transfer_main(int argc, char **argv)
{
    char **words = command_parse(&transfer_command, transfer_options, argc, argv);
    if (!given.to || !*given.to)
        return fail_usage("say which account is to pay, with --to.");
    g_autofree char *to = g_ascii_strdown(given.to, -1);
    return carry_out(&(struct task){.kind = SPAN_TRANSFER, .to = to}, words);
}
