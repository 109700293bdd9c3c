/* Runs a test case, and compares what happened with what was expected. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "lib/accounting/carry.h"
#include "lib/accounting/shortfall.h"
#include "lib/job/wording.h"
#include "lib/lua/hooks.h"
#include "lib/util/text.h"
#include "tools/formats/sbatch_options.h"
#include "tools/sitepolicy/test/cases.h"

#define COST_TOLERANCE 0.005 /* so that a case may round to two decimals */

/* What happened to a case's job. Each list holds texts (char *). */
struct case_record {
    const struct test_case *test;
    const struct policy *policy;
    GPtrArray *refusers, *actors, *told, *warnings, *audits, *lua_errors;
    bool rewritten, refused;
};

static struct holding case_holding(const void *user_data, const char *user G_GNUC_UNUSED)
{
    return ((const struct case_record *)user_data)->test->running;
}

static struct usage case_usage(const void *user_data, const char *user G_GNUC_UNUSED,
                               time_t at G_GNUC_UNUSED)
{
    return ((const struct case_record *)user_data)->test->usage;
}

/* The case says what is left, so the rest has been used. */
static bool case_account_totals(const void *user_data, const struct allocation *allocation,
                                const char *account, const char *member, time_t at,
                                struct account_totals *account_totals)
{
    const struct test_case *test = ((const struct case_record *)user_data)->test;
    *account_totals = (struct account_totals){0};
    if (!allocation_period(allocation, account, at, &account_totals->period))
        return false;
    const struct budget *budget = allocation_budget(allocation, account);
    if (!budget || !period_holds(account_totals->period, test->now))
        return true;
    if (member) {
        account_totals->used = test->member_used;
        return true;
    }
    const struct amounts *figures = budget_figures(budget, at);
    for (int unit = 0; unit < allocation->units->count; unit++) {
        double most = figures->of[unit] + carry_borrowable(allocation, figures->of[unit]);
        double gone = most - test->balance.of[unit];
        if (!isfinite(gone))
            continue;
        account_totals->used.of[unit] = fmax(gone, 0);
        account_totals->adjusted.of[unit] = fmax(-gone, 0);
    }
    return true;
}

static void add_once(GPtrArray *list, const char *text)
{
    if (text && !g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_ptr_array_add(list, g_strdup(text));
}

static void record_findings(struct case_record *record, const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        enum finding_kind kind = finding->kind;
        if (kind == FINDING_HOOK_ERROR)
            add_once(record->lua_errors, finding->text);
        if (kind != FINDING_FAULT && kind != FINDING_REWRITE && kind != FINDING_WARNING)
            continue;
        if (finding->audit) {
            add_once(record->audits, finding->rule);
            continue;
        }
        if (kind == FINDING_FAULT) {
            add_once(record->refusers, finding->rule);
            record->refused = true;
            continue;
        }
        add_once(record->actors, finding->rule);
        if (kind == FINDING_WARNING)
            add_once(record->warnings, finding->text);
        else
            record->rewritten = true;
    }
}

static struct job *judge_in_case(struct case_record *record, struct offline_judge *judge,
                                 const struct submission *submission, const struct job *previous,
                                 const struct job *asked)
{
    struct job *job;
    g_autoptr(verdict_t) verdict = offline_judge_job(judge, submission, previous, asked, &job);
    record_findings(record, verdict);
    g_autofree char *message = verdict_message(verdict, record->policy, job);
    add_once(record->told, message);
    return job;
}

/* Returns the last component that was judged. */
static struct job *submit(struct case_record *record, struct offline_judge *judge)
{
    const GPtrArray *components = record->test->components;
    g_autoptr(GPtrArray) earlier = g_ptr_array_new_with_free_func((GDestroyNotify)job_destroy);
    struct submission submission = record->test->submission;
    for (guint i = 0;; i++) {
        struct job *job = judge_in_case(record, judge, &submission, NULL, components->pdata[i]);
        if (record->refused || i + 1 == components->len)
            return job;
        g_ptr_array_add(earlier, job);
        submission.earlier = earlier;
    }
}

/* Takes `accepted`, and forgets what its submission did. */
static struct job *update(struct case_record *record, struct offline_judge *judge,
                          struct job *accepted, GPtrArray *differences)
{
    g_autoptr(job_t) previous = accepted;
    GPtrArray *lists[] = {record->actors, record->told, record->warnings, record->audits};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_set_size(lists[i], 0);
    record->rewritten = false;
    previous->id = 1;
    if (!previous->partition && judge->context.cluster->default_partition)
        previous->partition = g_strdup(judge->context.cluster->default_partition->name);
    g_autofree char *error = NULL;
    g_autoptr(GPtrArray) merged = sbatch_options_read(
        record->test->update, previous, record->policy->zone, record->test->now, &error);
    if (merged)
        return judge_in_case(record, judge, NULL, previous, merged->pdata[0]);
    add_line(differences, "update: %s", error);
    return g_steal_pointer(&previous);
}

/* NULL if there are no texts. */
static char *join(GPtrArray *texts, const char *separator)
{
    if (!texts->len)
        return NULL;
    GString *joined = g_string_new(texts->pdata[0]);
    for (guint i = 1; i < texts->len; i++)
        g_string_append_printf(joined, "%s%s", separator, (char *)texts->pdata[i]);
    return g_string_free(joined, FALSE);
}

/* With `whole`, each expected text must be one of `actual`; otherwise, a part of them. */
static void compare_list(GPtrArray *differences, const char *key, GStrv expected, GPtrArray *actual,
                         bool whole)
{
    g_autofree char *all = join(actual, whole ? ", " : " ");
    if (all)
        g_strdelimit(all, "\n\t", ' ');
    if (expected && !*expected && all)
        add_line(differences, "%s: expected none, got \"%s\"", key, all);
    for (; expected && *expected; expected++) {
        if (!all) {
            add_line(differences, "%s: expected \"%s\", got none", key, *expected);
            continue;
        }
        bool found;
        if (whole)
            found = g_ptr_array_find_with_equal_func(actual, *expected, g_str_equal, NULL);
        else
            found = strstr(all, *expected) != NULL;
        if (!found)
            add_line(differences, "%s: expected \"%s\", got \"%s\"", key, *expected, all);
    }
}

static char *show_value(const struct field_value *value)
{
    enum field_type type = fields[value->field].type;
    if (type == TYPE_TEXT && !value->text)
        return g_strdup("null");
    if (type == TYPE_TEXT)
        return g_strdup_printf("\"%s\"", value->text);
    if (value->number == UNSET && value->field != FIELD_NICE)
        return g_strdup("null");
    if (type == TYPE_FLAG)
        return g_strdup(value->number ? "true" : "false");
    return g_strdup(show_figure(value->field, (double)value->number).text);
}

static void compare_fields(GPtrArray *differences, const GArray *expected,
                           const struct offline_judge *judge, const struct job *job)
{
    struct estimate estimate;
    if (expected->len && !offline_judge_estimate(judge, job, &estimate)) {
        add_line(differences, "job: cannot be read, as it has no partition that exists");
        return;
    }
    for (guint i = 0; i < expected->len; i++) {
        const struct field_value *value = &g_array_index(expected, struct field_value, i);
        struct field_value actual = field_get(&estimate, value->field);
        g_autofree char *wanted = show_value(value);
        g_autofree char *found = show_value(&actual);
        if (strcmp(wanted, found) != 0)
            add_line(differences, "job.%s: expected %s, got %s", fields[value->field].name, wanted,
                     found);
    }
}

static void compare_cost(GPtrArray *differences, const struct amounts *expected,
                         const struct offline_judge *judge, const struct job *job)
{
    const struct units *units = &judge->context.policy->units;
    for (int unit = 0; unit < units->count; unit++) {
        if (isnan(expected->of[unit]))
            continue;
        struct estimate estimate;
        if (!offline_judge_estimate(judge, job, &estimate)) {
            add_line(differences, "cost: cannot be told, as the job has no partition that exists");
            return;
        }
        struct spending spending = spending_of(&judge->context, &estimate);
        double cost = spending_cost(&spending).of[unit];
        if (fabs(cost - expected->of[unit]) > COST_TOLERANCE)
            add_line(differences, "cost.%s: expected %.10g, got %.10g", units->of[unit].key,
                     expected->of[unit], cost);
    }
}

static enum case_outcome outcome_of(const struct case_record *record)
{
    if (record->refused)
        return OUTCOME_REFUSED;
    if (record->rewritten)
        return OUTCOME_REWRITTEN;
    return OUTCOME_UNCHANGED;
}

static bool outcome_fits(enum case_outcome expected, enum case_outcome actual)
{
    if (expected == OUTCOME_ACCEPTED)
        return actual != OUTCOME_REFUSED;
    return actual == expected;
}

static void compare(struct case_record *record, const struct offline_judge *judge,
                    const struct job *job, struct case_result *result)
{
    const struct expectation *expected = &record->test->expected;
    GPtrArray *differences = result->differences;
    if (!outcome_fits(expected->outcome, result->outcome))
        add_line(differences, "verdict: expected %s, got %s", outcome_names[expected->outcome],
                 outcome_names[result->outcome]);
    GPtrArray *rules = record->actors;
    if (record->refused)
        rules = record->refusers;
    compare_list(differences, "rule", expected->rules, rules, true);
    compare_list(differences, "message", expected->messages, record->told, false);
    compare_list(differences, "warning", expected->warnings, record->warnings, false);
    compare_list(differences, "audit", expected->audits, record->audits, true);
    compare_fields(differences, expected->fields, judge, job);
    compare_cost(differences, &expected->cost, judge, job);

    int64_t points = 0;
    if (judge->context.hooks && !record->refused) {
        g_autoptr(verdict_t) verdict = verdict_create();
        points = hooks_on_priority(&judge->context, job, verdict);
        record_findings(record, verdict);
    }
    if (expected->has_priority && points != expected->priority)
        add_line(differences, "priority: expected %" PRId64 ", got %" PRId64, expected->priority,
                 points);
    compare_list(differences, "lua_error", expected->lua_errors, record->lua_errors, false);
}

struct case_result case_run(const struct test_case *test, struct offline_judge *judge)
{
    struct case_record record = {.test = test, .policy = judge->context.policy};
    GPtrArray **lists[] = {&record.refusers, &record.actors, &record.told,
                           &record.warnings, &record.audits, &record.lua_errors};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        *lists[i] = g_ptr_array_new_with_free_func(g_free);
    const struct usage_source usage_source = {.holding = case_holding,
                                              .usage = case_usage,
                                              .account_totals = case_account_totals,
                                              .user_data = &record};
    judge->context.usage_source = &usage_source;
    judge->context.now = test->now;

    struct case_result result = {.differences = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(job_t) job = submit(&record, judge);
    if (test->update && record.refused)
        add_line(result.differences, "update: the job was refused before it could be changed");
    else if (test->update)
        job = update(&record, judge, job, result.differences);
    result.outcome = outcome_of(&record);
    result.message = join(record.told, "\n");
    if (judge->context.associations && !job->account && policy_uses_accounts(record.policy))
        result.not_judged = "allocations, and caps and conditions on accounts, as only Slurm knows "
                            "this job's account. Give the case a \"default_account\".";
    compare(&record, judge, job, &result);

    judge->context.usage_source = &no_usage_source;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(*lists[i]);
    return result;
}

void case_result_clear(struct case_result *result)
{
    g_free(result->message);
    g_ptr_array_unref(result->differences);
}
