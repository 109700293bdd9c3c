/* A report's awards agree with the balances that the controller works out. */
#include "lib/accounting/balance.h"
#include "lib/accounting/books.h"
#include "test/unit/ledger_fixture.h"
#include "test/unit/policy_fixture.h"
#include "tools/sitepolicy/usage/report.h"

#define DAY (24 * HOUR)
#define MONTHS 7
#define MONTH_WITH_NO_CONTROLLER 3

static const char *const accounts[] = {"science", "physics", "biology", "art"};

/* Physics has two awards in a row, and then a gap. Biology has no award of its own. */
static struct policy *policy_with(int figure, int carry_over, int borrow)
{
    char carrying[64] = "";
    if (carry_over)
        g_snprintf(carrying, sizeof carrying, "'carry_over': %d, 'borrow': '%d%%',", carry_over,
                   borrow);
    g_autofree char *text = g_strdup_printf(
        "{'timezone': 'UTC', 'units': {'su': {'charge': [{'per_hour': 1}]}},"
        " 'accounts': {'science': {}, 'physics': {'parent': 'science'},"
        "              'biology': {'parent': 'science'}, 'art': {}},"
        " 'allocations': ["
        "  {'name': 'monthly', %s 'default': {'su': %d, 'core_hours': 9000},"
        "   'accounts': {'science': {'su': %d}}},"
        "  {'name': 'projects', 'period': 'award', 'accounts': {"
        "   'science': {'awards': [{'start': '2027-01-10', 'end': '2027-05-20', 'su': %d}]},"
        "   'physics': {'awards': [{'start': '2027-01-05', 'end': '2027-02-14', 'su': %d},"
        "                          {'start': '2027-02-15', 'end': '2027-03-20', 'su': 70},"
        "                          {'start': '2027-04-10', 'end': '2027-12-31', 'su': 80}]}}}]}",
        carrying, figure, 3 * figure, 5 * figure, 2 * figure);
    return parse_good(text);
}

static void live_a_month(struct ledger *ledger, GRand *random, struct period month,
                         uint32_t *job_id)
{
    for (int i = 0; i < 8; i++) {
        time_t start = month.start + g_rand_int_range(random, 0, 28 * 24) * HOUR;
        struct ledger_entry entry =
            in_su(ended(++*job_id, start, g_rand_int_range(random, 1, 15 * 24) * HOUR),
                  g_rand_int_range(random, 1, 4), 40 * HOUR);
        entry.facts.account = accounts[g_rand_int_range(random, 0, G_N_ELEMENTS(accounts))];
        entry.refunded = g_rand_int_range(random, 0, 6) == 0;
        write_one(ledger, entry);
    }
    struct ledger_grant grant = {
        .account = (char *)accounts[g_rand_int_range(random, 0, G_N_ELEMENTS(accounts))],
        .allocation = g_rand_boolean(random) ? "monthly" : "projects",
        .period_start = month.start,
        .period_end = month.end,
        .hours.of[SU] = g_rand_int_range(random, -200, 400),
        .by = "root",
        .reason = "a reason",
    };
    assert_true(ledger_grant(ledger, &grant, NULL));
}

static void assert_agrees(struct ledger *ledger, const struct report_query *query,
                          const struct account_period *period)
{
    const struct allocation *allocation = period->book->allocation;
    time_t at = period->period.start;
    g_autoptr(books_t) books = books_read(ledger, query->policy, allocation, at, query->now, NULL);
    assert_non_null(books);
    struct balance balance;
    assert_true(allocation_balance(&books->source, allocation, period->account, at, &balance));
    assert_int_equal(period->period.end, balance.period.end);
    assert_close(period->used.of[UNIT_CORE_HOURS], balance.used.of[UNIT_CORE_HOURS]);
    assert_close(period->used.of[SU], balance.used.of[SU]);
    assert_close(period->carried.of[SU], balance.carried.of[SU]);
    if (period->source != FIGURE_ASSUMED)
        assert_close(account_period_granted(period, SU), balance.granted.of[SU]);
}

/* Returns how many periods it compared. */
static guint compare(struct ledger *ledger, struct report_query query)
{
    struct report *report = report_create(ledger, &query, NULL);
    assert_non_null(report);
    guint count = report->awards->periods->len;
    for (guint i = 0; i < count; i++)
        assert_agrees(ledger, &query, report->awards->periods->pdata[i]);
    report_destroy(report);
    return count;
}

static void compare_a_history(struct ledger *ledger, int seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)seed);
    g_autoptr(parsed_t) policy = NULL;
    struct period month = january;
    uint32_t job_id = 0;
    time_t now = 0;
    for (int i = 0; i < MONTHS; i++) {
        g_clear_pointer(&policy, policy_unref);
        policy = policy_with(g_rand_int_range(random, 100, 1500), seed, 50 * seed);
        now = month.start + 12 * DAY;
        time_t next;
        if (i != MONTH_WITH_NO_CONTROLLER)
            assert_true(books_record_figures(ledger, policy, now, &next, NULL));
        live_a_month(ledger, random, month, &job_id);
        month = period_at(policy->zone, PERIOD_MONTH, month.end);
    }
    struct report_query query = {
        .policy = policy, .now = now, .span = {JANUARY, now}, .parts = PART_AWARDS};
    assert_true(compare(ledger, query) >= (MONTHS - 1) * G_N_ELEMENTS(accounts) + 4);

    /* A few days stand for the whole of their periods, and a parent for all under it. */
    query.span = (struct period){MARCH + DAY, MARCH + 3 * DAY};
    assert_int_equal(compare(ledger, query), G_N_ELEMENTS(accounts) + 2);
    query.account = "science";
    assert_int_equal(compare(ledger, query), 2);
}

static void awards_agree_with_balances(void **state)
{
    compare_a_history(((struct fixture *)*state)->ledger, 0);
}

static void so_they_do_with_a_month_of_carry_over(void **state)
{
    compare_a_history(((struct fixture *)*state)->ledger, 1);
}

static void so_they_do_with_two_months_of_it(void **state)
{
    compare_a_history(((struct fixture *)*state)->ledger, 2);
}

/* The default has January, February and April. Physics has only the award `own`. */
static struct policy *policy_without_accounts(const char *own)
{
    g_autofree char *text = g_strdup_printf(
        "{'timezone': 'UTC', 'allocations': [{'name': 'a', 'period': 'award', 'default': "
        "{'awards': [{'start': '2027-01-01', 'end': '2027-01-31', 'core_hours': 1},"
        "            {'start': '2027-02-01', 'end': '2027-02-28', 'core_hours': 2},"
        "            {'start': '2027-04-01', 'end': '2027-04-30', 'core_hours': 4}]},"
        " 'accounts': {'physics': {'awards': [%s]}}}]}",
        own);
    return parse_good(text);
}

/* `expected` has "awarded/used " for each of the awards of physics. */
static void assert_awards(struct ledger *ledger, const char *own, const char *expected)
{
    g_autoptr(parsed_t) policy = policy_without_accounts(own);
    time_t now = MARCH + 100 * DAY;
    time_t next;
    assert_true(books_record_figures(ledger, policy, now, &next, NULL));
    struct report_query query = {.policy = policy,
                                 .now = now,
                                 .span = {JANUARY, now},
                                 .account = "physics",
                                 .parts = PART_AWARDS};
    struct report *report = report_create(ledger, &query, NULL);
    g_autoptr(GString) found = g_string_new(NULL);
    for (guint i = 0; i < report->awards->periods->len; i++) {
        const struct account_period *award = report->awards->periods->pdata[i];
        g_string_append_printf(found, "%g/%g ", award->figures.of[UNIT_CORE_HOURS],
                               award->used.of[UNIT_CORE_HOURS]);
    }
    report_destroy(report);
    assert_string_equal(found->str, expected);
}

static void an_account_with_awards_has_only_the_earlier_defaults_that_it_used(void **state)
{
    struct ledger *ledger = ((struct fixture *)*state)->ledger;
    const char *march = "{'start': '2027-03-01', 'end': '2027-03-31', 'core_hours': 30}";
    write_one(ledger, ended(1, MARCH + 31 * DAY - HOUR, 3 * HOUR));
    assert_awards(ledger, march, "30/24 ");
    write_one(ledger, ended(2, JANUARY, HOUR));
    assert_awards(ledger, march, "1/8 30/24 ");
}

static void an_award_that_is_over_keeps_its_figure_when_its_start_moves(void **state)
{
    struct ledger *ledger = ((struct fixture *)*state)->ledger;
    assert_awards(ledger, "{'start': '2027-01-05', 'end': '2027-04-30', 'core_hours': 30}",
                  "30/0 ");
    assert_awards(ledger, "{'start': '2027-01-01', 'end': '2027-04-30', 'core_hours': 7}", "30/0 ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(awards_agree_with_balances),
        LEDGER_TEST(so_they_do_with_a_month_of_carry_over),
        LEDGER_TEST(so_they_do_with_two_months_of_it),
        LEDGER_TEST(an_account_with_awards_has_only_the_earlier_defaults_that_it_used),
        LEDGER_TEST(an_award_that_is_over_keeps_its_figure_when_its_start_moves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
