/* Refunds, transfers, charges and new prices, and how they combine. */
#include "test/unit/ledger_correcting.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SU_BY(tariff) "'units': {'su': {'charge': [{" tariff "}]}}"

static const struct period always = {0, INSTANT_MAX};

static int64_t reprice_by(struct ledger *ledger, const char *keys, struct period period)
{
    struct ledger_repricing repricing = repricing_by(keys, period);
    int64_t runs = reprice(ledger, &repricing);
    repricing_clear(&repricing);
    return runs;
}

static void a_refund_counts_in_the_periods_of_the_run_and_is_never_repeated(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, FEBRUARY - HOUR, 4 * HOUR));
    assert_int_equal(refund(f->ledger, 1, 25), 1);
    assert_close(core_hours(f->ledger, january), 6);
    assert_close(core_hours(f->ledger, february), 18);

    g_autoptr(GBytes) before = contents(f->path);
    assert_int_equal(refund(f->ledger, 1, 25), 0);
    assert_int_equal(refund(f->ledger, 1, 10), 0);
    assert_contents(f->path, before);
    assert_int_equal(refund(f->ledger, 1, 100), 1);
    assert_close(core_hours(f->ledger, always), 0);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
    assert_corrections(f->ledger, january,
                       "refund by root (Test) of '' in physics: 1 runs, -8 core-hours, 0 SU\n"
                       "refund by root (Test) of '' in physics: 1 runs, -24 core-hours, 0 SU\n");
    assert_corrections(f->ledger, (struct period){MARCH, INSTANT_MAX}, "");
}

static void a_refund_takes_in_an_arrays_tasks_and_all_runs_but_one_in_progress(void **state)
{
    struct fixture *f = *state;
    struct ledger_entry runs[] = {ended(5, JANUARY, HOUR), ended(6, JANUARY, HOUR),
                                  running(6, FEBRUARY, HOUR)};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        runs[i].array_job_id = 4;
        write_one(f->ledger, runs[i]);
    }
    write_one(f->ledger, ended(7, JANUARY, HOUR));
    assert_int_equal(refund(f->ledger, 4, 100), 2);
    assert_close(core_hours(f->ledger, january), 8);
    assert_close(core_hours(f->ledger, february), 8);
}

static void a_refund_includes_the_minimum_and_units_that_the_policy_has_dropped(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, in_su(ended(1, JANUARY, 60), 4, 900));
    assert_int_equal(refund(f->ledger, 1, 50), 1);
    ledger_use_units(f->ledger, &with_su);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0.5);
}

static void add_seconds(const struct ledger_span *span, void *seconds)
{
    *(int64_t *)seconds += ledger_span_seconds(span);
}

static int64_t seconds_of(struct ledger *ledger, const char *account)
{
    int64_t seconds = 0;
    struct ledger_scan scan = {
        .period = always, .each = add_seconds, .user_data = &seconds, .account = account};
    assert_true(ledger_scan(ledger, &scan, NULL));
    return seconds;
}

static void note_run(const struct ledger_run *run, void *text)
{
    g_string_printf(text, "%s %g", run->account, run->cost.of[SU]);
}

static void a_transfer_moves_the_cost_the_time_and_the_count_and_can_be_undone(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    write_one(f->ledger, in_su(ended(1, JANUARY, 450), 4, 900));
    assert_int_equal(transfer(f->ledger, 1, "biology"), 1);
    assert_int_equal(transfer(f->ledger, 1, "biology"), 0);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    assert_close(hours_of(f->ledger, "biology", SU, january), 1);
    assert_int_equal(total_of_account(f->ledger, "physics", january).jobs, 0);
    assert_int_equal(total_of_account(f->ledger, "biology", january).jobs, 1);
    assert_int_equal(seconds_of(f->ledger, "physics"), 0);
    assert_int_equal(seconds_of(f->ledger, "biology"), 450);

    assert_int_equal(refund(f->ledger, 1, 25), 1);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_true(ledger_recent(f->ledger, "alice", 1, note_run, text, NULL));
    assert_string_equal(text->str, "biology 0.75");

    assert_int_equal(transfer(f->ledger, 1, "physics"), 1);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0.75);
    assert_close(hours_of(f->ledger, "biology", SU, january), 0);
    assert_int_equal(seconds_of(f->ledger, "physics"), 450);
}

static void a_charge_counts_everywhere_unless_it_names_a_partition_and_once_for_its_id(void **state)
{
    struct fixture *f = *state;
    struct ledger_charge charge = {.facts = {.account = "physics"}, .hours = {{10}}, .at = JANUARY};
    struct ledger_request request = test_request;
    request.id = "res-1";
    for (int i = 0; i < 3; i++) {
        if (i == 2) {
            request.id = NULL;
            charge.facts.partition = "cpu";
        }
        bool repeated;
        g_auto(ledger_result_t) result = {0};
        assert_true(ledger_charge(f->ledger, &request, &charge, &repeated, &result, NULL));
        assert_int_equal(repeated, i == 1);
    }
    assert_close(core_hours(f->ledger, january), 20);
    struct ledger_total on_gpus = total_of(f->ledger, "{\"partition\": [\"gpu\"]}", january);
    assert_close(on_gpus.seconds.of[UNIT_CORE_HOURS], 10 * HOUR);
    assert_int_equal(on_gpus.jobs, 0);
    assert_int_equal(seconds_of(f->ledger, "physics"), 0);
    assert_int_equal(reprice_by(f->ledger, "'rates': [{'factor': 2}]", always), 0);
}

static void a_reprice_changes_only_the_seconds_in_its_period(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, FEBRUARY - HOUR, 3 * HOUR));
    assert_int_equal(reprice_by(f->ledger, "'rates': [{'factor': 2}]", february), 1);
    assert_int_equal(reprice_by(f->ledger, "'rates': [{'factor': 2}]", february), 0);
    assert_close(core_hours(f->ledger, january), 8);
    assert_close(core_hours(f->ledger, february), 32);
    assert_int_equal(refund(f->ledger, 1, 50), 1);
    assert_close(core_hours(f->ledger, january), 4);
    assert_close(core_hours(f->ledger, february), 16);
}

static void a_reprice_keeps_the_refunded_share_and_the_account_and_sets_the_minimum(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, 450));
    struct ledger_entry failed = ended(2, JANUARY, HOUR);
    failed.refunded = true;
    write_one(f->ledger, failed);
    refund(f->ledger, 1, 25);
    transfer(f->ledger, 1, "biology");

    reprice_by(f->ledger, SU_BY("'per_hour': 'cores', 'minimum_time': '30:00'"), always);
    assert_close(hours_of(f->ledger, "biology", SU, january), 3);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    reprice_by(f->ledger, SU_BY("'per_hour': 'cores'"), always);
    assert_close(hours_of(f->ledger, "biology", SU, january), 0.75);
    assert_close(hours_of(f->ledger, "biology", UNIT_CORE_HOURS, january), 0.75);
}

static void a_run_that_cost_nothing_stays_refunded_when_it_is_repriced(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    reprice_by(f->ledger, "'rates': [{'factor': 0}]", always);
    assert_int_equal(refund(f->ledger, 1, 75), 1);
    assert_int_equal(refund(f->ledger, 1, 75), 0);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM corrections"), 2);
    reprice_by(f->ledger, "'rates': []", always);
    assert_close(core_hours(f->ledger, january), 2);
}

static void a_reprice_has_each_spans_memory_and_gpus_by_type(void **state)
{
    struct fixture *f = *state;
    struct ledger_entry entry = ended(1, JANUARY, HOUR);
    entry.size.total_memory = 10240;
    gpu_list_add(&entry.size.gpus, "a100", 2);
    gpu_list_add_part(&entry.size.gpus, "l40", 0.25);
    write_one(f->ledger, entry);
    reprice_by(f->ledger,
               "'gpus': {'a100': {'charge': 3}}, " SU_BY("'per_hour': 'memory_gb + gpus'"), always);
    assert_close(hours_of(f->ledger, "physics", SU, january), 16.25);
}

/* Its two runs with GPUs had 2 GB, and one GPU that counted for a quarter. */
static void a_reprice_of_format_1_takes_gpus_for_what_they_counted_then(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    struct ledger_repricing repricing =
        repricing_by(SU_BY("'per_hour': 'memory_gb + 4 * gpus'"), always);
    assert_int_equal(reprice(f->ledger, &repricing), 2);
    assert_int_equal(repricing.gpus_as_charged, 2);
    assert_close(hours_of(f->ledger, "biology", SU, january), 6);
    assert_close(hours_of(f->ledger, "biology", UNIT_GPU_HOURS, january), 0.5);
    assert_int_equal(reprice(f->ledger, &repricing), 0);
    repricing_clear(&repricing);
}

static void a_reprice_takes_in_a_running_jobs_closed_spans_and_tells_of_the_open_one(void **state)
{
    struct fixture *f = *state;
    struct ledger_repricing repricing = repricing_by(SU_BY("'per_hour': 'cores'"), always);
    write_one(f->ledger, running(1, JANUARY, HOUR));
    assert_int_equal(reprice(f->ledger, &repricing), 0);
    assert_int_equal(repricing.still_running, 1);

    repricing.still_running = 0;
    write_one(f->ledger, in_su(running(1, JANUARY, 2 * HOUR), 8, 0));
    assert_int_equal(reprice(f->ledger, &repricing), 1);
    assert_int_equal(repricing.still_running, 0);
    assert_close(hours_of(f->ledger, "physics", SU, january), 16);

    struct ledger_entry failed = in_su(ended(1, JANUARY, 3 * HOUR), 8, 0);
    failed.refunded = true;
    write_one(f->ledger, failed);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    repricing_clear(&repricing);
}

static void a_dry_run_counts_the_same_and_leaves_even_an_older_file_as_it_is(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    g_autoptr(GBytes) before = contents(f->path);
    test_request.dry_run = true;
    int64_t runs[] = {
        refund(f->ledger, 2, 100), transfer(f->ledger, 1, "biology"),
        reprice_by(f->ledger, SU_BY("'per_hour': '1', 'minimum_time': '9:00:00'"), always)};
    test_request.dry_run = false;
    assert_memory_equal(runs, ((int64_t[]){2, 1, 4}), sizeof runs);
    assert_contents(f->path, before);
}

static void refund_last_run(double fraction, void *other)
{
    struct ledger_request during = test_request;
    test_request.progress = NULL;
    if (fraction > 0 && fraction < 1)
        refund(other, 9000, 50);
    test_request = during;
}

static void a_reprice_lets_others_write_and_sees_what_they_corrected(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 9000);
    struct ledger *other = ledger_open_waiting(f->path, false, 0, NULL);
    test_request.progress = refund_last_run;
    test_request.user_data = other;
    assert_int_equal(reprice_by(f->ledger, "'rates': [{'factor': 2}]", always), 9000);
    test_request.progress = NULL;
    ledger_close(other);
    assert_close(core_hours(f->ledger, january), 8999.5 * 16);
}

static struct price price_until_killed(G_GNUC_UNUSED const struct policy *policy,
                                       G_GNUC_UNUSED const struct job_facts *facts,
                                       G_GNUC_UNUSED const struct job_size *size)
{
    static int calls;
    if (++calls == 100)
        g_usleep(150000); /* so the first transaction ends here, if it has not yet */
    if (calls == 300)
        raise(SIGKILL);
    return (struct price){.per_hour = {{16}}};
}

static void a_reprice_that_is_killed_is_finished_by_repeating_it(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 500);
    struct ledger_repricing repricing = repricing_by("'rates': [{'factor': 2}]", always);
    pid_t child = fork();
    if (!child) {
        repricing.price = price_until_killed;
        reprice(ledger_open(f->path, false, NULL), &repricing);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    int64_t done = sql(f->path, "SELECT runs FROM correction_totals");
    assert_in_range(done, 1, 499);
    assert_close(core_hours(f->ledger, january), (double)(500 + done) * 8);
    assert_int_equal(reprice(f->ledger, &repricing), 500 - done);
    assert_close(core_hours(f->ledger, january), 500 * 16);
    repricing_clear(&repricing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(a_refund_counts_in_the_periods_of_the_run_and_is_never_repeated),
        LEDGER_TEST(a_refund_takes_in_an_arrays_tasks_and_all_runs_but_one_in_progress),
        LEDGER_TEST(a_refund_includes_the_minimum_and_units_that_the_policy_has_dropped),
        LEDGER_TEST(a_transfer_moves_the_cost_the_time_and_the_count_and_can_be_undone),
        LEDGER_TEST(a_charge_counts_everywhere_unless_it_names_a_partition_and_once_for_its_id),
        LEDGER_TEST(a_reprice_changes_only_the_seconds_in_its_period),
        LEDGER_TEST(a_reprice_keeps_the_refunded_share_and_the_account_and_sets_the_minimum),
        LEDGER_TEST(a_run_that_cost_nothing_stays_refunded_when_it_is_repriced),
        LEDGER_TEST(a_reprice_has_each_spans_memory_and_gpus_by_type),
        LEDGER_TEST(a_reprice_of_format_1_takes_gpus_for_what_they_counted_then),
        LEDGER_TEST(a_reprice_takes_in_a_running_jobs_closed_spans_and_tells_of_the_open_one),
        LEDGER_TEST(a_dry_run_counts_the_same_and_leaves_even_an_older_file_as_it_is),
        LEDGER_TEST(a_reprice_lets_others_write_and_sees_what_they_corrected),
        LEDGER_TEST(a_reprice_that_is_killed_is_finished_by_repeating_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
