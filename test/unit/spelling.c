/* Times, sizes, periods, job ids and queries, read and written. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/query/query.h"
#include "lib/util/calendar.h"
#include "lib/util/text.h"

static int64_t read_with(bool (*parse)(const char *, int64_t *), const char *text)
{
    int64_t value;
    return parse(text, &value) ? value : UNSET;
}

static void times_are_read_as_sbatch_reads_them(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t minutes;
    } cases[] = {{"90", 90},       {"1:01", 2},        {"4:00:00", 240},
                 {"1-2", 1560},    {"1-2:03", 1563},   {"3-00:00:01", 4321},
                 {"0", UNLIMITED}, {"0-0", UNLIMITED}, {"Unlimited", UNLIMITED},
                 {"", UNSET},      {"4h", UNSET},      {"1:2:3:4", UNSET},
                 {"-1", UNSET},    {"1-", UNSET},      {"999999999999-0", UNSET}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(read_with(parse_time, cases[i].text), cases[i].minutes);
}

static void sizes_are_read_in_any_letter_case(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        int64_t megabytes;
    } cases[] = {{"500", 500}, {"1k", 1},       {"2g", 2048},    {"2GB", 2048},           {"0", 0},
                 {"G", UNSET}, {"1.5G", UNSET}, {"1GiB", UNSET}, {"999999999999T", UNSET}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(read_with(parse_size, cases[i].text), cases[i].megabytes);
}

static void what_is_shown_reads_back_the_same(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 10000; i++) {
        int64_t value = (int64_t)g_rand_int_range(random, 1, 2000)
                        << g_rand_int_range(random, 0, 21);
        assert_int_equal(read_with(parse_time, show_time(value).text), value);
        assert_int_equal(read_with(parse_size, show_size(value).text), value);
    }
}

static void hours_are_grouped_and_rounded_in_the_ordinary_way(void **state)
{
    (void)state;
    assert_string_equal(show_hours(10000).text, "10,000.0");
    assert_string_equal(show_hours(999.95).text, "1,000.0");
    assert_string_equal(show_hours(0.25).text, "0.3");
    assert_string_equal(show_hours(-0.04).text, "0.0");
    assert_string_equal(show_hours(-123456.78).text, "-123,456.8");
}

static void periods_follow_each_other_without_a_gap_in_any_zone(void **state)
{
    (void)state;
    /* Havana's clocks go back to midnight on 1 November 2026; Asuncion's skipped it in 2023. */
    static const char *const zones[] = {"UTC", "America/New_York", "America/Havana",
                                        "America/Asuncion", "Australia/Lord_Howe"};
    for (size_t z = 0; z < G_N_ELEMENTS(zones); z++) {
        g_autoptr(GTimeZone) zone = g_time_zone_new(zones[z]);
        struct period period;
        assert_true(parse_period(zone, "2023-01", &period));
        for (int month = 0; month < 240; month++) {
            struct period next = period_at(zone, PERIOD_MONTH, period.end);
            assert_int_equal(next.start, period.end);
            assert_int_equal(period_at(zone, PERIOD_MONTH, period.end - 1).start, period.start);
            assert_string_equal(show_date(zone, next.start).text + 8, "01");
            period = next;
        }
    }
}

static void a_period_is_a_year_a_quarter_a_month_or_a_day(void **state)
{
    (void)state;
    g_autoptr(GTimeZone) zone = g_time_zone_new("America/New_York");
    struct period period;
    assert_true(parse_period(zone, "2027-q1", &period));
    assert_string_equal(show_instant(zone, period.start).text, "2027-01-01T00:00:00-05:00");
    assert_string_equal(show_instant(zone, period.end).text, "2027-04-01T00:00:00-04:00");
    assert_true(parse_period(zone, "2027", &period));
    assert_string_equal(show_instant(zone, period.end).text, "2028-01-01T00:00:00-05:00");
    assert_true(parse_period(zone, "2027-03-14", &period));
    assert_int_equal(period.end - period.start, 23 * 3600);
    static const char *const wrong[] = {"", "27", "2027-13", "2027-Q5", "27-01", "2027-02-29"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(parse_period(zone, wrong[i], &period));
}

static void an_instant_is_a_date_with_or_without_a_time_of_day(void **state)
{
    (void)state;
    g_autoptr(GTimeZone) zone = g_time_zone_new("Asia/Tokyo");
    static const char *const cases[][2] = {
        {"2027-01-15", "2027-01-15T00:00:00+09:00"},
        {"2027-01-15T10:00", "2027-01-15T10:00:00+09:00"},
        {"2027-01-15 10:00:30", "2027-01-15T10:00:30+09:00"},
        {"2027-01-15T10:00:30Z", "2027-01-15T19:00:30+09:00"},
        {"1970-01-01", "1970-01-01T09:00:00+09:00"},
    };
    time_t at;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(parse_instant(zone, cases[i][0], &at));
        assert_string_equal(show_instant(zone, at).text, cases[i][1]);
    }
    static const char *const wrong[] = {"", "2027-01", "2027-02-30", "1969-12-31", "tomorrow"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(parse_instant(zone, wrong[i], &at));
}

static void a_job_is_named_by_its_id_task_or_component(void **state)
{
    (void)state;
    struct job_name name;
    assert_true(parse_job_name("123_0", &name));
    assert_true(name.id == 123 && name.task == 0 && name.component == UNSET);
    assert_true(parse_job_name("123+1", &name));
    assert_true(name.id == 123 && name.task == UNSET && name.component == 1);
    static const char *const wrong[] = {"", "0", "_1", "1_", "1.0", "1_2_3", "1_-2", "99999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(parse_job_name(wrong[i], &name));
}

static void a_query_arrives_as_it_was_asked_unless_it_is_too_long(void **state)
{
    (void)state;
    struct query asked = {.topic = TOPIC_USAGE, .uid = 4242, .account = "a\"%s\n", .jobs = true};
    g_autofree char *text = query_format(&asked);
    struct query read;
    g_autoptr(json_t) document = query_parse(text, &read);
    assert_non_null(document);
    assert_string_equal(read.account, asked.account);
    assert_true(read.topic == TOPIC_USAGE && read.uid == 4242 && read.jobs && !read.period);

    g_autofree char *padding = g_strnfill(QUERY_SIZE_MAX, ' ');
    g_autofree char *padded = g_strconcat(text, padding, NULL);
    assert_null(query_parse(padded, &read));
    assert_null(query_parse("{\"topic\": \"grant\", \"uid\": 0}", &read));
    assert_null(query_format(&(struct query){.account = padding}));
    assert_null(query_format(&(struct query){.account = "\xff"}));
}

static void text_is_made_one_printable_line(void **state)
{
    (void)state;
    g_autofree char *line = printable("a\nb\033[0m\xff é");
    assert_string_equal(line, "a?b?[0m\uFFFD é");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_as_sbatch_reads_them),
        cmocka_unit_test(sizes_are_read_in_any_letter_case),
        cmocka_unit_test(what_is_shown_reads_back_the_same),
        cmocka_unit_test(hours_are_grouped_and_rounded_in_the_ordinary_way),
        cmocka_unit_test(periods_follow_each_other_without_a_gap_in_any_zone),
        cmocka_unit_test(a_period_is_a_year_a_quarter_a_month_or_a_day),
        cmocka_unit_test(an_instant_is_a_date_with_or_without_a_time_of_day),
        cmocka_unit_test(a_job_is_named_by_its_id_task_or_component),
        cmocka_unit_test(a_query_arrives_as_it_was_asked_unless_it_is_too_long),
        cmocka_unit_test(text_is_made_one_printable_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
