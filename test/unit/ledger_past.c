/* Past runs from Slurm's accounting count once, however they overlap what the ledger has. */
#include "test/unit/ledger_fixture.h"

#include "lib/ledger/past.h"

/* A record from hour `from` of January to hour `to`, on so many cores. */
static struct ledger_past record(int from, int to, double cores, bool resized)
{
    struct ledger_past past = {.entry = ended(1, JANUARY + from * HOUR, (to - from) * HOUR)};
    past.entry.price.per_hour.of[UNIT_CORE_HOURS] = cores;
    past.entry.ended = !resized;
    return past;
}

static int64_t import(struct ledger *ledger, struct ledger_past past)
{
    assert_true(ledger_import(ledger, &past, 1, false, NULL));
    return past.added / HOUR;
}

static void importing_twice_adds_nothing(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(import(f->ledger, record(0, 2, 8, false)), 2);
    assert_int_equal(import(f->ledger, record(0, 2, 8, false)), 0);
    assert_close(core_hours(f->ledger, january), 16);
}

static void a_trial_says_what_is_new_and_writes_nothing(void **state)
{
    struct fixture *f = *state;
    struct ledger_past past = record(0, 2, 8, false);
    assert_true(ledger_import(f->ledger, &past, 1, true, NULL));
    assert_int_equal(past.added, 2 * HOUR);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM runs"), 0);
}

static void a_requeued_jobs_records_are_runs_of_one_job(void **state)
{
    struct fixture *f = *state;
    import(f->ledger, record(0, 1, 8, false));
    assert_int_equal(import(f->ledger, record(1, 2, 8, false)), 1);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM runs"), 2);
}

static void a_jobs_records_are_one_job_in_any_order(void **state)
{
    struct fixture *f = *state;
    static const int orders[][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                    {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    int jobs = 0;
    for (int resized = 0; resized < 2; resized++) {
        for (size_t order = 0; order < G_N_ELEMENTS(orders); order++) {
            jobs++;
            for (int i = 0; i < 6; i++) {
                int hour = orders[order][i % 3];
                struct ledger_past past = record(hour, hour + 1, 8, resized && hour < 2);
                past.entry.job_id = (uint32_t)jobs;
                import(f->ledger, past);
            }
            assert_int_equal(total_of(f->ledger, NULL, january).jobs, jobs);
            assert_close(core_hours(f->ledger, january), 24 * jobs);
        }
    }
}

static void a_resized_jobs_records_are_one_run_at_each_size(void **state)
{
    struct fixture *f = *state;
    for (int round = 0; round < 2; round++) {
        import(f->ledger, record(0, 1, 8, true));
        import(f->ledger, record(1, 3, 4, true));
        import(f->ledger, record(1, 3, 4, true));
        import(f->ledger, record(3, 6, 2, false));
        assert_close(core_hours(f->ledger, january), 8 + 8 + 6);
    }
    assert_int_equal(sql(f->path, "SELECT count(*) FROM runs"), 1);
}

static void a_resized_job_that_was_metered_adds_nothing(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, 3 * HOUR));
    assert_int_equal(import(f->ledger, record(1, 3, 4, false)), 0);
    assert_int_equal(import(f->ledger, record(0, 1, 8, true)), 0);
}

static void a_run_that_is_being_metered_is_left_to_the_controller(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, JANUARY, HOUR));
    assert_int_equal(import(f->ledger, record(0, 2, 8, true)), 0);
    assert_int_equal(import(f->ledger, record(2, 3, 4, false)), 0);
    assert_int_equal(write_one(f->ledger, ended(1, JANUARY, 3 * HOUR)), 2 * HOUR);
}

static void the_controller_carries_on_a_run_imported_up_to_its_resize(void **state)
{
    struct fixture *f = *state;
    import(f->ledger, record(0, 1, 16, true));
    assert_int_equal(write_one(f->ledger, ended(1, JANUARY, 3 * HOUR)), 2 * HOUR);
    assert_close(core_hours(f->ledger, january), 32);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
}

static void a_run_whose_end_the_controller_missed_is_completed(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, JANUARY, HOUR));
    reopen(f);
    assert_true(ledger_end_forgotten(f->ledger, NULL));
    assert_int_equal(import(f->ledger, record(0, 5, 8, false)), 4);
    assert_close(core_hours(f->ledger, january), 40);
}

static void a_start_with_two_readings_matches_by_either(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY + HOUR, 600));
    struct ledger_past past = {.entry = ended(1, JANUARY, 600), .other_start = JANUARY + HOUR};
    assert_true(ledger_import(f->ledger, &past, 1, false, NULL));
    assert_true(past.known);
    assert_int_equal(past.added, 0);
}

static void records_from_another_zone_are_told_from_a_repeating_job(void **state)
{
    struct fixture *f = *state;
    struct ledger_past shifted = record(5, 6, 8, false);
    struct ledger_likeness likeness = {0};
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    assert_true(ledger_compare(f->ledger, &shifted, 1, &likeness, NULL));
    assert_int_equal(likeness.shifted, 1);
    assert_int_equal(likeness.shift, 5 * HOUR);

    import(f->ledger, record(2, 3, 8, false));
    likeness = (struct ledger_likeness){0};
    assert_true(ledger_compare(f->ledger, &shifted, 1, &likeness, NULL));
    assert_int_equal(likeness.shifted, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(importing_twice_adds_nothing),
        LEDGER_TEST(a_trial_says_what_is_new_and_writes_nothing),
        LEDGER_TEST(a_requeued_jobs_records_are_runs_of_one_job),
        LEDGER_TEST(a_jobs_records_are_one_job_in_any_order),
        LEDGER_TEST(a_resized_jobs_records_are_one_run_at_each_size),
        LEDGER_TEST(a_resized_job_that_was_metered_adds_nothing),
        LEDGER_TEST(a_run_that_is_being_metered_is_left_to_the_controller),
        LEDGER_TEST(the_controller_carries_on_a_run_imported_up_to_its_resize),
        LEDGER_TEST(a_run_whose_end_the_controller_missed_is_completed),
        LEDGER_TEST(a_start_with_two_readings_matches_by_either),
        LEDGER_TEST(records_from_another_zone_are_told_from_a_repeating_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
