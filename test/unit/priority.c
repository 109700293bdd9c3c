/* The priority formula. */
#include <math.h>

#include "lib/priority/formula.h"
#include "test/unit/judging_fixture.h"

#define WEIGHTS                                                                                    \
    "'weights': {'fairshare': 10000, 'job_count': 2000, 'allocation': 1000, 'age': 1000, "         \
    "'size': 500, 'time': 500}"

static void the_manuals_example_adds_up(void **state)
{
    (void)state;
    struct policy *policy = example_policy("'priority': {'cores_per_gpu': 10, " WEIGHTS "}");
    struct cluster *cluster = cluster_create("example");
    for (int i = 0; i < 100; i++) {
        g_autofree char *name = g_strdup_printf("node%d", i);
        cluster_add_node(cluster, name, &(struct node_kind){.cpus = 100, .cores = 100});
    }
    double half = half_usage(policy, cluster, (struct period){0, 3600L * 24 * 30});
    assert_true(half == 72000);
    struct candidate candidate = {
        .usage = {{{20000, 400}}, 25},
        .shares = 1,
        .standing.allocation_left = 0.6,
        .size =
            size_factor(&policy->priority, cluster, &(struct job_size){.nodes = 1, .cores = 100}),
        .eligible = 3600L * 42,
        .time = 60L * 6,
    };
    assert_int_equal(priority_score(&policy->priority, half, &candidate).points,
                     1000000 + 7500 + 1600 + 600 + 250 + 375 + 400);
    cluster_destroy(cluster);
    policy_unref(policy);
}

static void each_factor_lies_from_0_to_1_and_more_use_never_helps(void **state)
{
    (void)state;
    struct policy *policy = example_policy("'priority': {" WEIGHTS "}");
    struct cluster *cluster = example_cluster();
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int i = 0; i < 10000; i++) {
        struct job_size size = {.nodes = g_rand_int_range(random, 0, 100),
                                .cores = g_rand_int_range(random, 0, 10000)};
        struct candidate light = {
            .usage = {{{exp(g_rand_double_range(random, -5, 20)), g_rand_double(random)}},
                      g_rand_int_range(random, 0, 100000)},
            .shares = g_rand_double_range(random, 0.01, 100),
            .standing.allocation_left = g_rand_double(random),
            .size = size_factor(&policy->priority, cluster, &size),
            .eligible = g_rand_int(random),
            .time = i % 10 ? g_rand_int_range(random, 1, 100000) : UNLIMITED,
        };
        struct candidate heavy = light;
        heavy.usage.used.of[UNIT_CORE_HOURS] *= 2;
        struct score before = priority_score(&policy->priority, 1000, &light);
        struct score after = priority_score(&policy->priority, 1000, &heavy);
        for (enum factor f = 0; f < FACTORS; f++)
            assert_true(before.factors[f] >= 0 && before.factors[f] <= 1);
        assert_true(after.factors[FACTOR_FAIRSHARE] < before.factors[FACTOR_FAIRSHARE]);
        assert_in_range(after.points, POINTS_BASE, before.points);
    }
    cluster_destroy(cluster);
    policy_unref(policy);
}

static void hooks_cannot_take_the_points_out_of_slurms_range(void **state)
{
    (void)state;
    struct policy *policy = example_policy("");
    struct candidate candidate = {.shares = 1, .time = 1, .extra = -5000000};
    assert_int_equal(priority_score(&policy->priority, 1, &candidate).points, 1);
    candidate.extra = INT64_C(10000000000);
    assert_int_equal(priority_score(&policy->priority, 1, &candidate).points, POINTS_MAX);
    policy_unref(policy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manuals_example_adds_up),
        cmocka_unit_test(each_factor_lies_from_0_to_1_and_more_use_never_helps),
        cmocka_unit_test(hooks_cannot_take_the_points_out_of_slurms_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
