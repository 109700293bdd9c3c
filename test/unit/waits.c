/* What people are told of a wait: the reason in squeue, the forecast, and the answers to queries.
 */
#include <string.h>

#include "lib/gate/reason.h"
#include "lib/query/caps.h"
#include "lib/query/wait.h"
#include "lib/rules/forecast.h"
#include "lib/util/text.h"
#include "test/unit/gate_fixture.h"

#define EIGHT(order) "{'name': 'eight', 'order': '" order "', 'max': {'gpus': 8}}"
#define GPUS(count) "partition=gpu nodes=1 gres=gpu:a100:" #count

static void assert_reason(const char *name, const char *expected)
{
    g_autofree char *policy = g_strdup_printf("'caps': [{'name': '%s', 'max': {'jobs': 1}}]", name);
    g_auto(context_t) context = context_create(policy);
    start_run(&context, 1, "");
    g_auto(queued_t) queued = queued_of(&context, "");
    struct obstacle obstacle;
    assert_true(has_to_wait(&context, &queued, &obstacle));
    g_autofree char *reason = reason_format(&obstacle, context.policy, false);
    g_autofree char *whole =
        g_strconcat(expected, " alice holds 1 of 1 job and this job needs 1", NULL);
    assert_string_equal(reason, whole);
    assert_string_equal(reason_name_in(reason, context.policy), name);
    assert_int_equal(reason_changes_name(name), !g_str_has_prefix(reason, name));
}

static void a_reason_has_no_whitespace_in_its_first_20_characters(void **state G_GNUC_UNUSED)
{
    assert_reason("a", "a:CapIsFull.........");
    assert_reason("eight-gpus", "eight-gpus:CapIsFull");
    assert_reason("größe", "größe:CapIsFull.....");
    assert_reason("one job\u00a0each", "one_job_each:CapIsFull");
    assert_reason("a name that is far too long", "a_name_that_is_far_too long:CapIsFull");
}

static void a_caps_reason_names_an_allocation_that_is_short_too(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'one', 'max': {'jobs': 1}}], 'allocations': [{'name': "
                       "'monthly', 'default': {'core_hours': 3}}]");
    start_run(&context, 1, "time=120");
    g_auto(queued_t) queued = queued_of(&context, "time=120");
    struct obstacle obstacle;
    assert_true(has_to_wait(&context, &queued, &obstacle));
    g_autofree char *reason = reason_format(&obstacle, context.policy, false);
    assert_string_equal(reason, "one:CapIsFull....... alice holds 1 of 1 job and this job needs 1; "
                                "it also lacks hours in monthly");
    assert_string_equal(reason_second_name_in(reason, context.policy), "monthly");
}

static void assert_forecast(const struct context *context, const char *words, const char *expected)
{
    g_autoptr(job_t) job = account_job(context, words);
    g_autoptr(verdict_t) verdict = verdict_create();
    forecast_add(context, &(struct submission){0}, job, verdict);
    g_autofree char *message = verdict_message(verdict, context->policy, job);
    assert_string_equal(or_empty(message), expected);
}

static void a_forecast_is_for_interactive_jobs_and_explain_policy(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT("priority") "]");
    start_run(&context, 1, GPUS(6) " time=120");
    assert_forecast(&context, GPUS(2) " interactive", "");
    assert_forecast(&context, GPUS(4), "");
    assert_forecast(&context, GPUS(4) " interactive",
                    "This job will wait for the cap eight: alice holds 6 of 8 GPUs and this job "
                    "needs 4. The jobs in its way may run until 2027-01-01 02:00.");
    g_auto(queued_t) large = ranked_of(&context, 2, GPUS(8));
    assert_true(has_to_wait(&context, &large, &(struct obstacle){0}));
    assert_forecast(&context, GPUS(1) " time=180 explain",
                    "This job would wait for the cap eight, unless it outranks the job for which "
                    "room is kept until 2027-01-01 02:00.\n"
                    "With --time=1:59:00 or less, it would not have to wait for that.");
}

static int64_t no_tasks(uint32_t array G_GNUC_UNUSED)
{
    return 0;
}

static json_t *wait_of(const struct context *context, uint32_t id, const char *words,
                       struct wait_facts facts)
{
    g_auto(queued_t) queued = ranked_of(context, id, words);
    assert_true(has_to_wait(context, &queued, &(struct obstacle){0}));
    facts.tasks_queued = no_tasks;
    return waiting_to_json(context, &queued, &facts);
}

/* Takes `object`. `expected` is JSON, or NULL for a key that must be missing. */
static void assert_member(json_t *object, const char *key, const char *expected)
{
    g_autoptr(json_t) taken = object;
    char *text = json_dumps(json_object_get(taken, key), JSON_ENCODE_ANY | JSON_COMPACT);
    assert_string_equal(or_empty(text), or_empty(expected));
    free(text);
}

#define AT_TWO "\"2027-01-01T02:00:00+00:00\""

static void
a_time_is_promised_only_to_a_job_that_nothing_queued_can_pass(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) any = context_create("'caps': [" EIGHT("any") "]");
    start_run(&any, 1, GPUS(6) " time=120");
    struct parked *parked = parked_create();
    struct wait_facts facts = {.parked = parked, .reason = "eight:CapIsFull", .own_tasks = 1};
    parked_add(parked, &(struct parked_key){"eight", "alice", "alice", NULL}, 0, 1);
    parked_add(parked, &(struct parked_key){"eight", "bob", "bob", NULL}, 5, 10);
    assert_member(wait_of(&any, 10, GPUS(8), facts), "room_by", AT_TWO);
    parked_add(parked, &(struct parked_key){"eight", "alice", "alice", NULL}, 7, 100);
    assert_member(wait_of(&any, 10, GPUS(8), facts), "room_by", "null");
    assert_member(wait_of(&any, 10, GPUS(8), facts), "blocked_until", AT_TWO);
    assert_member(wait_of(&any, 10, GPUS(8), facts), "array_to_hold", "7");

    g_auto(context_t) ordered = context_create("'caps': [" EIGHT("priority") "]");
    start_run(&ordered, 1, GPUS(6) " time=120");
    assert_member(wait_of(&ordered, 10, GPUS(8), facts), "room_by", AT_TWO);
    assert_member(wait_of(&ordered, 10, GPUS(8), facts), "array_to_hold", "null");
    assert_member(wait_of(&ordered, 11, GPUS(8), facts), "room_by", "null");
    facts.tasks_ahead = 3;
    assert_member(wait_of(&ordered, 10, GPUS(8), facts), "room_by", "null");
    facts.deferred = true;
    assert_member(wait_of(&ordered, 10, GPUS(8), facts), "blocked_until", NULL);
    assert_member(wait_of(&ordered, 12, GPUS(1), (struct wait_facts){0}), "kept_for", "10");
    assert_member(wait_of(&ordered, 12, GPUS(1), (struct wait_facts){.hides_jobs = true}),
                  "kept_for", "null");
    parked_destroy(parked);
}

static void of_several_causes_the_one_that_lasts_longest_leads(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT(
        "any") "], 'allocations': [{'name': 'monthly', 'default': {'gpu_hours': 20}}]");
    start_run(&context, 1, GPUS(6) " time=120");
    struct wait_facts facts = {0};
    assert_member(wait_of(&context, 10, GPUS(4) " time=180", facts), "name", "\"monthly\"");
    assert_member(wait_of(&context, 10, GPUS(4) " time=180", facts), "time_limit_that_fits", NULL);
    assert_member(wait_of(&context, 10, GPUS(2) " time=300", facts), "time_limit_that_fits",
                  "\"4:00:00\"");
    facts.hides_balance = true;
    assert_member(wait_of(&context, 10, GPUS(4) " time=180", facts), "name", "\"eight\"");
    assert_member(wait_of(&context, 10, GPUS(4) " time=180", facts), "room_by", "null");
    assert_null(wait_of(&context, 10, GPUS(2) " time=300", facts));
}

#define FACULTY(order)                                                                             \
    "'units': {'su': {'label': 'SU', 'charge': [{'per_hour': 'cores'}]}}, 'accounts': {'science':" \
    " {}, 'physics': {'parent': 'science', 'users': '*'}, 'biology': {'parent': 'science', "       \
    "'users': '*'}}, 'allocations': [{'name': 'a', 'order': '" order "', 'accounts': {'science': " \
    "{'su': 100}, 'physics': {'su': 90, 'members': {'alice': {'su': 50}}}}}]"
#define IN_FEBRUARY "\"2027-02-01T00:00:00+00:00\""

static void a_wait_for_hours_names_the_figure_that_is_short(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FACULTY("any"));
    struct parked *parked = parked_create();
    struct wait_facts facts = {.parked = parked};
    start_run(&context, 1, "account=physics time=30:00:00");
    const char *member = "account=physics time=25:00:00";
    const char *parent = "account=biology time=80:00:00";
    assert_member(wait_of(&context, 10, member, facts), "figure_of", "\"member\"");
    assert_member(wait_of(&context, 10, member, facts), "available", "20.0");
    assert_member(wait_of(&context, 10, member, facts), "time_limit_that_fits", "\"20:00:00\"");
    assert_member(wait_of(&context, 10, parent, facts), "figure_of", "\"parent\"");
    assert_member(wait_of(&context, 10, parent, facts), "label", "\"SU\"");
    assert_member(wait_of(&context, 10, parent, facts), "room_by", IN_FEBRUARY);

    /* Bob's jobs draw on the parent's figure, and not on alice's own. */
    parked_add(parked, &(struct parked_key){"a", "bob", "physics", NULL}, 0, 1);
    assert_member(wait_of(&context, 10, parent, facts), "room_by", "null");
    assert_member(wait_of(&context, 10, parent, facts), "blocked_until", IN_FEBRUARY);

    context.now = FEBRUARY - HOUR;
    const char *long_job = "account=physics time=60:00:00";
    assert_member(wait_of(&context, 10, long_job, facts), "later_period", "true");
    assert_member(wait_of(&context, 10, long_job, facts), "period_start", IN_FEBRUARY);
    parked_destroy(parked);
}

static void a_forecast_of_a_wait_for_hours_says_until_when(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FACULTY("priority"));
    start_run(&context, 1, "account=physics time=30:00:00");
    assert_forecast(&context, "account=biology time=80:00:00 array=3 explain",
                    "Its first task would wait for the allocation a: science, which biology is "
                    "under, has 70.0 SU available until 2027-02-01 and this job needs 80.0. That "
                    "lasts until 2027-02-01 00:00, unless hours are given back or granted.\n"
                    "With --time=2-22:00:00 or less, it would not have to wait for that.");
    struct wait_facts facts = {0};
    assert_member(wait_of(&context, 10, "account=biology time=80:00:00", facts), "room_by",
                  IN_FEBRUARY);
    assert_forecast(&context, "account=physics time=60 interactive",
                    "This job will wait for the allocation a, unless it outranks the job for which "
                    "hours are kept.");
}

static void assert_explains(const struct context *context, const char *words, const char *expected)
{
    g_autoptr(job_t) job = example_job(words);
    g_autoptr(verdict_t) verdict = judge_submission(context, &(struct submission){0}, job);
    g_autofree char *message = verdict_message(verdict, context->policy, job);
    if (!strstr(message, expected))
        assert_string_equal(message, expected);
}

static void an_arrays_whole_cost_is_set_against_each_figure(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FACULTY("any"));
    const char *array = "account=physics time=4:00:00 array=20 explain";
    assert_explains(&context, array, "Its 20 tasks can cost up to 80.0 core-hours and 80.0 SU in all");
    assert_explains(&context, array,
                    "of its 90.0 SU available. [a]\nThe whole array can cost 80.0 SU. If each task "
                    "runs to its time limit, what is available pays for all of its 20 tasks.");
    assert_explains(&context, array, "pays for only 12 of its 20 tasks.");
}

static void whole_nodes_are_named_only_where_they_are_the_cause(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT("any") "]");
    start_run(&context, 1, GPUS(1));
    struct wait_facts facts = {0};
    assert_member(wait_of(&context, 10, GPUS(1) " exclusive", facts), "whole_nodes",
                  "{\"asked\":1.0,\"by_partition\":false}");
    assert_member(wait_of(&context, 10, GPUS(8) " exclusive", facts), "whole_nodes", NULL);
}

static void a_user_is_shown_only_the_caps_that_can_apply_to_them(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'exempt', 'max': {'jobs': 1}, 'unless': {'group': 'staff'}},"
        " {'name': 'others', 'max': {'jobs': 1}, 'when': {'user': 'bob', 'partition': 'cpu'}},"
        " {'name': 'partly', 'max': {'jobs': 1}, 'unless': {'user': 'alice', 'partition': 'gpu'}},"
        " {'name': 'lab', 'per': 'account', 'max': {'jobs': 1}, 'unless': {'account': 'free'}}]");
    g_autoptr(GPtrArray) accounts = g_ptr_array_new();
    g_ptr_array_add(accounts, "free");
    g_ptr_array_add(accounts, "physics");
    const char *const groups[] = {"staff", NULL};
    g_autoptr(json_t) caps = caps_to_json(
        &context, NULL, &(struct identity){.name = "alice", .groups = groups}, accounts);
    assert_int_equal(json_array_size(caps), 2);
    assert_member(json_incref(json_array_get(caps, 0)), "name", "\"partly\"");
    assert_member(json_incref(json_array_get(caps, 1)), "holder", "\"physics\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reason_has_no_whitespace_in_its_first_20_characters),
        cmocka_unit_test(a_caps_reason_names_an_allocation_that_is_short_too),
        cmocka_unit_test(a_forecast_is_for_interactive_jobs_and_explain_policy),
        cmocka_unit_test(a_time_is_promised_only_to_a_job_that_nothing_queued_can_pass),
        cmocka_unit_test(of_several_causes_the_one_that_lasts_longest_leads),
        cmocka_unit_test(a_wait_for_hours_names_the_figure_that_is_short),
        cmocka_unit_test(a_forecast_of_a_wait_for_hours_says_until_when),
        cmocka_unit_test(an_arrays_whole_cost_is_set_against_each_figure),
        cmocka_unit_test(whole_nodes_are_named_only_where_they_are_the_cause),
        cmocka_unit_test(a_user_is_shown_only_the_caps_that_can_apply_to_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
