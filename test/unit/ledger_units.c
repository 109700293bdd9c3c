/* What the ledger keeps for sites' units and awards: amounts, minimums, ends, cuts and figures. */
#include "test/unit/ledger_fixture.h"

#include <math.h>
#include <string.h>

#include "lib/ledger/figures.h"

#define DAY (24 * HOUR)

static const struct selector all = {.key = ""};

static struct ledger_entry ended_in(enum end_state state, uint32_t job_id, time_t start,
                                    int64_t seconds)
{
    struct ledger_entry entry = in_su(ended(job_id, start, seconds), 4, 900);
    entry.state = state;
    return entry;
}

static void amounts_follow_their_keys_when_units_are_reordered_or_dropped(void **state)
{
    static const struct units reordered = {
        .count = 4,
        .of = {{.key = "core_hours"}, {.key = "gpu_hours"}, {.key = "a\"b"}, {.key = "su"}}};
    struct fixture *f = *state;
    write_many(f->ledger, 10, 2000);
    write_one(f->ledger, in_su(running(1, JANUARY, HOUR), 3, 0));
    write_one(f->ledger, ended(1, JANUARY, 2 * HOUR));
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    assert_int_equal(sql(f->path, "SELECT count(*) FROM memos"), 1);

    ledger_use_units(f->ledger, &with_su);
    assert_close(hours_of(f->ledger, "physics", SU, january), 3);
    assert_close(hours_of(f->ledger, "physics", SU, january), 3); /* from its memo */
    ledger_use_units(f->ledger, &reordered);
    struct ledger_entry entry = ended(2, JANUARY, HOUR);
    entry.price.per_hour.of[2] = 7;
    write_one(f->ledger, entry);
    assert_close(hours_of(f->ledger, "physics", 2, january), 7);
    assert_close(hours_of(f->ledger, "physics", 3, january), 3);
}

static void a_short_run_pays_its_minimum_once_in_the_period_of_its_start(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    write_one(f->ledger, in_su(running(1, FEBRUARY - 90, 90), 4, 900));
    assert_close(hours_of(f->ledger, "physics", SU, january), 0.1);
    for (int i = 0; i < 2; i++)
        write_one(f->ledger, ended_in(END_COMPLETED, 1, FEBRUARY - 90, 180));
    assert_close(hours_of(f->ledger, "physics", SU, january), 0.9);
    assert_close(hours_of(f->ledger, "physics", SU, february), 0.1);
    assert_close(core_hours(f->ledger, january), 0.2);
    assert_int_equal(total_of(f->ledger, NULL, january).jobs, 1);
}

static void a_run_of_no_seconds_pays_its_minimum_only_if_it_ran(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    write_one(f->ledger, ended_in(END_BOOT_FAIL, 1, JANUARY, 0));
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    write_one(f->ledger, ended_in(END_COMPLETED, 2, JANUARY, 0));
    assert_close(hours_of(f->ledger, "physics", SU, january), 1);
}

static void a_refunded_end_gives_back_all_spans_however_long_ago_they_closed(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    write_one(f->ledger, in_su(running(1, FEBRUARY - 100, 200), 1, 900));
    write_one(f->ledger, in_su(running(1, FEBRUARY - 100, 300), 2, 900));
    write_many(f->ledger, 10, 9000);
    struct ledger_entry failed = ended_in(END_NODE_FAIL, 1, FEBRUARY - 100, 450);
    failed.refunded = true;
    write_one(f->ledger, failed);
    write_one(f->ledger, failed);

    assert_close(core_hours(f->ledger, january), 9000 * 8);
    assert_close(core_hours(f->ledger, february), 0);
    assert_close(hours_of(f->ledger, "physics", SU, january), 0);
    assert_close(hours_of(f->ledger, "physics", SU, february), 0);
    assert_int_equal(sql(f->path, "SELECT core_seconds = 0 AND unit_seconds = '' FROM runs"
                                  " WHERE job_id = 1"),
                     1);
    assert_corrections(f->ledger, february,
                       "refund by (policy) (the run ended in NODE_FAIL) of '1' in physics: 1 runs, "
                       "-1 core-hours, -0.777778 SU\n");
}

static void list_job(const struct ledger_span *span, void *list)
{
    g_string_append_printf(list, "%u ", span->job_id);
}

static void a_scan_of_one_id_has_that_job_or_that_arrays_tasks(void **state)
{
    struct fixture *f = *state;
    for (uint32_t id = 1; id <= 4; id++) {
        struct ledger_entry entry = ended(id, JANUARY, HOUR);
        entry.array_job_id = id % 2 ? 0 : 9;
        entry.ended = id != 4;
        write_one(f->ledger, entry);
    }
    g_autoptr(GString) list = g_string_new(NULL);
    struct ledger_scan scan = {.period = january, .each = list_job, .user_data = list, .job_id = 9};
    assert_true(ledger_scan(f->ledger, &scan, NULL));
    scan.job_id = 3;
    assert_true(ledger_scan(f->ledger, &scan, NULL));
    assert_string_equal(list->str, "4 2 3 ");
}

static const GArray *cuts_of_physics(const char *account, void *cuts)
{
    if (strcmp(account, "physics") != 0)
        return NULL;
    return cuts;
}

/* Each total is shown as the day of a start, the day of a second, its core-hours and its jobs. */
static void assert_cut_totals(struct ledger *ledger, const time_t *times, guint count,
                              const char *expected)
{
    g_autoptr(GArray) cuts = g_array_new(FALSE, FALSE, sizeof(time_t));
    g_array_append_vals(cuts, times, count);
    g_autoptr(GPtrArray) totals =
        ledger_totals_cut(ledger, &all, "awards", cuts_of_physics, cuts, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < totals->len; i++) {
        const struct ledger_total *total = totals->pdata[i];
        g_string_append_printf(list, "%d/%d:%g,%d ", (int)((total->start - JANUARY) / DAY),
                               (int)((total->since - JANUARY) / DAY),
                               total->seconds.of[UNIT_CORE_HOURS] / 3600, (int)total->jobs);
    }
    assert_string_equal(list->str, expected);
}

static void totals_are_parted_at_cuts_and_remembered_until_one_falls_inside(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 10, 2000);
    write_one(f->ledger, ended(1, JANUARY + 10 * DAY - HOUR, 3 * HOUR));
    write_one(f->ledger, ended(2, JANUARY + 12 * DAY, HOUR));
    const time_t cuts[] = {JANUARY + 5 * DAY, JANUARY + 10 * DAY, JANUARY + 10 * DAY, FEBRUARY};
    const char *parted = "0/0:16000,2000 9/9:8,1 9/10:16,0 12/12:8,1 ";
    assert_cut_totals(f->ledger, cuts, 3, parted);

    /* From here on, a total of 0 shows that the spans were read again. */
    sql(f->path, "UPDATE spans SET core_price = 0");
    assert_cut_totals(f->ledger, cuts, 4, parted);
    assert_cut_totals(f->ledger, cuts, 0, "0/0:16032,2002 ");
    const time_t inside = JANUARY + 10 * DAY + HOUR;
    assert_cut_totals(f->ledger, &inside, 1, "0/0:0,2001 9/10:0,0 12/12:0,1 ");
}

static void record(struct ledger *ledger, struct period period, double su, time_t now)
{
    struct ledger_figure figure = {"monthly", "physics", period, amounts_all(INFINITY)};
    figure.figures.of[SU] = su;
    g_autoptr(GArray) figures = g_array_new(FALSE, FALSE, sizeof figure);
    g_array_append_val(figures, figure);
    assert_true(ledger_record_figures(ledger, figures, now, NULL));
}

static void list_figure(const struct ledger_figure *figure, void *list)
{
    assert_true(isinf(figure->figures.of[UNIT_CORE_HOURS]));
    g_string_append_printf(list, "%d-%d:%g ", (int)((figure->period.start - JANUARY) / DAY),
                           (int)((figure->period.end - JANUARY) / DAY), figure->figures.of[SU]);
}

static void assert_figures(struct ledger *ledger, const char *expected)
{
    g_autoptr(GString) list = g_string_new(NULL);
    assert_true(ledger_figures(ledger, NULL, (struct period){0, MARCH}, list_figure, list, NULL));
    assert_string_equal(list->str, expected);
}

static void a_figure_can_change_only_until_its_period_is_over(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    record(f->ledger, january, 100, JANUARY);
    record(f->ledger, january, 200, FEBRUARY - 1);
    record(f->ledger, january, 300, FEBRUARY);
    record(f->ledger, february, 400, FEBRUARY);
    assert_figures(f->ledger, "0-31:200 31-59:400 ");

    g_autoptr(GBytes) before = contents(f->path);
    record(f->ledger, february, 400, FEBRUARY + DAY);
    assert_contents(f->path, before);
    record(f->ledger, (struct period){FEBRUARY + DAY, MARCH}, 500, FEBRUARY + DAY);
    assert_figures(f->ledger, "0-31:200 32-59:500 ");
}

static void a_grant_with_an_id_is_made_once_and_keeps_its_units(void **state)
{
    struct fixture *f = *state;
    ledger_use_units(f->ledger, &with_su);
    struct ledger_grant grant = {.account = "physics",
                                 .allocation = "monthly",
                                 .period_start = JANUARY,
                                 .period_end = JANUARY + DAY,
                                 .hours = {{[SU] = 2.5}}};
    for (int i = 0; i < 4; i++) {
        grant.id = i < 2 ? "ticket" : NULL;
        assert_true(ledger_grant(f->ledger, &grant, NULL));
    }
    g_autoptr(GPtrArray) grants = ledger_grants(f->ledger, NULL);
    assert_int_equal(grants->len, 3);
    const struct ledger_grant *first = grants->pdata[0];
    assert_close(first->hours.of[SU], 2.5);
    assert_true(period_holds((struct period){JANUARY, JANUARY + DAY}, ledger_grant_moment(first)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(amounts_follow_their_keys_when_units_are_reordered_or_dropped),
        LEDGER_TEST(a_short_run_pays_its_minimum_once_in_the_period_of_its_start),
        LEDGER_TEST(a_run_of_no_seconds_pays_its_minimum_only_if_it_ran),
        LEDGER_TEST(a_refunded_end_gives_back_all_spans_however_long_ago_they_closed),
        LEDGER_TEST(a_scan_of_one_id_has_that_job_or_that_arrays_tasks),
        LEDGER_TEST(totals_are_parted_at_cuts_and_remembered_until_one_falls_inside),
        LEDGER_TEST(a_figure_can_change_only_until_its_period_is_over),
        LEDGER_TEST(a_grant_with_an_id_is_made_once_and_keeps_its_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
