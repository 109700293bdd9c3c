/* The lists and ranges of jobs that `sitepolicy why` takes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/util/quantity.h"
#include "tools/sitepolicy/why/names.h"

static void assert_splits(const char *text, const char *expected)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    names_split(text, names);
    g_ptr_array_add(names, NULL);
    g_autofree char *joined = g_strjoinv("|", (char **)names->pdata);
    assert_string_equal(joined, expected);
}

static void a_list_is_split_outside_brackets(void **state G_GNUC_UNUSED)
{
    assert_splits("1,2_3, 4+1\n5\r\n", "1|2_3|4+1|5");
    assert_splits("3_[1,5-9%2],4", "3_[1,5-9%2]|4");
    assert_splits("3_[1,5-\n4", "3_[1,5-|4");
    assert_splits(" ,", "");
}

static int64_t first_shared(const char *left, const char *right)
{
    struct task_set a;
    struct task_set b;
    assert_true(task_set_parse(left, &a));
    assert_true(task_set_parse(right, &b));
    assert_int_equal(a.array, 3);
    int64_t task = task_set_first_shared(&a, &b);
    task_set_clear(&a);
    task_set_clear(&b);
    return task;
}

static void ranges_are_read_as_squeue_prints_them(void **state G_GNUC_UNUSED)
{
    assert_int_equal(first_shared("3_[90-500]", "3_[95-500%4]"), 95);
    assert_int_equal(first_shared("3_[20,1-9:2]", "3_[4-30]"), 5);
    assert_int_equal(first_shared("3_[0-30:4]", "3_[2-30:3]"), 8);
    assert_int_equal(first_shared("3_[1-5]", "3_[6]"), UNSET);
    assert_int_equal(first_shared("3_[1,3,5,...]", "3_[2-9]"), 3);
    assert_int_equal(first_shared("3_[90-5", "3_[0-500]"), 90);
    assert_int_equal(first_shared("3_[90-", "3_[0-500]"), 90);
}

static void what_is_no_range_is_refused(void **state G_GNUC_UNUSED)
{
    const char *wrong[] = {"3",        "3_4",    "3_[]",   "3_[9-1]", "3_[1-9:0]",    "0_[1]",
                           "3_[1,,2]", "3_[-1]", "3_[1]x", "3_[a]",   "3_[99999999]", "3_[\xff]"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_false(task_set_parse(wrong[i], &(struct task_set){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_list_is_split_outside_brackets),
        cmocka_unit_test(ranges_are_read_as_squeue_prints_them),
        cmocka_unit_test(what_is_no_range_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
