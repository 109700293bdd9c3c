/* What sync and the controller tell each other through the ledger, and its news for the centre. */
#include <math.h>

#include "lib/ledger/news.h"
#include "lib/ledger/slices.h"
#include "test/unit/ledger_fixture.h"

static bool put_slice(struct ledger *ledger, const struct ledger_sync *question, double size)
{
    g_auto(ledger_sync_t) next = {
        .peers = g_array_new(FALSE, FALSE, sizeof(struct ledger_peer)),
        .slices = g_array_new(FALSE, FALSE, sizeof(struct ledger_slice)),
    };
    struct ledger_slice slice = {{g_intern_string("monthly"), g_intern_string("physics"),
                                  g_intern_string(""), g_intern_string("core_hours"), january},
                                 size,
                                 {.figure = INFINITY}};
    g_array_append_val(next.slices, slice);
    return ledger_put_slices(ledger, question, &next, NULL);
}

static void give_slice(struct ledger *ledger, double size)
{
    g_auto(ledger_sync_t) question = {0};
    assert_true(ledger_ask(ledger, &question, NULL));
    assert_true(put_slice(ledger, &question, size));
}

static struct ledger_slice only_slice(struct ledger *ledger)
{
    g_auto(ledger_sync_t) sync = {0};
    assert_true(ledger_read_sync(ledger, &sync, NULL));
    assert_int_equal(sync.slices->len, 1);
    return g_array_index(sync.slices, struct ledger_slice, 0);
}

static bool has_changed(struct ledger *ledger)
{
    bool changed;
    assert_true(ledger_changed(ledger, &changed, NULL));
    return changed;
}

static void a_round_of_sync_is_no_change_but_a_run_written_beside_it_is(void **state)
{
    struct fixture *f = *state;
    struct ledger *other = ledger_open(f->path, false, NULL);
    give_slice(other, 1);
    assert_true(has_changed(f->ledger));
    write_one(f->ledger, ended(1, JANUARY, HOUR));
    give_slice(other, 2);
    assert_false(has_changed(f->ledger));
    write_one(other, ended(2, JANUARY, HOUR));
    give_slice(other, 3);
    assert_true(has_changed(f->ledger));
    ledger_close(other);
}

static void slices_from_an_old_question_are_not_written(void **state)
{
    struct fixture *f = *state;
    g_auto(ledger_sync_t) old = {0};
    assert_true(ledger_ask(f->ledger, &old, NULL));
    give_slice(f->ledger, 5);
    assert_false(put_slice(f->ledger, &old, 50));
    assert_close(only_slice(f->ledger).size, 5);
    assert_true(isinf(only_slice(f->ledger).elsewhere.figure));
}

static void a_copy_has_empty_slices_and_takes_none_until_it_is_adopted(void **state)
{
    struct fixture *f = *state;
    load_dump(f, "ledger_format_2.sql");
    assert_close(only_slice(f->ledger).size, 0);
    assert_close(only_slice(f->ledger).elsewhere.used, 40);
    g_auto(ledger_sync_t) question = {0};
    assert_true(ledger_ask(f->ledger, &question, NULL));
    assert_true(question.copied);
    assert_false(put_slice(f->ledger, &question, 50));

    assert_true(ledger_adopt(f->ledger, 100, NULL));
    assert_close(only_slice(f->ledger).size, 0);
    give_slice(f->ledger, 50);
    assert_close(only_slice(f->ledger).size, 50);
    assert_true(sql(f->path, "SELECT serial FROM sync") > 100);
}

static void add_seconds(const struct ledger_span *span, bool open, void *seconds)
{
    ((int64_t *)seconds)[open] += span->until - span->since;
}

static void news_gives_each_closed_span_once_and_the_open_ones_every_time(void **state)
{
    struct fixture *f = *state;
    write_many(f->ledger, 1, 5000);
    write_one(f->ledger, running(9000, JANUARY, HOUR));
    int64_t seconds[2] = {0};
    struct ledger_news news = {.most = 3000, .each = add_seconds, .user_data = seconds};
    assert_true(ledger_read_news(f->ledger, &news, NULL));
    assert_true(news.more);
    assert_int_equal(seconds[false], 3000 * HOUR);
    assert_true(ledger_read_news(f->ledger, &news, NULL));
    assert_false(news.more);
    assert_int_equal(seconds[true], 2 * HOUR);

    write_one(f->ledger, ended(9000, JANUARY, 2 * HOUR));
    assert_true(ledger_read_news(f->ledger, &news, NULL));
    assert_int_equal(seconds[false], 5002 * HOUR);
    assert_int_equal(seconds[true], 2 * HOUR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LEDGER_TEST(a_round_of_sync_is_no_change_but_a_run_written_beside_it_is),
        LEDGER_TEST(slices_from_an_old_question_are_not_written),
        LEDGER_TEST(a_copy_has_empty_slices_and_takes_none_until_it_is_adopted),
        LEDGER_TEST(news_gives_each_closed_span_once_and_the_open_ones_every_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
