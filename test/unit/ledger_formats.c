/* Ledgers that earlier releases stored, and their migration. */
#include "test/unit/ledger_fixture.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/ledger/figures.h"

static void describe_span(const struct ledger_span *span, void *list)
{
    const struct job_facts *facts = span->facts;
    g_autofree char *groups = g_strjoinv("+", (char **)facts->groups);
    const char *texts[] = {facts->user,      groups,          facts->account,
                           facts->partition, facts->qos,      facts->reservation,
                           facts->name,      facts->work_dir, facts->gpu_types};
    g_string_append_printf(list, "%u %u_%u", span->job_id, span->array_job_id, span->array_task_id);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_string_append_printf(list, " %s", texts[i] && *texts[i] ? texts[i] : "-");
    g_string_append_printf(list, " %d%d%d%d %d %d %d %d %d %d\n", facts->mig, facts->interactive,
                           facts->exclusive, facts->array, (int)facts->time, (int)facts->memory,
                           (int)facts->nodes, (int)facts->cpus, (int)facts->gpus,
                           (int)(span->until - span->since));
}

static void describe_run(const struct ledger_run *run, void *list)
{
    g_string_append_printf(list, "%u %s %.1f %.1f\n", run->job_id, run->name,
                           run->cost.of[UNIT_CORE_HOURS], run->cost.of[UNIT_GPU_HOURS]);
}

static void assert_has_all_of_format_1(struct fixture *f)
{
    assert_close(core_hours(f->ledger, january), 40);
    assert_close(core_hours(f->ledger, february), 32);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 3);
    assert_close(total_of(f->ledger, "{\"mig\": true}", january).seconds.of[UNIT_GPU_HOURS], 1800);

    g_autoptr(GString) list = g_string_new(NULL);
    struct ledger_scan scan = {
        .period = january, .detailed = true, .each = describe_span, .user_data = list};
    assert_true(ledger_scan(f->ledger, &scan, NULL));
    assert_true(ledger_recent(f->ledger, "bob", 10, describe_run, list, NULL));
    assert_string_equal(
        list->str, "1 0_0 alice - physics cpu - - - - - 0000 0 0 1 8 0 7200\n"
                   "3 2_7 bob bob+bio biology mig high class fold /data 3g.71gb 1011 90 2048 1 16 "
                   "1 3600\n"
                   "3 2_7 bob bob+bio biology mig high class fold /data 3g.71gb 1011 90 2048 1 16 "
                   "1 3600\n"
                   "4 0_0 alice - physics cpu - - - - - 0000 0 0 1 8 0 3600\n"
                   "3 fold 8.0 0.2\n3 fold 8.0 0.2\n");

    g_autoptr(GPtrArray) grants = ledger_grants(f->ledger, NULL);
    const struct ledger_grant *grant = grants->pdata[0];
    g_autofree char *told =
        g_strdup_printf("%s %s %.1f %.1f %d %s %s", grant->account, grant->allocation,
                        grant->hours.of[UNIT_CORE_HOURS], grant->hours.of[UNIT_GPU_HOURS],
                        (int)(grant->made - JANUARY), grant->by, grant->reason);
    assert_string_equal(told, "physics monthly 500.0 -2.5 60 root Outage");
    assert_corrections(f->ledger, january, "");
}

static int64_t format_of(struct fixture *f)
{
    return sql(f->path, "PRAGMA user_version");
}

/* Any write migrates the file, even one of nothing. */
static bool try_to_migrate(struct fixture *f)
{
    g_autoptr(GPtrArray) nothing = g_ptr_array_new();
    struct ledger *controllers = ledger_open_waiting(f->path, true, 0, NULL);
    assert_non_null(controllers);
    bool written = ledger_write(controllers, nothing, NULL, NULL);
    ledger_close(controllers);
    return written;
}

static void migrate(struct fixture *f)
{
    assert_true(try_to_migrate(f));
    assert_int_equal(format_of(f), 2);
}

static void a_ledger_of_format_1_opens_whole(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    migrate(f);
    assert_has_all_of_format_1(f);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM memo_totals"), 2);

    assert_int_equal(write_one(f->ledger, ended(1, FEBRUARY - 2 * HOUR, 9 * HOUR)), 0);
    assert_int_equal(write_one(f->ledger, ended(4, JANUARY, 2 * HOUR)), HOUR);
    assert_int_equal(write_one(f->ledger, ended(5, FEBRUARY, 3 * HOUR)), HOUR);
}

static void reading_leaves_an_older_format_as_it_is_and_a_write_migrates_it(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    g_autoptr(GBytes) before = contents(f->path);
    assert_has_all_of_format_1(f);
    assert_contents(f->path, before);

    assert_int_equal(write_one(f->ledger, in_su(ended(5, FEBRUARY, 3 * HOUR), 2, 0)), HOUR);
    assert_int_equal(format_of(f), 2);
    ledger_use_units(f->ledger, &with_su);
    assert_close(hours_of(f->ledger, "physics", SU, february), 2);
}

static void a_migrated_ledger_has_the_tables_of_a_new_one(void **state)
{
    static const char columns[] = "SELECT sum(length(m.name || c.name || c.type) * (c.cid + 1))"
                                  " FROM sqlite_master m, pragma_table_info(m.name) c";
    struct fixture *f = *state;
    int64_t fresh = sql(f->path, columns);
    load_dump(f, "ledger_format_1.sql");
    migrate(f);
    assert_int_equal(sql(f->path, columns), fresh);
    load_dump(f, "ledger_format_2.sql");
    assert_int_equal(sql(f->path, columns), fresh);
}

static void a_migration_whose_last_steps_fail_changes_nothing(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    sql(f->path, "CREATE TABLE memo_totals_1 (in_the_way)");
    g_autoptr(GBytes) before = contents(f->path);
    assert_false(try_to_migrate(f));
    assert_contents(f->path, before);
    assert_has_all_of_format_1(f);

    sql(f->path, "DROP TABLE memo_totals_1");
    migrate(f);
    assert_has_all_of_format_1(f);
}

static void a_migration_that_a_backup_holds_up_leaves_the_ledger_readable(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    sqlite3 *backup;
    assert_int_equal(sqlite3_open(f->path, &backup), SQLITE_OK);
    assert_int_equal(sqlite3_exec(backup, "BEGIN; SELECT * FROM runs", NULL, NULL, NULL),
                     SQLITE_OK);
    ledger_close(f->ledger);
    f->ledger = ledger_open_waiting(f->path, true, 0, NULL);
    assert_false(try_write(f->ledger, ended(5, FEBRUARY, 3 * HOUR), NULL, NULL));
    assert_has_all_of_format_1(f);

    sqlite3_close(backup);
    assert_int_equal(write_one(f->ledger, ended(5, FEBRUARY, 3 * HOUR)), HOUR);
    assert_int_equal(format_of(f), 2);
}

static void die(G_GNUC_UNUSED int signal)
{
    raise(SIGKILL);
}

/* The file may not grow, so the commit overwrites its first pages and is stopped at the new ones.
 */
static void a_migration_that_is_killed_as_it_commits_loses_nothing(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_1.sql");
    g_autoptr(GBytes) before = contents(f->path);
    pid_t child = fork();
    if (!child) {
        rlim_t size = g_bytes_get_size(before);
        signal(SIGXFSZ, die);
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size});
        try_to_migrate(f);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    g_autoptr(GBytes) torn = contents(f->path);
    assert_false(g_bytes_equal(torn, before));

    assert_has_all_of_format_1(f);
    assert_contents(f->path, before);
    migrate(f);
    assert_has_all_of_format_1(f);
}

static void describe_figure(const struct ledger_figure *figure, void *list)
{
    g_string_append_printf(list, "%s %s %g %g\n", figure->allocation, figure->account,
                           figure->figures.of[UNIT_CORE_HOURS], figure->figures.of[SU]);
}

static void a_ledger_of_format_2_opens_whole(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_2.sql");
    ledger_use_units(f->ledger, &with_su);
    assert_close(hours_of(f->ledger, "physics", SU, january), 103);
    assert_close(hours_of(f->ledger, "biology", SU, january), 6);
    assert_close(hours_of(f->ledger, "biology", UNIT_GPU_HOURS, january), 2);
    assert_int_equal(total_of_account(f->ledger, "biology", january).jobs, 1);
    assert_corrections(
        f->ledger, january,
        "refund by (policy) (the run ended in NODE_FAIL) of '3' in physics: 1 runs, -8 core-hours, "
        "-2 SU\n"
        "refund by root (Slow) of '2' in physics: 1 runs, -8 core-hours, -2 SU\n"
        "transfer by root (Wrong) of '2' in physics to biology: 1 runs, -8 core-hours, -2 SU\n"
        "charge by root (Booked) of '' in physics as res-1: 0 runs, 0 core-hours, 100 SU\n"
        "reprice by root (Rate) of '' in biology: 1 runs, 0 core-hours, 4 SU\n");

    struct ledger_outcome outcomes[] = {{.job_id = 2, .start = JANUARY},
                                        {.job_id = 3, .start = JANUARY},
                                        {.job_id = 4, .start = JANUARY}};
    assert_true(ledger_outcomes(f->ledger, outcomes, G_N_ELEMENTS(outcomes), NULL));
    assert_close(outcomes[0].refunded, 50);
    assert_int_equal(outcomes[1].state, END_NODE_FAIL);
    assert_true(outcomes[2].running);

    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(ledger_figures(f->ledger, NULL, january, describe_figure, list, NULL));
    assert_string_equal(list->str, "monthly physics inf 1000\n");
    g_autoptr(GPtrArray) grants = ledger_grants(f->ledger, NULL);
    const struct ledger_grant *grant = grants->pdata[0];
    assert_close(grant->hours.of[SU], 50);
    assert_int_equal(grant->period_end, FEBRUARY);
    assert_string_equal(grant->id, "ticket-7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(a_ledger_of_format_1_opens_whole),
        LEDGER_TEST(reading_leaves_an_older_format_as_it_is_and_a_write_migrates_it),
        LEDGER_TEST(a_migrated_ledger_has_the_tables_of_a_new_one),
        LEDGER_TEST(a_migration_whose_last_steps_fail_changes_nothing),
        LEDGER_TEST(a_migration_that_a_backup_holds_up_leaves_the_ledger_readable),
        LEDGER_TEST(a_migration_that_is_killed_as_it_commits_loses_nothing),
        LEDGER_TEST(a_ledger_of_format_2_opens_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
