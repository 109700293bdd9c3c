/* per all, max_for, max.memory and max.queued. */
#include "lib/gate/census.h"
#include "test/unit/gate_fixture.h"

static char *refusal_of(const struct context *context, const char *words)
{
    g_autoptr(job_t) job = example_job(words);
    g_autoptr(verdict_t) verdict = judge_submission(context, &(struct submission){0}, job);
    if (!verdict_refusal(verdict))
        return NULL;
    return finding_line(verdict_refusal(verdict));
}

static void assert_refused(const struct context *context, const char *words, const char *expected)
{
    g_autofree char *line = refusal_of(context, words);
    assert_non_null(line);
    assert_string_equal(line, expected);
}

static void assert_waits(const struct context *context, const char *user, const char *words,
                         const char *expected)
{
    g_auto(queued_t) queued = queued_of(context, words);
    queued.components->job->user = user;
    struct obstacle obstacle;
    assert_int_equal(has_to_wait(context, &queued, &obstacle), expected != NULL);
    if (expected)
        assert_obstacle(context, &obstacle, expected);
}

static void a_cap_per_all_adds_up_everyone(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'pool', 'per': 'all', 'max': {'cpus': 10}}]");
    start_run(&context, 1, "tasks=6");
    assert_waits(&context, "bob", "tasks=4", NULL);
    assert_waits(&context, "bob", "tasks=5",
                 "pool: the jobs under this cap hold 6 of 10 CPUs and this job needs 5");
    assert_refused(&context, "tasks=11",
                   "This job needs 11 CPUs, and all the jobs under this cap may hold at most 10 at "
                   "once. Ask for fewer CPUs, or split the work into several jobs. [pool]");
}

static void max_for_alone_limits_only_its_holders(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'c', 'max_for': {'alice': {'cpus': 10}}}]");
    start_run(&context, 1, "tasks=8");
    assert_waits(&context, "alice", "tasks=5", "c: alice holds 8 of 10 CPUs and this job needs 5");
    assert_waits(&context, "bob", "tasks=16", NULL);
}

static void max_for_replaces_only_the_figures_that_it_gives(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'c', 'max': {'cpus': 4, 'jobs': 2}, 'max_for': "
                       "{'alice': {'cpus': 12, 'gpus': 1}, 'carol': {'cpus': 'unlimited'}}}]");
    start_run(&context, 1, "partition=gpu tasks=8 gres=gpu:a100:1");
    assert_waits(&context, "alice", "tasks=5", "c: alice holds 8 of 12 CPUs and this job needs 5");
    assert_waits(&context, "alice", "partition=gpu gres=gpu:a100:1",
                 "c: alice holds 1 of 1 GPU and this job needs 1");
    assert_waits(&context, "bob", "partition=gpu gres=gpu:a100:8", NULL);
    assert_waits(&context, "bob", "tasks=5",
                 "c: this job needs 5 CPUs and the cap is 4, so it can never start");
    assert_waits(&context, "carol", "tasks=16", NULL);
    assert_refused(&context, "tasks=13",
                   "This job needs 13 CPUs, and alice may hold at most 12 at once. Ask for fewer "
                   "CPUs, or split the work into several jobs. [c]");
    start_run(&context, 2, "");
    assert_waits(&context, "alice", "", "c: alice holds 2 of 2 jobs and this job needs 1");
}

static void memory_counts_on_all_nodes(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'm', 'max': {'memory': '100G'}}]");
    start_run(&context, 1, "nodes=2 mem=30G");
    assert_waits(&context, "alice", "tasks=4 mem-per-cpu=10G", NULL);
    assert_waits(&context, "alice", "mem=0",
                 "m: alice holds 60G of 100G of memory and this job needs 64G");
    assert_refused(&context, "nodes=2 mem=60G",
                   "This job needs 120G of memory, and a user may hold at most 100G at once. Ask "
                   "for less memory, or split the work into several jobs. [m]");
}

static void enter(const struct context *context, uint32_t id, const char *words)
{
    g_autoptr(job_t) job = account_job(context, words);
    g_autoptr(GArray) caps = census_caps_of(context, job);
    census_enter(context->census, id, caps, job->user, job->account, MAX(job->array_tasks, 1));
}

#define FIVE "'caps': [{'name': 'five', 'max': {'queued': 5}, 'when': {'partition': 'cpu'}}]"

static void queued_counts_tasks_that_wait_and_jobs_that_run(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FIVE);
    assert_refused(&context, "array=6",
                   "User alice has 0 jobs queued or running, of at most 5, and this would add 6. "
                   "Submit fewer at a time, or give each more of the work. [five]");
    start_run(&context, 1, "");
    enter(&context, 2, "partition=smt,cpu array=3");
    enter(&context, 3, "partition=smt array=9");
    assert_null(refusal_of(&context, ""));
    assert_refused(&context, "array=2",
                   "User alice has 4 jobs queued or running, of at most 5, and this would add 2. "
                   "Submit it when some have ended. [five]");
    assert_true(census_update(context.census, 2, 2));
    assert_null(refusal_of(&context, "array=2"));
    assert_waits(&context, "alice", "", NULL);

    census_drop_unseen(context.census);
    assert_int_equal(census_total(&context, 0, "alice"), 3);
    census_drop_unseen(context.census);
    assert_int_equal(census_total(&context, 0, "alice"), 1);
    assert_false(census_update(context.census, 2, 2));
}

static bool may_move(const struct context *context, uint32_t id, const char *from, const char *to)
{
    g_autoptr(job_t) previous = account_job(context, from);
    previous->id = id;
    g_autoptr(job_t) job = job_copy(previous);
    example_edit(job, to);
    g_autoptr(verdict_t) verdict = judge_update(context, previous, job);
    return !verdict_refusal(verdict);
}

static void an_update_cannot_move_a_job_into_a_full_queue(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FIVE);
    enter(&context, 1, "array=5");
    enter(&context, 2, "partition=smt");
    assert_true(may_move(&context, 1, "array=5", "time=10"));
    assert_true(may_move(&context, 2, "partition=smt", "time=10"));
    assert_false(may_move(&context, 2, "partition=smt", "partition=cpu"));
}

static int64_t only_job_1_is_left(uint32_t job_id)
{
    return job_id == 1;
}

static void jobs_that_have_gone_are_noticed_before_a_refusal(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FIVE);
    census_destroy(context.census);
    context.census = census_create(context.policy, only_job_1_is_left);
    enter(&context, 1, "array=3");
    enter(&context, 2, "array=2");
    assert_false(census_is_full(&context, 0, "alice", 4));
    assert_true(census_is_full(&context, 0, "alice", 5));
}

static bool takes_a_place(const struct context *context, uint32_t id, const char *from,
                          const char *to)
{
    g_autoptr(job_t) before = account_job(context, from);
    g_autoptr(job_t) after = account_job(context, to);
    g_autoptr(GArray) caps = census_caps_of(context, before);
    census_enter(context->census, id, caps, before->user, before->account, 1);
    g_autoptr(verdict_t) refusal = census_admit_update(context, id, 1, before, after);
    return !refusal;
}

static void a_job_that_an_update_moves_counts_at_once(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'few', 'per': 'account', 'max': {'queued': 2}}]");
    assert_true(takes_a_place(&context, 1, "account=a", "account=lab"));
    assert_true(takes_a_place(&context, 2, "account=b", "account=lab"));
    assert_false(takes_a_place(&context, 3, "account=c", "account=lab"));
    assert_int_equal(census_total(&context, 0, "lab"), 2);
    assert_int_equal(census_total(&context, 0, "a"), 1);
    assert_true(takes_a_place(&context, 2, "account=lab", "account=lab time=5"));
    assert_int_equal(census_total(&context, 0, "b"), 0);
    census_update(context.census, 1, 0);
    assert_int_equal(census_total(&context, 0, "lab"), 1);
    assert_int_equal(census_total(&context, 0, "a"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cap_per_all_adds_up_everyone),
        cmocka_unit_test(max_for_alone_limits_only_its_holders),
        cmocka_unit_test(max_for_replaces_only_the_figures_that_it_gives),
        cmocka_unit_test(memory_counts_on_all_nodes),
        cmocka_unit_test(queued_counts_tasks_that_wait_and_jobs_that_run),
        cmocka_unit_test(an_update_cannot_move_a_job_into_a_full_queue),
        cmocka_unit_test(jobs_that_have_gone_are_noticed_before_a_refusal),
        cmocka_unit_test(a_job_that_an_update_moves_counts_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
