/* What the ledger counts. */
#include "lib/ledger/lists.h"
#include "test/unit/ledger_fixture.h"

#include <math.h>
#include <string.h>

#include "lib/ledger/scan.h"

static void a_run_across_a_month_end_is_split_and_counts_as_one_job(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, FEBRUARY - 2 * HOUR, 4 * HOUR));
    assert_close(core_hours(f->ledger, january), 16);
    assert_close(core_hours(f->ledger, february), 16);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
    assert_int_equal(total_of(f->ledger, NULL, february).jobs, 0);
}

static void a_run_counts_as_it_goes_and_repeated_entries_add_nothing(void **state)
{
    struct fixture *f = *state;
    assert_int_equal(write_one(f->ledger, running(1, JANUARY, 0)), 0);
    assert_int_equal(write_one(f->ledger, running(1, JANUARY, HOUR)), HOUR);
    assert_close(core_hours(f->ledger, january), 8);
    reopen(f);
    assert_int_equal(write_one(f->ledger, running(1, JANUARY, HOUR)), 0);
    assert_int_equal(write_one(f->ledger, running(1, JANUARY, 60)), 0);
    assert_int_equal(write_one(f->ledger, ended(1, JANUARY, 3 * HOUR)), 2 * HOUR);
    assert_close(core_hours(f->ledger, january), 24);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM spans"), 1);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM open_spans"), 0);
}

static void the_first_end_wins(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    assert_int_equal(write_one(f->ledger, ended(1, JANUARY, 5 * HOUR)), 0);
    assert_close(core_hours(f->ledger, january), 8);
}

static void a_requeued_job_pays_for_each_run_and_is_one_job(void **state)
{
    struct fixture *f = *state;
    struct ledger_entry second = ended(1, JANUARY + 2 * HOUR, HOUR);
    second.restart = true;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    write_one(f->ledger, second);
    assert_close(core_hours(f->ledger, january), 16);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
}

static void a_run_of_no_seconds_is_still_a_job(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, ended(1, FEBRUARY, 0));
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 0);
    assert_int_equal(total_of(f->ledger, NULL, february).jobs, 1);
}

static void hours_after_a_suspension_fall_where_they_were_used(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, FEBRUARY - 2 * HOUR, HOUR));
    struct ledger_entry resumed = ended(1, FEBRUARY - 2 * HOUR, 3 * HOUR);
    resumed.until = FEBRUARY + 10 * HOUR;
    write_one(f->ledger, resumed);
    assert_close(core_hours(f->ledger, january), 8);
    assert_close(core_hours(f->ledger, february), 16);
}

static void a_new_price_does_not_reprice_the_past(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, JANUARY, HOUR));
    struct ledger_entry cheaper = ended(1, JANUARY, 2 * HOUR);
    cheaper.price.per_hour = (struct amounts){{2, 0.25}};
    write_one(f->ledger, cheaper);
    assert_close(core_hours(f->ledger, january), 10);
    assert_close(total_of(f->ledger, NULL, january).seconds.of[UNIT_GPU_HOURS], 900);
}

static void a_price_that_is_no_number_does_not_block_its_batch(void **state)
{
    struct fixture *f = *state;
    struct ledger_entry entry = ended(1, JANUARY, HOUR);
    entry.price.per_hour.of[UNIT_GPU_HOURS] = NAN;
    write_one(f->ledger, entry);
    assert_close(core_hours(f->ledger, january), 8);
}

static void a_selector_written_later_sees_every_fact_of_a_run(void **state)
{
    static const char *const conditions[] = {
        "{\"user\": [\"bob\"]}",
        "{\"group\": [\"domain users\"]}",
        "{\"account\": [\"bio\"]}",
        "{\"partition\": [\"gpu\"]}",
        "{\"qos\": [\"high\"]}",
        "{\"reservation\": [\"class\"]}",
        "{\"name\": [\"it's*\"]}",
        "{\"work_dir\": [\"/data/*\"]}",
        "{\"gpu_type\": [\"l40\"]}",
        "{\"mig\": true}",
        "{\"interactive\": true}",
        "{\"exclusive\": true}",
        "{\"array\": true}",
        "{\"time\": {\"min\": \"1-0\"}}",
        "{\"memory\": {\"min\": \"1G\"}}",
        "{\"nodes\": {\"min\": 2}}",
        "{\"cpus\": {\"min\": 9}}",
        "{\"gpus\": {\"min\": 1}}",
    };
    struct fixture *f = *state;
    struct ledger_entry odd = ended(2, JANUARY, 2 * HOUR);
    odd.facts = (struct job_facts){
        .user = "bob",
        .groups = (const char *const[]){"bob", "domain users", NULL},
        .account = "bio",
        .partition = "gpu",
        .qos = "high",
        .reservation = "class",
        .name = "it's; DROP TABLE runs \xff",
        .work_dir = "/data/x",
        .gpu_types = "a100,L40",
        .mig = true,
        .interactive = true,
        .exclusive = true,
        .array = true,
        .time = UNLIMITED,
        .memory = 2048,
        .nodes = 2,
        .cpus = 16,
        .gpus = 3,
    };
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    write_one(f->ledger, odd);
    for (size_t i = 0; i < G_N_ELEMENTS(conditions); i++)
        if (total_of(f->ledger, conditions[i], january).seconds.of[UNIT_CORE_HOURS] != 16 * HOUR)
            fail_msg("%s", conditions[i]);
}

static void a_forgotten_run_is_ended_and_goes_on_if_it_turns_up(void **state)
{
    struct fixture *f = *state;
    write_one(f->ledger, running(1, JANUARY, HOUR));
    write_one(f->ledger, running(2, JANUARY, HOUR));
    reopen(f);
    write_one(f->ledger, running(2, JANUARY, HOUR));
    assert_true(ledger_end_forgotten(f->ledger, NULL));
    assert_int_equal(sql(f->path, "SELECT sum(job_id) FROM open_spans"), 2);
    assert_close(core_hours(f->ledger, january), 16);

    assert_int_equal(write_one(f->ledger, ended(1, JANUARY, 2 * HOUR)), HOUR);
    assert_close(core_hours(f->ledger, january), 24);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 2);
}

static void list_run(const struct ledger_run *run, void *list)
{
    g_string_append_printf(list, "%u:%.0f ", run->job_id, run->cost.of[UNIT_CORE_HOURS]);
}

static void recent_runs_are_a_users_last_to_end_the_oldest_first(void **state)
{
    struct fixture *f = *state;
    struct ledger_entry bobs = ended(5, JANUARY, 9 * HOUR);
    bobs.facts.user = "bob";
    write_one(f->ledger, bobs);
    write_one(f->ledger, ended(1, JANUARY, 3 * HOUR));
    write_one(f->ledger, ended(2, JANUARY, 2 * HOUR));
    write_one(f->ledger, ended(3, JANUARY, HOUR));
    write_one(f->ledger, running(4, JANUARY, 4 * HOUR));
    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(ledger_recent(f->ledger, "alice", 2, list_run, list, NULL));
    assert_string_equal(list->str, "2:16 1:24 ");
}

static void a_groups_last_runs_are_those_of_all_users_in_its_accounts(void **state)
{
    struct fixture *f = *state;
    const char *const owners[][2] = {{"alice", "physics"},
                                     {"bob", "it's"},
                                     {"bob", "biology"},
                                     {"carol", "physics"},
                                     {"dave", "biology"}};
    for (uint32_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        struct ledger_entry entry = ended(i + 1, JANUARY + i * HOUR, HOUR);
        entry.facts.user = owners[i][0];
        entry.facts.account = owners[i][1];
        write_one(f->ledger, entry);
    }
    g_autoptr(GHashTable) group = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(group, "physics");
    g_hash_table_add(group, "it's");
    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(ledger_recent_in(f->ledger, group, january, 2, list_run, list, NULL));
    assert_string_equal(list->str, "2:8 4:8 ");
    assert_true(ledger_recent_in(f->ledger, group, february, 2, list_run, list, NULL));
    assert_string_equal(list->str, "2:8 4:8 ");
}

static void another_handles_grant_is_noticed_and_ones_own_writes_are_not(void **state)
{
    struct fixture *f = *state;
    bool changed;
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    assert_true(ledger_changed(f->ledger, &changed, NULL));
    assert_false(changed);

    struct ledger *other = ledger_open(f->path, false, NULL);
    struct ledger_grant grant = {.account = "physics",
                                 .allocation = "monthly",
                                 .period_start = JANUARY,
                                 .hours = {{-5, 2}},
                                 .made = JANUARY,
                                 .by = "root",
                                 .reason = "it's"};
    assert_true(ledger_grant(other, &grant, NULL));
    ledger_close(other);
    assert_true(ledger_changed(f->ledger, &changed, NULL));
    assert_true(changed);

    g_autoptr(GPtrArray) grants = ledger_grants(f->ledger, NULL);
    assert_int_equal(grants->len, 1);
    assert_close(((struct ledger_grant *)grants->pdata[0])->hours.of[UNIT_CORE_HOURS], -5);
    assert_string_equal(((struct ledger_grant *)grants->pdata[0])->reason, "it's");
}

static void totals_are_remembered_so_that_old_spans_are_not_read_again(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 5000);
    write_one(f->ledger, running(9000, JANUARY, HOUR));
    assert_close(core_hours(f->ledger, january), 5001 * 8);
    assert_close(core_hours(f->ledger, february), 0);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM memos"), 1);

    sql(f->path, "UPDATE spans SET core_price = 0");
    write_one(f->ledger, ended(9000, JANUARY, 2 * HOUR));
    assert_close(core_hours(f->ledger, january), 5002 * 8);
    sql(f->path, "DELETE FROM memos; DELETE FROM memo_totals");
    assert_close(core_hours(f->ledger, january), 16);
}

struct meddler {
    struct ledger *writer;
    int64_t seconds, writes;
};

static void add_seconds(const struct ledger_span *span, void *meddler)
{
    ((struct meddler *)meddler)->seconds += span->until - span->since;
}

static bool write_meanwhile(G_GNUC_UNUSED double fraction, void *user_data)
{
    struct meddler *meddler = user_data;
    write_one(meddler->writer, ended(20000 + (uint32_t)meddler->writes++, JANUARY, 2 * HOUR));
    return true;
}

static void a_long_scan_lets_the_writer_in_and_sees_one_moment(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 10000);
    write_one(f->ledger, running(20000, JANUARY, HOUR));
    struct meddler meddler = {.writer = f->ledger}; /* which waits for no lock */
    struct ledger *reader = ledger_open(f->path, false, NULL);
    struct ledger_scan scan = {
        .period = january, .each = add_seconds, .progress = write_meanwhile, .user_data = &meddler};
    assert_true(ledger_scan(reader, &scan, NULL));
    ledger_close(reader);
    assert_int_equal(meddler.writes, 3);
    assert_int_equal(meddler.seconds, 10001 * HOUR);
}

/* Runs advance, pause, change price, repeat themselves and end at random, over a month's end. */
static void totals_equal_a_plain_count_whatever_the_order_of_events(void **state)
{
    struct fixture *f = *state;
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    struct ledger_entry runs[300] = {0};
    double expected[2] = {0};
    int64_t jobs[2] = {0};
    uint32_t next_id = 1;
    for (time_t now = FEBRUARY - 9500; now < FEBRUARY + 9500; now += 500) {
        g_autoptr(GPtrArray) batch = g_ptr_array_new();
        for (struct ledger_entry *run = runs; run < runs + G_N_ELEMENTS(runs); run++) {
            if (!run->job_id || run->ended) {
                *run = running(next_id++, now - 500 + g_rand_int_range(random, 0, 500), 0);
                jobs[run->start >= FEBRUARY]++;
            }
            time_t since = g_rand_int_range(random, 0, 4) ? run->until : MAX(run->until, now - 99);
            run->price.per_hour.of[UNIT_CORE_HOURS] += g_rand_int_range(random, 0, 5) == 0;
            expected[0] += run->price.per_hour.of[UNIT_CORE_HOURS] *
                           (double)MAX(MIN(now, FEBRUARY) - since, 0);
            expected[1] += run->price.per_hour.of[UNIT_CORE_HOURS] *
                           (double)MAX(now - MAX(since, FEBRUARY), 0);
            run->seconds += now - since;
            run->until = now;
            run->ended = g_rand_boolean(random);
            for (int copies = g_rand_int_range(random, 1, 3); copies > 0; copies--)
                g_ptr_array_add(batch, run);
        }
        assert_true(ledger_write(f->ledger, batch, NULL, NULL));
        if (g_rand_int_range(random, 0, 5) == 0) {
            reopen(f);
            assert_true(ledger_end_forgotten(f->ledger, NULL));
        }
        for (int month = 0; month < 2; month++) {
            struct ledger_total total = total_of(f->ledger, NULL, month ? february : january);
            assert_close(total.seconds.of[UNIT_CORE_HOURS], expected[month]);
            assert_int_equal(total.jobs, jobs[month]);
        }
    }
    assert_int_equal(sql(f->path, "SELECT count(*) FROM memos"), 2);
    assert_int_equal(sql(f->path, "SELECT CAST(sum(core_seconds) AS INTEGER) FROM runs"),
                     (int64_t)(expected[0] + expected[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(a_run_across_a_month_end_is_split_and_counts_as_one_job),
        LEDGER_TEST(a_run_counts_as_it_goes_and_repeated_entries_add_nothing),
        LEDGER_TEST(the_first_end_wins),
        LEDGER_TEST(a_requeued_job_pays_for_each_run_and_is_one_job),
        LEDGER_TEST(a_run_of_no_seconds_is_still_a_job),
        LEDGER_TEST(hours_after_a_suspension_fall_where_they_were_used),
        LEDGER_TEST(a_new_price_does_not_reprice_the_past),
        LEDGER_TEST(a_price_that_is_no_number_does_not_block_its_batch),
        LEDGER_TEST(a_selector_written_later_sees_every_fact_of_a_run),
        LEDGER_TEST(a_forgotten_run_is_ended_and_goes_on_if_it_turns_up),
        LEDGER_TEST(recent_runs_are_a_users_last_to_end_the_oldest_first),
        LEDGER_TEST(a_groups_last_runs_are_those_of_all_users_in_its_accounts),
        LEDGER_TEST(another_handles_grant_is_noticed_and_ones_own_writes_are_not),
        LEDGER_TEST(totals_are_remembered_so_that_old_spans_are_not_read_again),
        LEDGER_TEST(a_long_scan_lets_the_writer_in_and_sees_one_moment),
        LEDGER_TEST(totals_equal_a_plain_count_whatever_the_order_of_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
