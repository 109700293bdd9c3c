/* Allocations and the meter, on a real ledger: what is used and committed, and who must wait. */
#include "test/unit/meter_fixture.h"

#include "lib/query/statement.h"
#include "lib/util/text.h"

static int set_up(void **state)
{
    *state = scene_create("'allocations': [{'name': 'monthly', 'default': {'core_hours': 100}}], "
                          "'rates': [{'when': {'partition': ['cheap']}, 'factor': 0.1}]",
                          JANUARY);
    return 0;
}

static int tear_down(void **state)
{
    scene_destroy(*state);
    return 0;
}

static struct run *begin(struct scene *scene, uint32_t id, const char *partition, int64_t cores,
                         time_t start, int64_t limit)
{
    struct job_facts facts = {.user = "alice", .account = "physics", .partition = partition};
    return begin_run(scene, id, facts, cores, start, limit);
}

static void advance(struct scene *scene, struct run *run, int64_t seconds, time_t until, bool ended)
{
    struct run_progress progress = {
        .seconds = seconds, .until = until, .limit = run->progress.limit, .ended = ended};
    meter_advance(scene->meter, run, progress, until);
}

static struct balance balance_at(const struct scene *scene, time_t at)
{
    struct balance balance;
    assert_true(allocation_balance(&scene->meter->usage_source,
                                   scene->policy->allocations->pdata[0], "physics", at, &balance));
    return balance;
}

static enum cover cover_for(const struct scene *scene, double cores, int64_t hours, time_t start)
{
    struct context context = scene_context(scene, start);
    struct spending job = {.facts = &(struct job_facts){.user = "alice", .account = "physics"},
                           .price.per_hour.of[UNIT_CORE_HOURS] = cores,
                           .minutes = hours * 60};
    return allocation_shortfall(&context, scene->policy->allocations->pdata[0], &job, 1, start)
        .cover;
}

static void a_run_across_a_boundary_commits_and_uses_hours_on_both_sides(void **state)
{
    struct scene *scene = *state;
    struct run *run = begin(scene, 1, "cpu", 8, FEBRUARY - 2 * HOUR, 5 * HOUR);
    assert_hours(balance_at(scene, JANUARY).committed.of[UNIT_CORE_HOURS], 16);
    assert_hours(balance_at(scene, FEBRUARY).committed.of[UNIT_CORE_HOURS], 24);
    advance(scene, run, 4 * HOUR, FEBRUARY + 2 * HOUR, true);
    assert_hours(balance_at(scene, JANUARY).used.of[UNIT_CORE_HOURS], 16);
    assert_hours(balance_at(scene, FEBRUARY).used.of[UNIT_CORE_HOURS], 16);
    assert_hours(balance_at(scene, FEBRUARY).available.of[UNIT_CORE_HOURS], 84);
}

static void a_job_fits_to_the_last_hour_and_in_each_period(void **state)
{
    struct scene *scene = *state;
    begin(scene, 1, "cpu", 9, FEBRUARY, 10 * HOUR);
    assert_int_equal(cover_for(scene, 1, 10, FEBRUARY), COVER_ENOUGH);
    assert_int_equal(cover_for(scene, 1, 11, FEBRUARY), COVER_SHORT);
    assert_int_equal(cover_for(scene, 1, 60, FEBRUARY - 50 * HOUR), COVER_ENOUGH);
    assert_int_equal(cover_for(scene, 1, 61, FEBRUARY - 50 * HOUR), COVER_SHORT);
    assert_int_equal(cover_for(scene, 1, 1, JANUARY - 1), COVER_UNKNOWN);
}

static void a_grant_counts_in_its_own_period_and_allocation(void **state)
{
    struct scene *scene = *state;
    struct ledger_grant grants[] = {
        {.account = "physics", .allocation = "monthly", .period_start = JANUARY, .hours = {{-30}}},
        {.account = "physics", .allocation = "other", .period_start = JANUARY, .hours = {{7}}},
    };
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_ptr_array_add(list, &grants[0]);
    g_ptr_array_add(list, &grants[1]);
    usage_totals_set_grants(scene->meter->totals, grants_create(list));
    assert_hours(balance_at(scene, JANUARY).granted.of[UNIT_CORE_HOURS], 70);
    assert_hours(balance_at(scene, FEBRUARY).granted.of[UNIT_CORE_HOURS], 100);
}

static void a_statement_says_when_the_hours_run_out(void **state)
{
    struct scene *scene = *state;
    advance(scene, begin(scene, 1, "cpu", 1, JANUARY, 24 * HOUR), 10 * HOUR, JANUARY + 10 * HOUR,
            true);
    time_t now = JANUARY + 24 * HOUR;
    struct statement statement = {.meter = scene->meter, .span = {now, now + 1}, .now = now};
    g_autoptr(json_t) balances = json_array();
    assert_true(statement_add(&statement, "physics", balances));
    const char *runs_out = NULL;
    double used = 0;
    assert_int_equal(json_unpack(balances, "[{s:{s:s}, s:{s:n}, s:[{s:f}]}!]", "core_hours",
                                 "runs_out", &runs_out, "gpu_hours", "granted", "users",
                                 "core_hours", &used),
                     0);
    assert_string_equal(runs_out, "2027-01-11T00:00:00+00:00");
    assert_hours(used, 10);
}

static void a_table_is_read_again_if_a_new_zone_moves_any_of_its_periods(void **state)
{
    struct scene *scene = *state;
    /* London keeps UTC until March. */
    struct policy *london = example_policy("'timezone': 'Europe/London'");
    struct policy *reykjavik = example_policy("'timezone': 'Atlantic/Reykjavik'");
    assert_false(usage_table_is(scene->meter->totals->overall, london, NULL));
    assert_true(usage_table_is(scene->meter->totals->overall, reykjavik, NULL));
    policy_unref(london);
    policy_unref(reykjavik);
}

static void run_briefly(struct scene *scene, uint32_t first_id, uint32_t count)
{
    for (uint32_t id = first_id; id < first_id + count; id++) {
        struct run *run = begin(scene, id, "cpu", 1, JANUARY, HOUR);
        advance(scene, run, 1, JANUARY + 1, true);
        meter_revoke(scene->meter, run);
    }
}

static void runs_that_end_during_a_failing_write_count_toward_the_limit(void **state)
{
    struct scene *scene = *state;
    run_briefly(scene, 1, UNWRITTEN_MAX - 1);
    GPtrArray *batch = meter_take(scene->meter);
    run_briefly(scene, UNWRITTEN_MAX, 10);
    meter_put_back(scene->meter, batch);
    assert_int_equal(scene->meter->segments->len, UNWRITTEN_MAX);
    assert_int_equal(scene->meter->dropped, 9);
}

/* It would stay open for good, and an import leaves an open run alone. */
static void the_end_of_a_run_that_the_ledger_has_is_kept_past_the_limit(void **state)
{
    struct scene *scene = *state;
    struct run *run = begin(scene, 1, "cpu", 1, JANUARY, 9 * HOUR);
    advance(scene, run, HOUR, JANUARY + HOUR, false);
    meter_cut(scene->meter);
    assert_false(write_ledger(scene));
    run_briefly(scene, 2, UNWRITTEN_MAX);
    advance(scene, run, 2 * HOUR, JANUARY + 2 * HOUR, true);
    assert_int_equal(scene->meter->dropped, 0);
    g_ptr_array_remove_range(scene->meter->segments, 0, UNWRITTEN_MAX);
    assert_false(write_ledger(scene));
    read_totals(scene, JANUARY);
    assert_hours(balance_at(scene, JANUARY).used.of[UNIT_CORE_HOURS], 2);
}

/* Runs start, pause and end at random, while the ledger is written and the totals read at random.
 */
static void the_totals_are_always_what_has_run_however_they_are_written_and_read(void **state)
{
    struct scene *scene = *state;
    enum {
        SLOTS = 6
    };
    struct run *runs[SLOTS] = {0};
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    double expected[2] = {0};
    int64_t jobs = 0;
    time_t now = FEBRUARY - 200 * HOUR;
    for (uint32_t step = 1; step <= 800; step++) {
        time_t from = now;
        now += g_rand_int_range(random, 0, 3600);
        for (int i = 0; i < SLOTS; i++) {
            if (!runs[i] || g_rand_int_range(random, 0, 4) == 0)
                continue;
            double price = runs[i]->spec->price.per_hour.of[UNIT_CORE_HOURS] / HOUR;
            expected[0] += price * (double)MAX(MIN(now, FEBRUARY) - from, 0);
            expected[1] += price * (double)MAX(now - MAX(from, FEBRUARY), 0);
            bool ends = g_rand_int_range(random, 0, 5) == 0 || step > 750;
            advance(scene, runs[i], runs[i]->progress.seconds + now - from, now, ends);
            runs[i] = ends ? NULL : runs[i];
        }
        int slot = g_rand_int_range(random, 0, SLOTS);
        if (!runs[slot] && step < 700) {
            runs[slot] = begin(scene, step, slot % 2 ? "cheap" : "cpu", slot + 1, now, 99 * HOUR);
            jobs++;
        }
        int chore = g_rand_int_range(random, 0, 12);
        if (chore == 0)
            meter_cut(scene->meter);
        else if (chore == 1)
            assert_false(write_ledger(scene));
        else if (chore == 2)
            read_totals(scene, JANUARY);
        assert_hours(balance_at(scene, JANUARY).used.of[UNIT_CORE_HOURS], expected[0]);
        assert_hours(balance_at(scene, FEBRUARY).used.of[UNIT_CORE_HOURS], expected[1]);
    }
    const struct usage_source *usage_source = &scene->meter->usage_source;
    assert_int_equal(usage_source->usage(usage_source->user_data, "alice", JANUARY).jobs +
                         usage_source->usage(usage_source->user_data, "alice", FEBRUARY).jobs,
                     jobs);
    assert_true(balance_at(scene, FEBRUARY).committed.of[UNIT_CORE_HOURS] == 0);
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        scene_test(a_run_across_a_boundary_commits_and_uses_hours_on_both_sides),
        scene_test(a_job_fits_to_the_last_hour_and_in_each_period),
        scene_test(a_grant_counts_in_its_own_period_and_allocation),
        scene_test(a_statement_says_when_the_hours_run_out),
        scene_test(a_table_is_read_again_if_a_new_zone_moves_any_of_its_periods),
        scene_test(runs_that_end_during_a_failing_write_count_toward_the_limit),
        scene_test(the_end_of_a_run_that_the_ledger_has_is_kept_past_the_limit),
        scene_test(the_totals_are_always_what_has_run_however_they_are_written_and_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
