/* The gate's other decisions: demotion, a start, a resize, and which parked jobs are freed. */
#include "lib/gate/demote.h"
#include "lib/gate/dirty.h"
#include "lib/gate/release.h"
#include "lib/gate/running.h"
#include "test/unit/gate_fixture.h"

#define DEMOTING                                                                                   \
    "'allocations': [{'name': 'monthly', 'default': {'core_hours': 4}, 'exhausted': 'demote', "    \
    "'demote_to': {'cpu': 'smt'}}]"

static struct move *plan(const struct context *context, const char *words, const char *home)
{
    g_autoptr(job_t) job = account_job(context, words);
    job->id = 9;
    return move_plan(context, job, home, judge_move);
}

static struct start_decision decide_start(const struct context *context, const char *words,
                                          int64_t least_minutes)
{
    struct run_spec *spec = spec_of(context, 9, words);
    struct claim claim = run_spec_claim(spec);
    claim.minutes = least_minutes;
    struct start_decision decision = gate_decide_start(context, &claim);
    run_spec_unref(spec);
    return decision;
}

/* Adds so many jobs of a user, with ids from `first` and a priority that grows with the id. */
static void add_jobs(GArray *jobs, uint32_t uid, uint32_t first, uint32_t count, bool components)
{
    for (uint32_t id = first; id < first + count; id++)
        g_array_append_vals(jobs, &(struct fitting_job){id, uid, id, "user", components}, 1);
}

/* Returns how many of one user's 1,000 fitting jobs a sweep frees. */
static guint freed_of_many(struct release *release)
{
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(struct fitting_job));
    add_jobs(jobs, 1, 1, 1000, false);
    release_sort(jobs);
    g_ptr_array_unref(release_choose(release, jobs));
    return jobs->len;
}

static void a_queued_job_moves_down_when_the_hours_are_gone_and_home_in_the_next_period(
    void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(DEMOTING);
    assert_null(plan(&context, "partition=cpu", NULL));
    end_run(&context, start_run(&context, 1, "tasks=4 time=1:00:00"), HOUR);
    struct move *down = plan(&context, "partition=cpu", NULL);
    assert_int_equal(down->job_id, 9);
    assert_string_equal(down->to, "smt");
    assert_string_equal(down->home, "cpu");
    move_destroy(down);
    assert_null(plan(&context, "partition=smt", "cpu"));
    context.now = FEBRUARY;
    struct move *back = plan(&context, "partition=smt", "cpu");
    assert_string_equal(back->to, "cpu");
    assert_null(back->home);
    move_destroy(back);
}

static void
a_demoted_job_stays_where_it_is_if_the_rules_would_refuse_it_at_home(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        DEMOTING
        ", 'rules': [{'name': 'short', 'when': {'partition': ['cpu']}, 'max': {'time': 60}}]");
    assert_null(plan(&context, "partition=smt time=120", "cpu"));
    struct move *back = plan(&context, "partition=smt time=30", "cpu");
    assert_non_null(back);
    move_destroy(back);
    assert_true(partitions_alike("cpu,smt", "smt,cpu"));
    assert_false(partitions_alike("cpu,smt", "cpu"));
}

static void a_start_is_turned_back_audited_or_cut_short(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'eight', 'max': {'cpus': 8}}, {'name': 'two', 'mode': "
                       "'audit', 'max': {'cpus': 2}}],"
                       " 'allocations': [{'name': 'monthly', 'default': {'core_hours': 10}}]");
    struct start_decision plain = decide_start(&context, "tasks=2 time=60", 0);
    assert_true(!plain.blocked && !plain.audited && plain.minutes == 60);
    struct start_decision audited = decide_start(&context, "tasks=4 time=60", 0);
    assert_true(!audited.blocked && audited.audited);
    assert_string_equal(audited.obstacle.name, "two");
    struct start_decision too_large = decide_start(&context, "tasks=9 time=60", 0);
    assert_true(too_large.blocked && !too_large.obstacle.never);
    assert_true(decide_start(&context, "tasks=2 time=600", 0).blocked);
    assert_int_equal(decide_start(&context, "tasks=2 time=600", 30).minutes, 300);
}

static void a_run_that_shrinks_into_a_cap_takes_its_room_or_is_refused(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'small', 'when': {'nodes': {'max': 1}}, 'max': {'jobs': 1}}]");
    struct run *first = start_run(&context, 1, "nodes=3");
    struct run *second = start_run(&context, 2, "nodes=3");
    assert_null(gate_decide_resize(&context, first, 1));
    assert_null(gate_decide_resize(&context, second, 2));
    g_autoptr(verdict_t) verdict = gate_decide_resize(&context, second, 1);
    assert_string_equal(verdict_refusal(verdict)->rule, "small");
}

static void each_users_highest_ranked_few_are_freed_and_all_components(void **state G_GNUC_UNUSED)
{
    struct release release = {0};
    g_autoptr(GArray) jobs = g_array_new(FALSE, FALSE, sizeof(struct fitting_job));
    add_jobs(jobs, 2, 200, 3, false);
    add_jobs(jobs, 1, 100, 50, false);
    add_jobs(jobs, 1, 1, 20, true);
    release_sort(jobs);
    g_autoptr(GPtrArray) held_back = release_choose(&release, jobs);
    assert_int_equal(jobs->len, RELEASE_AT_FIRST + 20 + 3);
    assert_int_equal(g_array_index(jobs, struct fitting_job, 0).job_id, 149);
    assert_int_equal(g_array_index(jobs, struct fitting_job, RELEASE_AT_FIRST).job_id, 20);
    assert_int_equal(held_back->len, 1);
    release_clear(&release);
}

static void more_are_freed_while_the_room_goes_unused(void **state G_GNUC_UNUSED)
{
    struct release release = {0};
    assert_int_equal(freed_of_many(&release), 16);
    assert_int_equal(freed_of_many(&release), 64);
    release_note_parked(&release, 2);
    assert_int_equal(freed_of_many(&release), 256);
    release_note_parked(&release, 1);
    assert_int_equal(freed_of_many(&release), 16);
    release_clear(&release);
}

static void a_job_is_dirty_by_its_user_or_by_its_account(void **state G_GNUC_UNUSED)
{
    struct dirty dirty = {0};
    assert_true(dirty_is_empty(&dirty));
    dirty_mark(&dirty, "alice", "physics");
    assert_false(dirty_is_empty(&dirty));
    assert_true(dirty_has(&dirty, "alice", NULL) && dirty_has(&dirty, "bob", "physics"));
    assert_false(dirty_has(&dirty, "physics", "alice"));
    dirty.everyone = true;
    assert_true(dirty_has(&dirty, "carol", "biology"));
    dirty_clear(&dirty);
    assert_true(dirty_is_empty(&dirty));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_queued_job_moves_down_when_the_hours_are_gone_and_home_in_the_next_period),
        cmocka_unit_test(a_demoted_job_stays_where_it_is_if_the_rules_would_refuse_it_at_home),
        cmocka_unit_test(a_start_is_turned_back_audited_or_cut_short),
        cmocka_unit_test(a_run_that_shrinks_into_a_cap_takes_its_room_or_is_refused),
        cmocka_unit_test(each_users_highest_ranked_few_are_freed_and_all_components),
        cmocka_unit_test(more_are_freed_while_the_room_goes_unused),
        cmocka_unit_test(a_job_is_dirty_by_its_user_or_by_its_account),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
