/* "order": "priority" in allocations: for whom hours are kept, and who may spend. */
#include "lib/gate/order.h"
#include "test/unit/gate_fixture.h"

#define DAY (24 * HOUR)

#define ORDERED(keys) "'allocations': [{'name': 'a', 'order': 'priority', " keys "}]"
#define HUNDRED "'default': {'core_hours': 100}"
#define TREE                                                                                       \
    "'accounts': {'science': {}, 'physics': {'parent': 'science', 'users': '*'},"                  \
    " 'biology': {'parent': 'science', 'users': '*'}, 'arts': {'users': '*'}}, "

/* Each of these jobs has one core, so it costs as many core-hours as it is long. */
static bool waits_as(const struct context *context, const char *user, uint32_t id,
                     const char *words, const char *reason)
{
    g_auto(queued_t) queued = ranked_of(context, id, words);
    queued.components->job->user = user;
    struct obstacle obstacle;
    bool waits = has_to_wait(context, &queued, &obstacle);
    if (waits && reason)
        assert_obstacle(context, &obstacle, reason);
    return waits;
}

static bool waits(const struct context *context, uint32_t id, const char *words)
{
    return waits_as(context, "alice", id, words, NULL);
}

/* Whether a job that ranks below all others could start now. It is not left in line. */
static bool passes_as(const struct context *context, const char *user, const char *words)
{
    bool passes = !waits_as(context, user, 1000, words, NULL);
    order_withdraw(context->order, 1000);
    return passes;
}

static bool passes(const struct context *context, const char *words)
{
    return passes_as(context, "alice", words);
}

static void use_up(const struct context *context, const char *words)
{
    struct run *run = start_run(context, 900, words);
    end_run(context, run, run->progress.limit);
}

static void what_running_jobs_give_back_is_kept(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(ORDERED(HUNDRED));
    struct run *run = start_run(&context, 1, "time=60:00:00");
    assert_true(waits(&context, 10, "time=80:00:00"));
    assert_true(waits_as(&context, "alice", 11, "time=1:00:00",
                         "a: the core-hours that alice has left are kept for job 10, which ranks "
                         "higher and which this job could delay"));
    assert_false(waits(&context, 9, "time=1:00:00"));
    assert_true(passes(&context, "account=other time=1:00:00"));

    /* It stays kept while the job waits for nodes, and the rest is free. */
    end_run(&context, run, 10 * HOUR);
    assert_false(waits(&context, 10, "time=80:00:00"));
    order_withdraw(context.order, 11);
    assert_true(passes(&context, "time=10:00:00"));
    assert_false(passes(&context, "time=10:01:00"));
    assert_false(passes(&context, "time=20:00:00 time-min=1"));
}

static void under_any_and_demote_nothing_is_kept(void **state G_GNUC_UNUSED)
{
    const char *policies[] = {
        "'allocations': [{'name': 'a', " HUNDRED "}]",
        ORDERED(HUNDRED ", 'exhausted': 'demote', 'demote_to': {'cpu': 'smt'}")};
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        g_auto(context_t) context = context_create(policies[i]);
        start_run(&context, 1, "time=60:00:00");
        waits(&context, 10, "time=80:00:00");
        assert_true(passes(&context, "time=1:00:00"));
    }
}

static void hours_that_cannot_help_it_are_free_but_not_the_next_months(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(ORDERED(HUNDRED));
    use_up(&context, "time=60:00:00");
    context.now = FEBRUARY - 10 * HOUR;
    assert_true(waits(&context, 10, "tasks=16 time=6:00:00"));
    assert_true(passes(&context, "tasks=4 time=10:00:00"));
    assert_true(passes(&context, "time=14:00:00"));
    assert_false(passes(&context, "time=14:01:00"));
    context.now = FEBRUARY;
    assert_false(passes(&context, "time=5:00:00"));
    assert_false(waits(&context, 10, "tasks=16 time=6:00:00"));
}

static void hours_are_saved_up_where_they_carry_over(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(ORDERED(HUNDRED ", 'carry_over': 1"));
    use_up(&context, "time=60:00:00");
    assert_true(waits(&context, 10, "time=130:00:00"));
    assert_true(passes(&context, "time=10:00:00"));
    assert_false(passes(&context, "time=10:01:00"));
}

static void nothing_is_kept_for_a_job_that_can_never_be_paid_for(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(ORDERED(HUNDRED));
    start_run(&context, 1, "time=60:00:00");
    assert_true(waits(&context, 10, "time=101:00:00"));
    assert_false(order_has(context.order, 10));
    assert_true(waits(&context, 11, "time=80:00:00"));
    assert_true(order_standing(context.order, 11).is_keeper);
}

static void a_parents_hours_are_kept_from_all_under_it(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        TREE ORDERED("'accounts': {'science': {'core_hours': 100}, 'arts': {'core_hours': 100}}"));
    start_run(&context, 1, "account=biology time=60:00:00");
    assert_true(waits(&context, 10, "account=physics time=80:00:00"));
    assert_true(waits_as(&context, "bob", 11, "account=biology time=1:00:00",
                         "a: the core-hours that science, which biology is under, has left are "
                         "kept for job 10, which ranks higher and which this job could delay"));
    assert_true(passes(&context, "account=arts time=1:00:00"));
}

static void a_members_wait_holds_back_colleagues_only_for_the_account(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(TREE ORDERED(
        "'accounts': {'physics': {'core_hours': 100, 'members': {'alice': {'core_hours': 40}}}}"));
    start_run(&context, 1, "account=physics time=30:00:00");
    assert_true(waits(&context, 10, "account=physics time=20:00:00"));
    assert_true(waits_as(&context, "alice", 11, "account=physics time=1:00:00",
                         "a: the core-hours that alice, as a member of physics, has left are kept "
                         "for job 10, which ranks higher and which this job could delay"));
    assert_true(passes_as(&context, "bob", "account=physics time=50:00:00"));
    assert_false(passes_as(&context, "bob", "account=physics time=50:01:00"));
    assert_true(waits_as(&context, "bob", 12, "account=physics time=71:00:00", NULL));
    assert_true(order_standing(context.order, 12).is_keeper);
}

#define AWARDS(next)                                                                               \
    ORDERED("'period': 'award', 'accounts': {'alice': {'awards': [{'start': '2027-01-01', "        \
            "'end': '2027-01-10', 'core_hours': 100}" next "]}}")

static void the_last_award_is_kept_only_while_it_may_be_enough(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(AWARDS(""));
    struct run *run = start_run(&context, 1, "time=60:00:00");
    assert_true(waits(&context, 10, "time=80:00:00"));
    assert_false(passes(&context, "time=1:00:00"));
    context.now += 21 * HOUR;
    meter_advance(
        context.meter, run,
        (struct run_progress){.seconds = 21 * HOUR, .until = context.now, .limit = 60 * HOUR},
        context.now);
    assert_true(passes(&context, "time=1:00:00"));
    assert_true(waits(&context, 10, "time=80:00:00"));
    assert_false(order_has(context.order, 10));
}

static void the_first_to_wait_for_an_award_gets_it(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create(AWARDS(", {'start': '2027-01-21', 'end': '2027-06-30', 'core_hours': 100}"));
    context.now += 15 * DAY;
    assert_true(waits(&context, 10, "time=80:00:00"));
    context.now += 5 * DAY;
    assert_true(passes(&context, "time=20:00:00"));
    assert_false(passes(&context, "time=21:00:00"));
}

#define CAP "'caps': [{'name': 'c', 'order': 'priority', 'max': {'cpus': 16}}], "

static void jobs_that_fill_the_gap_under_a_cap_leave_the_hours(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(CAP ORDERED(HUNDRED));
    start_run(&context, 1, "time=10:00:00");
    assert_true(waits(&context, 10, "tasks=16 time=5:00:00"));
    assert_true(passes(&context, "tasks=2 time=5:00:00"));
    assert_false(passes(&context, "tasks=3 time=5:00:00"));
}

static void a_job_that_waits_for_next_month_leaves_the_cap_until_then(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        CAP ORDERED(HUNDRED ", 'when': {'partition': 'cpu'}"));
    use_up(&context, "time=60:00:00");
    start_run(&context, 1, "partition=gpu time=10:00:00");
    assert_true(waits(&context, 10, "tasks=16 time=5:00:00"));
    assert_true(passes(&context, "partition=gpu time=31-0"));
    assert_false(passes(&context, "partition=gpu time=32-0"));
    assert_true(waits(&context, 11, "partition=gpu tasks=16 time=60"));
    assert_false(passes(&context, "partition=gpu time=11:00:00"));
}

#define TRIALS 400

/* The figures of the policy below, and who draws on each. */
static const struct {
    const char *account, *user; /* NULL for any */
    int hours;
} figures[] = {{NULL, NULL, 100}, {"physics", NULL, 70}, {"biology", NULL, 60}, {"physics", "alice", 45}};

#define FIGURES G_N_ELEMENTS(figures)
#define FACULTY                                                                                    \
    TREE ORDERED("'accounts': {'science': {'core_hours': 100}, 'biology': {'core_hours': 60}, "    \
                 "'physics': {'core_hours': 70, 'members': {'alice': {'core_hours': 45}}}}")

struct draw {
    const char *account, *user;
    int hours;
    char words[64];
};

static struct draw draw_job(GRand *random, int most)
{
    struct draw job = {g_rand_boolean(random) ? "physics" : "biology",
                       g_rand_boolean(random) ? "alice" : "bob",
                       g_rand_int_range(random, 1, most + 1), ""};
    g_snprintf(job.words, sizeof job.words, "account=%s time=%d", job.account, job.hours * 60);
    return job;
}

static bool draws_on(const struct draw *job, size_t figure)
{
    return (!figures[figure].account || g_str_equal(figures[figure].account, job->account)) &&
           (!figures[figure].user || g_str_equal(figures[figure].user, job->user));
}

/* Starts some of alice's jobs and ends about half. Takes them off `unused`, once they have ended,
 * and off `available` in any case. */
static void make_history(const struct context *context, GRand *random, int *unused, int *available)
{
    for (size_t f = 0; f < FIGURES; f++)
        unused[f] = available[f] = figures[f].hours;
    for (uint32_t id = 1; id <= 5; id++) {
        struct draw job = draw_job(random, 20);
        job.user = "alice";
        struct run *run = start_run(context, id, job.words);
        bool ended = g_rand_boolean(random);
        if (ended)
            end_run(context, run, job.hours * HOUR);
        for (size_t f = 0; f < FIGURES; f++) {
            available[f] -= job.hours * draws_on(&job, f);
            unused[f] -= job.hours * draws_on(&job, f) * ended;
        }
    }
}

static void a_job_is_held_back_exactly_when_a_recount_says_so(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int held_back = 0;
    int let_past = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        g_auto(context_t) context = context_create(FACULTY);
        int unused[FIGURES];
        int available[FIGURES];
        make_history(&context, random, unused, available);
        struct draw first = draw_job(random, 45);
        struct draw second = draw_job(random, 15);
        bool first_waits = false;
        bool first_may_fit = true;
        bool second_fits = true;
        bool both_fit = true;
        for (size_t f = 0; f < FIGURES; f++) {
            first_waits |= draws_on(&first, f) && first.hours > available[f];
            first_may_fit &= !draws_on(&first, f) || first.hours <= unused[f];
            second_fits &= !draws_on(&second, f) || second.hours <= available[f];
            both_fit &= !draws_on(&first, f) || !draws_on(&second, f) ||
                        first.hours + second.hours <= available[f];
        }
        bool delays = first_waits && first_may_fit && !both_fit;
        assert_int_equal(waits_as(&context, first.user, 10, first.words, NULL), first_waits);
        assert_int_equal(passes_as(&context, second.user, second.words), second_fits && !delays);
        held_back += second_fits && delays;
        let_past += second_fits && first_waits && !delays;
    }
    assert_true(held_back > TRIALS / 50 && let_past > TRIALS / 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_running_jobs_give_back_is_kept),
        cmocka_unit_test(under_any_and_demote_nothing_is_kept),
        cmocka_unit_test(hours_that_cannot_help_it_are_free_but_not_the_next_months),
        cmocka_unit_test(hours_are_saved_up_where_they_carry_over),
        cmocka_unit_test(nothing_is_kept_for_a_job_that_can_never_be_paid_for),
        cmocka_unit_test(a_parents_hours_are_kept_from_all_under_it),
        cmocka_unit_test(a_members_wait_holds_back_colleagues_only_for_the_account),
        cmocka_unit_test(the_last_award_is_kept_only_while_it_may_be_enough),
        cmocka_unit_test(the_first_to_wait_for_an_award_gets_it),
        cmocka_unit_test(jobs_that_fill_the_gap_under_a_cap_leave_the_hours),
        cmocka_unit_test(a_job_that_waits_for_next_month_leaves_the_cap_until_then),
        cmocka_unit_test(a_job_is_held_back_exactly_when_a_recount_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
