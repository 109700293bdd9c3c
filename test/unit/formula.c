/* The formula of a site's unit. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <glib.h>
#include <math.h>
#include <string.h>

#include "lib/policy/formula.h"

static const double job[JOB_TOTALS] = {[TOTAL_NODES] = 2,
                                       [TOTAL_CORES] = 30,
                                       [TOTAL_CPUS] = 60,
                                       [TOTAL_MEMORY_GB] = 129,
                                       [TOTAL_GPUS] = 1};

static double value_of(const char *text, const double totals[JOB_TOTALS])
{
    g_autofree char *mistake = NULL;
    struct formula *formula = formula_parse(text, &mistake);
    if (!formula)
        fail_msg("%s: %s", text, mistake);
    double value = formula_value(formula, totals);
    formula_destroy(formula);
    return value;
}

static void assert_mistake(const char *text, const char *expected)
{
    g_autofree char *mistake = NULL;
    assert_null(formula_parse(text, &mistake));
    if (!strstr(mistake, expected))
        fail_msg("%s: \"%s\" lacks \"%s\"", text, mistake, expected);
}

static void a_formula_is_worked_out_as_arithmetic_is(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {
        {"nodes + cores * 2", 62},
        {"(nodes + cores) * 2", 64},
        {"cpus / 4 / 3 * 2", 10},
        {"max(gpus, ceil(cores / 8), ceil(memory_gb / 64)) * 0.5", 2},
        {"min(nodes, gpus, 7) + floor(memory_gb / 2)", 65},
        {" MAX( Cores,\t.5 )\n", 30},
        {"ceil(cores * 0.1)", 3},
        {"floor(0.7 / 0.1)", 7},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (value_of(cases[i].text, job) != cases[i].value)
            fail_msg("%s is %g", cases[i].text, value_of(cases[i].text, job));
}

static void a_mistake_gets_its_column_and_what_to_write(void **state G_GNUC_UNUSED)
{
    assert_mistake("max(cores, memory)", "column 12: \"memory\" is not a name");
    assert_mistake("gpu", "Did you mean \"gpus\"?");
    assert_mistake("x", "nodes, cores, cpus, memory_gb, gpus, max, min, ceil, floor");
    assert_mistake("cores - 1", "column 7: a formula cannot subtract");
    assert_mistake("-1", "column 1: a formula cannot subtract");
    assert_mistake("cores / nodes", "column 9: a formula can divide only by a number");
    assert_mistake("cores / 0", "column 9: a formula can divide only by a number above 0");
    assert_mistake("max(cores)", "column 10: a comma and a second value");
    assert_mistake("ceil(cores, 2)", "column 11: +, *, / or a closing bracket");
    assert_mistake("ceil cores", "column 6: an opening bracket");
    assert_mistake("(cores", "column 7: the formula ends");
    assert_mistake("2 cores", "column 3: +, * or /");
    assert_mistake("", "column 1: the formula ends");
}

static char *nested(int depth)
{
    GString *text = g_string_new("1");
    for (int i = 0; i < depth; i++)
        g_string_append(g_string_prepend(text, "max(0, 1 + 1 * "), ")");
    return g_string_free(g_string_prepend(text, "1 + 1 * "), FALSE);
}

static void length_and_depth_are_limited(void **state G_GNUC_UNUSED)
{
    g_autofree char *deepest = nested(FORMULA_DEPTH_MAX);
    assert_true(value_of(deepest, job) == FORMULA_DEPTH_MAX + 2);
    g_autofree char *deeper = nested(FORMULA_DEPTH_MAX + 1);
    assert_mistake(deeper, "nested 20 deep at most");
    g_autofree char *digits = g_strnfill(FORMULA_LENGTH_MAX + 1, '9');
    assert_mistake(digits, "1000 bytes at most");
    assert_true(value_of(digits + 1, job) == FORMULA_VALUE_MAX);
}

static void append_at_random(GString *text, GRand *random, int depth)
{
    static const char *const values[] = {"nodes", "cores", "cpus", "memory_gb", "gpus", "0", "2.5"};
    static const char *const pairs[][3] = {
        {"(", "+", ")"}, {"", "*", ""}, {"max(", ",", ")"}, {"min(", ",", ")"}};
    int choice = g_rand_int_range(random, 0, 7);
    if (depth == 0) {
        g_string_append(text, values[choice]);
    } else if (choice < 4) {
        g_string_append(text, pairs[choice][0]);
        append_at_random(text, random, depth - 1);
        g_string_append(text, pairs[choice][1]);
        append_at_random(text, random, depth - 1);
        g_string_append(text, pairs[choice][2]);
    } else {
        g_string_append(text, choice == 4 ? "floor(" : "ceil(");
        append_at_random(text, random, depth - 1);
        g_string_append(text, "/3)");
    }
}

static void a_larger_job_never_costs_less(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(14);
    for (int round = 0; round < 300; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        append_at_random(text, random, 4);
        double totals[JOB_TOTALS] = {0};
        double cost = 0;
        for (int step = 0; step < 20; step++) {
            double larger = value_of(text->str, totals);
            assert_true(larger >= cost && isfinite(larger));
            cost = larger;
            totals[g_rand_int_range(random, 0, JOB_TOTALS)] += g_rand_double_range(random, 0, 9);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_formula_is_worked_out_as_arithmetic_is),
        cmocka_unit_test(a_mistake_gets_its_column_and_what_to_write),
        cmocka_unit_test(length_and_depth_are_limited),
        cmocka_unit_test(a_larger_job_never_costs_less),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
