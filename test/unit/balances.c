/* Years, awards, carry-over, borrowing, members and parents: whose figure binds, and when. */
#include "test/unit/meter_fixture.h"

#include <string.h>

#include "lib/accounting/books.h"
#include "lib/priority/formula.h"

#define SU UNITS_BUILT_IN

/* An SU is a core-hour, but for the minimum. */
#define SITE(allocation)                                                                           \
    "'units': {'su': {'charge': [{'when': {'user': ['erin']}, 'per_hour': 'cores', "               \
    "'minimum_time': '2:00:00'}, {'per_hour': 'cores'}]}}, 'refund_states': ['NODE_FAIL'], "       \
    "'accounts': {'science': {}, 'physics': {'parent': 'science'}, 'biology': {'parent': "         \
    "'science'}, 'art': {}}, 'allocations': [{'name': 'budget', " allocation "}]"

static struct job_facts owner(const char *user, const char *account)
{
    return (struct job_facts){.user = user, .account = account, .partition = "cpu"};
}

#define ALICE owner("alice", "physics")

static void spend(struct scene *scene, struct job_facts facts, int64_t cores, time_t start,
                  int64_t hours)
{
    static uint32_t id;
    struct run *run = begin_run(scene, ++id, facts, cores, start, hours * HOUR);
    advance_run(scene, run, start + hours * HOUR, END_COMPLETED);
    write_ledger(scene);
}

static struct balance balance_of(const struct scene *scene, const char *account, time_t at)
{
    struct balance balance;
    assert_true(allocation_balance(&scene->meter->usage_source,
                                   scene->policy->allocations->pdata[0], account, at, &balance));
    return balance;
}

static struct shortfall shortfall_of(const struct scene *scene, struct job_facts facts,
                                     int64_t cores, time_t start, int64_t hours)
{
    struct context context = scene_context(scene, start);
    struct spending job = {
        .facts = &facts,
        .price = job_price(scene->policy, &facts, NULL, &(struct job_size){.cores = cores}),
        .minutes = hours * 60};
    return allocation_shortfall(&context, scene->policy->allocations->pdata[0], &job, 1, start);
}

static void assert_fits(struct shortfall found)
{
    assert_int_equal(found.cover, COVER_ENOUGH);
}

static void assert_short(struct shortfall found, const char *holder, double available)
{
    assert_int_equal(found.cover, COVER_SHORT);
    g_autofree char *name = figure_holder_name(&found.holder, "");
    assert_string_equal(name, holder);
    assert_hours(found.balance.available.of[SU], available);
}

static void a_year_begins_on_its_own_day(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(
        SITE("'period': 'year', 'year_starts': '02-01', 'default': {'su': 100}"), JANUARY);
    spend(scene, ALICE, 10, FEBRUARY - 9 * HOUR, 12);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 90);
    struct balance next = balance_of(scene, "physics", APRIL);
    assert_hours(next.used.of[SU], 30);
    assert_int_equal(next.period.end, FEBRUARY + 365 * DAY);
}

#define AWARDS(second_start)                                                                       \
    SITE("'period': 'award', 'accounts': {'physics': {'awards': [{'start': '2027-01-01', 'end': "  \
         "'2027-01-31', 'su': 100}, {'start': '" second_start "', 'end': '2027-02-28', 'su': "     \
         "20}]}}")

static void a_run_goes_on_into_an_award_that_follows_on(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(AWARDS("2027-02-01"), JANUARY);
    assert_fits(shortfall_of(scene, ALICE, 10, FEBRUARY - HOUR, 3));
    struct shortfall found = shortfall_of(scene, ALICE, 10, FEBRUARY - HOUR, 4);
    assert_short(found, "physics", 20);
    assert_true(found.later);
    spend(scene, ALICE, 10, FEBRUARY - HOUR, 3);
    read_totals(scene, MARCH);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 10);
    assert_hours(balance_of(scene, "physics", FEBRUARY).used.of[SU], 20);
}

static void a_run_stays_with_an_award_that_none_follows(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(AWARDS("2027-02-02"), JANUARY);
    assert_fits(shortfall_of(scene, ALICE, 2, FEBRUARY - 1, 50));
    assert_short(shortfall_of(scene, ALICE, 2, FEBRUARY - 1, 51), "physics", 100);
    assert_int_equal(shortfall_of(scene, ALICE, 1, FEBRUARY, 1).cover, COVER_NO_AWARD);
    assert_int_equal(shortfall_of(scene, owner("carol", "art"), 1, JANUARY, 1).cover,
                     COVER_UNLISTED);
    spend(scene, ALICE, 2, FEBRUARY - 1, 50);
    read_totals(scene, MARCH);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 100);
    assert_hours(balance_of(scene, "physics", FEBRUARY + DAY).used.of[SU], 0);
}

static void the_oldest_hours_are_spent_first_and_the_rest_expire(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(SITE("'carry_over': 1, 'default': {'su': 100}"), JANUARY);
    spend(scene, ALICE, 1, JANUARY, 30);
    read_totals(scene, FEBRUARY);
    assert_hours(balance_of(scene, "physics", FEBRUARY).granted.of[SU], 170);
    spend(scene, ALICE, 1, FEBRUARY, 50);
    read_totals(scene, MARCH);
    assert_hours(balance_of(scene, "physics", MARCH).carried.of[SU], 100);
    spend(scene, ALICE, 1, MARCH, 160);
    read_totals(scene, APRIL);
    assert_hours(balance_of(scene, "physics", APRIL).carried.of[SU], 40);
}

static void what_is_borrowed_is_repaid_by_the_next_period(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(SITE("'borrow': '50%', 'default': {'su': 100}"), JANUARY);
    assert_short(shortfall_of(scene, ALICE, 1, JANUARY, 151), "physics", 150);
    spend(scene, ALICE, 1, JANUARY, 140);
    read_totals(scene, FEBRUARY);
    struct balance balance = balance_of(scene, "physics", FEBRUARY);
    assert_hours(balance.carried.of[SU], -40);
    assert_hours(balance.granted.of[SU], 60);
    assert_hours(balance.available.of[SU], 110);
}

static void hours_that_a_running_job_counts_on_next_month_are_kept(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(SITE("'carry_over': 1, 'default': {'su': 100}"), JANUARY);
    begin_run(scene, 1, ALICE, 1, FEBRUARY - 10 * HOUR, 170 * HOUR);
    assert_fits(shortfall_of(scene, ALICE, 10, FEBRUARY - 10 * HOUR, 3));
    struct shortfall found = shortfall_of(scene, ALICE, 10, FEBRUARY - 10 * HOUR, 4);
    assert_short(found, "physics", 30);
    assert_true(found.through);
}

static void an_edit_of_the_policy_leaves_past_periods_as_they_were(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(SITE("'carry_over': 2, 'default': {'su': 100}"), JANUARY);
    scene_reload(scene, SITE("'carry_over': 2, 'default': {'su': 7}"), FEBRUARY);
    assert_hours(balance_of(scene, "physics", FEBRUARY).granted.of[SU], 107);

    const struct allocation *allocation = scene->policy->allocations->pdata[0];
    g_autoptr(books_t) books =
        books_read(scene->ledger, scene->policy, allocation, JANUARY, FEBRUARY, NULL);
    struct balance january;
    assert_true(allocation_balance(&books->source, allocation, "physics", JANUARY, &january));
    assert_hours(january.granted.of[SU], 100);
}

#define ONE_AWARD(names, end, hours)                                                               \
    "'allocations': [{" names ", 'period': 'award', 'accounts': {'physics': {'awards': ["          \
    "{'start': '2027-01-01', 'end': '" end "', 'core_hours': " #hours "}]}}}]"

static void
an_award_that_is_over_keeps_its_figure_when_the_allocation_is_renamed(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(ONE_AWARD("'name': 'a'", "2027-01-31", 100), JANUARY);
    scene_reload(scene, ONE_AWARD("'name': 'b', 'was': ['a']", "2027-01-31", 7), MARCH);
    assert_hours(balance_of(scene, "physics", JANUARY).granted.of[UNIT_CORE_HOURS], 100);
}

static void an_award_that_is_closed_early_is_on_record_as_it_was_closed(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(ONE_AWARD("'name': 'a'", "2027-12-31", 1200), JANUARY);
    scene_reload(scene, ONE_AWARD("'name': 'a'", "2027-01-31", 100), FEBRUARY);
    assert_hours(balance_of(scene, "physics", JANUARY).granted.of[UNIT_CORE_HOURS], 100);

    scene_reload(scene, "'allocations': [{'name': 'a', 'period': 'award', 'accounts': {}}]", MARCH);
    assert_int_equal(balance_of(scene, "physics", JANUARY).period.end, FEBRUARY);
}

#define AWARD(start, end, hours)                                                                   \
    "{'start': '2027-" start "', 'end': '2027-" end "', 'core_hours': " #hours "}"
#define FOR_ALL(awards)                                                                            \
    "'allocations': [{'name': 'a', 'period': 'award', 'default': {'awards': [" awards "]}, "       \
    "'accounts': {'physics': {'awards': [" awards "]}}}]"

static void assert_both_granted(const struct scene *scene, time_t at, double hours)
{
    assert_hours(balance_of(scene, "physics", at).granted.of[UNIT_CORE_HOURS], hours);
    assert_hours(balance_of(scene, "art", at).granted.of[UNIT_CORE_HOURS], hours);
}

static void an_award_that_is_over_keeps_its_figure_when_its_dates_move(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(FOR_ALL(AWARD("01-02", "01-31", 100) "," AWARD("02-01", "02-28", 20)), APRIL);
    static const char *const edits[] = {
        FOR_ALL(AWARD("01-01", "01-31", 7) "," AWARD("02-20", "02-28", 7)),
        FOR_ALL(AWARD("01-05", "02-05", 7) "," AWARD("02-06", "03-05", 7)),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
        scene_reload(scene, edits[i], APRIL);
        assert_both_granted(scene, FEBRUARY - DAY, 100);
        assert_both_granted(scene, MARCH - DAY, 20);
    }
    scene_reload(scene, FOR_ALL(AWARD("02-03", "04-10", 500)), APRIL);
    assert_both_granted(scene, APRIL, 500);
    read_totals(scene, APRIL + 20 * DAY);
    assert_both_granted(scene, APRIL, 500);
}

static void a_longer_period_replaces_only_the_record_that_starts_with_it(void **state G_GNUC_UNUSED)
{
#define EACH(period, hours)                                                                        \
    SITE("'period': '" period "', 'carry_over': 6, 'default': {'su': " #hours "}")
    g_autoptr(scene_t) scene = scene_create(EACH("month", 100), JANUARY);
    scene_reload(scene, EACH("month", 20), FEBRUARY);
    scene_reload(scene, EACH("year", 1200), MARCH);
    scene_reload(scene, EACH("month", 7), MARCH);
    assert_hours(balance_of(scene, "physics", MARCH).carried.of[SU], 20);
}

static void an_award_that_is_withdrawn_has_no_part_in_priority(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(FOR_ALL(AWARD("01-01", "12-31", 100)), JANUARY);
    spend(scene, ALICE, 1, JANUARY, 80);
    scene_reload(scene, FOR_ALL(""), FEBRUARY);
    struct context context = scene_context(scene, FEBRUARY);
    struct standing standing = account_standing(&context, "physics");
    standing_count(&standing, &context, scene->policy->allocations->pdata[0], "physics");
    assert_hours(standing.allocation_left, 1);
    assert_hours(standing.pace, 1);
}

static void the_default_s_dates_do_not_bind_those_under_a_parent(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(
        "'accounts': {'all': {}, 'science': {'parent': 'all'}, 'physics': {'parent': 'science'}}, "
        "'allocations': [{'name': 'a', 'period': 'award', 'default': {'awards': ["
        "{'start': '2027-01-01', 'end': '2027-01-31', 'core_hours': 5}]}, 'accounts': {"
        "'all': {'awards': [{'start': '2027-01-01', 'end': '2027-12-31', 'core_hours': 50}]}, "
        "'science': {'members': {'dave': {'core_hours': 1}}}, "
        "'physics': {'awards': [{'start': '2027-01-01', 'end': '2027-12-31', 'core_hours': "
        "90}]}}}]",
        FEBRUARY);
    assert_fits(shortfall_of(scene, ALICE, 1, FEBRUARY, 50));
    assert_string_equal(shortfall_of(scene, ALICE, 1, FEBRUARY, 51).holder.account, "all");
    assert_int_equal(shortfall_of(scene, owner("dave", "science"), 1, FEBRUARY, 1).cover,
                     COVER_NO_AWARD);
}

static void the_end_of_the_default_award_leaves_an_account_s_own_alone(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(
        "'allocations': [{'name': 'a', 'period': 'award', "
        "'default': {'awards': [{'start': '2027-01-01', 'end': '2027-01-31', 'core_hours': 5}]}, "
        "'accounts': {'physics': {'awards': [{'start': '2027-01-01', 'end': '2027-12-31', "
        "'core_hours': 900}]}}}]",
        JANUARY);
    read_totals(scene, FEBRUARY);
    assert_hours(balance_of(scene, "physics", FEBRUARY).granted.of[UNIT_CORE_HOURS], 900);
    assert_hours(balance_of(scene, "art", JANUARY).granted.of[UNIT_CORE_HOURS], 5);
}

static void an_entry_that_is_removed_carries_what_the_default_gave(void **state G_GNUC_UNUSED)
{
#define UNLISTED(entries)                                                                          \
    "'allocations': [{'name': 'a', 'carry_over': 1, 'default': {'core_hours': 100}, "              \
    "'accounts': {" entries "}}]"
    g_autoptr(scene_t) scene = scene_create(UNLISTED("'physics': {'core_hours': 9000}"), JANUARY);
    scene_reload(scene, UNLISTED(""), JANUARY + DAY);
    read_totals(scene, FEBRUARY);
    assert_hours(balance_of(scene, "physics", FEBRUARY).carried.of[UNIT_CORE_HOURS], 100);
}

static void carry_over_starts_with_the_first_period_on_record(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(SITE("'carry_over': 6, 'default': {'su': 100}"), MARCH);
    assert_hours(balance_of(scene, "physics", MARCH).carried.of[SU], 0);
    assert_hours(balance_of(scene, "physics", APRIL).carried.of[SU], 100);
}

static void a_job_must_fit_its_member_and_its_account(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(
        SITE("'accounts': {'physics': {'su': 100, 'members': {'*': {'su': '25%'}, 'alice': {'su': "
             "90}}}}"),
        JANUARY);
    struct job_facts bob = owner("bob", "physics");
    assert_short(shortfall_of(scene, bob, 1, JANUARY, 26), "bob, as a member of physics,", 25);
    begin_run(scene, 99, bob, 1, JANUARY, 20 * HOUR);
    assert_short(shortfall_of(scene, bob, 1, JANUARY, 6), "bob, as a member of physics,", 5);
    assert_fits(shortfall_of(scene, ALICE, 1, JANUARY, 80));
    assert_short(shortfall_of(scene, ALICE, 1, JANUARY, 81), "physics", 80);
}

static void a_parent_s_own_figure_binds_all_under_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene =
        scene_create(SITE("'default': {'su': 100}, 'accounts': {'science': {'su': 150}}"), JANUARY);
    spend(scene, owner("carol", "biology"), 1, JANUARY, 90);
    assert_fits(shortfall_of(scene, ALICE, 1, JANUARY, 60));
    assert_short(shortfall_of(scene, ALICE, 1, JANUARY, 61), "science, which physics is under,",
                 60);
    assert_fits(shortfall_of(scene, owner("dave", "art"), 1, JANUARY, 100));

    scene_reload(scene, SITE("'default': {'su': 100}, 'accounts': {'science': {}}"), JANUARY);
    assert_fits(shortfall_of(scene, ALICE, 1, JANUARY, 100));
}

static void the_default_s_members_do_not_bind_those_under_a_parent(void **state G_GNUC_UNUSED)
{
#define MEMBERS(of_science)                                                                        \
    SITE("'default': {'su': 100, 'members': {'*': {'su': 10}}}, 'accounts': {'science': {'su': "   \
         "150" of_science "}, 'physics': {'members': {'alice': {'su': 80}}}}")
    g_autoptr(scene_t) scene = scene_create(MEMBERS(""), JANUARY);
    assert_fits(shortfall_of(scene, ALICE, 1, JANUARY, 80));
    assert_short(shortfall_of(scene, owner("dave", "science"), 1, JANUARY, 11),
                 "dave, as a member of science,", 10);

    scene_reload(scene, MEMBERS(", 'members': {'alice': {'su': 20}}"), JANUARY);
    assert_short(shortfall_of(scene, ALICE, 1, JANUARY, 21), "alice, as a member of science,", 20);
}

static void a_short_run_pays_its_minimum_and_commits_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(SITE("'default': {'su': 30}"), JANUARY);
    struct job_facts erin = owner("erin", "physics");
    struct run *run = begin_run(scene, 99, erin, 10, JANUARY, HOUR);
    assert_short(shortfall_of(scene, erin, 6, JANUARY, 1), "physics", 10);
    advance_run(scene, run, JANUARY + 60, END_CANCELLED);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 20);
    advance_run(scene, begin_run(scene, 98, erin, 1, JANUARY, HOUR), JANUARY, END_CANCELLED);
    write_ledger(scene);
    read_totals(scene, JANUARY);
    assert_hours(balance_of(scene, "physics", JANUARY).available.of[SU], 10);
}

/* After a crash, Slurm's saved state can have a job as running whose end the ledger has. */
static void a_run_that_ends_twice_pays_its_minimum_once(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(SITE("'default': {'su': 30}"), JANUARY);
    struct run *run = begin_run(scene, 99, owner("erin", "physics"), 10, JANUARY, HOUR);
    struct run_spec *spec = run_spec_reprice(run->spec, scene->policy);
    advance_run(scene, run, JANUARY + 60, END_COMPLETED);
    write_ledger(scene);

    run = meter_recover(scene->meter, spec,
                        (struct run_progress){.seconds = 60, .until = JANUARY + 60, .limit = HOUR});
    write_ledger(scene);
    read_totals(scene, JANUARY);
    advance_run(scene, run, JANUARY + 60, END_COMPLETED);
    if (write_ledger(scene))
        read_totals(scene, JANUARY);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 20);
}

static void a_run_that_ends_in_a_refund_state_costs_nothing(void **state G_GNUC_UNUSED)
{
    g_autoptr(scene_t) scene = scene_create(SITE("'default': {'su': 100}"), JANUARY);
    struct run *run = begin_run(scene, 99, ALICE, 10, FEBRUARY - HOUR, 9 * HOUR);
    advance_run(scene, run, FEBRUARY + HOUR, END_NODE_FAIL);
    assert_true(write_ledger(scene));
    read_totals(scene, JANUARY);
    assert_hours(balance_of(scene, "physics", JANUARY).used.of[SU], 0);
    assert_hours(balance_of(scene, "physics", FEBRUARY).used.of[UNIT_CORE_HOURS], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_year_begins_on_its_own_day),
        cmocka_unit_test(a_run_goes_on_into_an_award_that_follows_on),
        cmocka_unit_test(a_run_stays_with_an_award_that_none_follows),
        cmocka_unit_test(the_oldest_hours_are_spent_first_and_the_rest_expire),
        cmocka_unit_test(what_is_borrowed_is_repaid_by_the_next_period),
        cmocka_unit_test(hours_that_a_running_job_counts_on_next_month_are_kept),
        cmocka_unit_test(an_edit_of_the_policy_leaves_past_periods_as_they_were),
        cmocka_unit_test(an_award_that_is_over_keeps_its_figure_when_the_allocation_is_renamed),
        cmocka_unit_test(an_award_that_is_closed_early_is_on_record_as_it_was_closed),
        cmocka_unit_test(an_award_that_is_over_keeps_its_figure_when_its_dates_move),
        cmocka_unit_test(a_longer_period_replaces_only_the_record_that_starts_with_it),
        cmocka_unit_test(an_award_that_is_withdrawn_has_no_part_in_priority),
        cmocka_unit_test(the_default_s_dates_do_not_bind_those_under_a_parent),
        cmocka_unit_test(the_end_of_the_default_award_leaves_an_account_s_own_alone),
        cmocka_unit_test(an_entry_that_is_removed_carries_what_the_default_gave),
        cmocka_unit_test(carry_over_starts_with_the_first_period_on_record),
        cmocka_unit_test(a_job_must_fit_its_member_and_its_account),
        cmocka_unit_test(a_parent_s_own_figure_binds_all_under_it),
        cmocka_unit_test(the_default_s_members_do_not_bind_those_under_a_parent),
        cmocka_unit_test(a_short_run_pays_its_minimum_and_commits_it),
        cmocka_unit_test(a_run_that_ends_twice_pays_its_minimum_once),
        cmocka_unit_test(a_run_that_ends_in_a_refund_state_costs_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
