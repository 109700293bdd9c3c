/* The checks of locks notice what they are for. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>

#include "plugins/controller/runtime/lock_check.h"

static char printed[200];

static void keep(const char *text)
{
    g_strlcpy(printed, text, sizeof printed);
}

static void a_thread_of_slurms_is_taken_to_have_the_job_lock_and_one_of_ours_must_take_it(
    void **state G_GNUC_UNUSED)
{
    g_set_printerr_handler(keep);
    assert_true(lock_check_held(LOCK_SLURM, "hook"));
    lock_check_own_thread();
    assert_false(lock_check_held(LOCK_SLURM, "sweep"));
    assert_string_equal(printed,
                        "sitepolicy: lock check failed: sweep lacks a lock that it needs\n");
}

static void locks_must_be_taken_in_order_and_once_and_be_free_for_a_wait(void **state G_GNUC_UNUSED)
{
    g_set_printerr_handler(keep);
    assert_true(lock_check_taken(LOCK_SLURM, "") && lock_check_taken(LOCK_STATE, ""));
    assert_true(lock_check_held(LOCK_STATE, ""));
    assert_false(lock_check_taken(LOCK_STATE, ""));
    assert_true(lock_check_released(LOCK_SLURM, ""));
    assert_false(lock_check_free(LOCK_SLURM | LOCK_STATE, ""));
    assert_false(lock_check_taken(LOCK_SLURM, ""));
    assert_true(lock_check_released(LOCK_SLURM, "") && lock_check_released(LOCK_STATE, ""));
    assert_false(lock_check_released(LOCK_STATE, ""));
    assert_true(lock_check_free(LOCK_SLURM | LOCK_STATE, ""));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_thread_of_slurms_is_taken_to_have_the_job_lock_and_one_of_ours_must_take_it),
        cmocka_unit_test(locks_must_be_taken_in_order_and_once_and_be_free_for_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
