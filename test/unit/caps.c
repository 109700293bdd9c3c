/* Caps: what a job counts for, bounding it, and the gate's decision. */
#include "lib/rules/caps.h"
#include "lib/gate/gate.h"
#include "lib/gate/node_limit.h"
#include "test/unit/judging_fixture.h"

#define EIGHT "'caps': [{'name': 'eight', 'per': 'user', 'max': {'gpus': 8}}]"

struct scene {
    struct context context;
    struct holdings *holdings;
    GPtrArray *jobs, *estimates;
};

static struct scene scene_create(const char *sections)
{
    struct policy *policy = example_policy(sections);
    return (struct scene){
        {.policy = policy, .cluster = example_cluster(), .usage_source = &no_usage_source},
        holdings_create(policy),
        g_ptr_array_new_with_free_func((GDestroyNotify)job_destroy),
        g_ptr_array_new_with_free_func(g_free),
    };
}

static void scene_clear(struct scene *scene)
{
    holdings_destroy(scene->holdings);
    g_ptr_array_unref(scene->jobs);
    g_ptr_array_unref(scene->estimates);
    policy_unref((struct policy *)scene->context.policy);
    cluster_destroy((struct cluster *)scene->context.cluster);
}

static struct claim claim_of(struct scene *scene, const char *words)
{
    struct job *job = example_job(words);
    struct estimate *estimate = g_new(struct estimate, 1);
    g_autoptr(GPtrArray) partitions = job_partitions(job, scene->context.cluster);
    job_estimate(job, scene->context.cluster, partitions->pdata[0],
                 scene->context.policy->gpu_types, estimate);
    g_ptr_array_add(scene->jobs, job);
    g_ptr_array_add(scene->estimates, estimate);
    return (struct claim){
        &estimate->facts, estimate, &estimate->most, job->nodelist, false, 0, NULL};
}

static struct claim start(struct scene *scene, const char *words)
{
    struct claim claim = claim_of(scene, words);
    holdings_count(scene->holdings, &claim, 1);
    return claim;
}

/* `expected` is "" for claims that may start. */
static void assert_claims_wait(struct scene *scene, const struct claim *claims, size_t count,
                               const char *expected)
{
    struct obstacle obstacle;
    bool blocked = gate_blocks(&scene->context, scene->holdings, claims, count, false, &obstacle);
    g_autofree char *reason =
        blocked ? obstacle_describe(&obstacle, scene->context.policy) : g_strdup("");
    assert_string_equal(reason, expected);
}

static void assert_waits(struct scene *scene, const char *words, const char *expected)
{
    struct claim claim = claim_of(scene, words);
    assert_claims_wait(scene, &claim, 1, expected);
}

static int64_t bound_of(struct scene *scene, const char *words)
{
    g_autoptr(job_t) job = example_job(words);
    g_autoptr(verdict_t) verdict = verdict_create();
    struct estimates estimates = {0};
    caps_bound(&scene->context, job, &estimates, verdict);
    estimates_clear(&estimates);
    return job->max_nodes;
}

static void a_job_waits_until_it_fits_exactly(void **state)
{
    (void)state;
    struct scene scene = scene_create(EIGHT);
    start(&scene, "partition=gpu gpus=gpu:a100:4");
    struct claim one = start(&scene, "partition=gpu gpus=gpu:a100:1");
    assert_waits(&scene, "partition=gpu gpus=gpu:a100:4",
                 "eight: alice holds 5 of 8 GPUs and this job needs 4");
    holdings_count(scene.holdings, &one, -1);
    assert_waits(&scene, "partition=gpu gpus=gpu:a100:4", "");
    scene_clear(&scene);
}

static void an_untyped_request_is_gated_at_the_heaviest_type(void **state)
{
    (void)state;
    struct scene scene = scene_create(EIGHT);
    start(&scene, "partition=gpu gpus=gpu:a100:3");
    assert_waits(&scene, "partition=gpu gpus=gpu:3",
                 "eight: alice holds 3 of 8 GPUs and this job needs 6");
    scene_clear(&scene);
}

static void a_holder_over_one_limit_may_still_use_what_it_does_not_limit(void **state)
{
    (void)state;
    struct scene scene = scene_create(EIGHT);
    start(&scene, "partition=gpu gpus=gpu:a100:12");
    assert_waits(&scene, "tasks=4", "");
    scene_clear(&scene);
}

static void components_are_gated_on_their_sum_for_each_holder(void **state)
{
    (void)state;
    struct scene scene =
        scene_create("'caps': [{'name': 'cpus', 'per': 'account', 'max': {'cpus': 10}}]");
    struct claim claims[] = {claim_of(&scene, "account=a tasks=6"),
                             claim_of(&scene, "account=b tasks=6"),
                             claim_of(&scene, "account=a tasks=5")};
    assert_claims_wait(&scene, claims, 2, "");
    assert_claims_wait(&scene, claims, 3,
                       "cpus: this job needs 11 CPUs and the cap is 10, so it can never start");
    scene_clear(&scene);
}

static void a_node_counts_once_until_its_last_job_ends(void **state)
{
    (void)state;
    struct scene scene =
        scene_create("'caps': [{'name': 'n', 'per': 'user', 'max': {'nodes': 1}}]");
    struct claim first = start(&scene, "nodelist=cpu1");
    struct claim second = start(&scene, "nodelist=cpu1");
    assert_waits(&scene, "nodelist=cpu1", "");
    holdings_count(scene.holdings, &first, -1);
    assert_waits(&scene, "nodelist=cpu2", "n: alice holds 1 of 1 node and this job needs 1");
    holdings_count(scene.holdings, &second, -1);
    assert_waits(&scene, "nodelist=cpu2", "");
    scene_clear(&scene);
}

static void only_a_job_that_grows_with_its_nodes_is_bounded(void **state)
{
    (void)state;
    struct scene scene = scene_create(EIGHT);
    assert_int_equal(bound_of(&scene, "partition=gpu gres=gpu:a100:1 tasks=4"), 1);
    assert_int_equal(bound_of(&scene, "partition=gpu gres=gpu:a100:1 tasks=100"), 2);
    assert_int_equal(bound_of(&scene, "partition=gpu gres=gpu:a100:4 nodes=1-3"), 2);
    assert_int_equal(bound_of(&scene, "partition=gpu gres=gpu:a100:2 nodes=1-3"), 3);
    assert_int_equal(bound_of(&scene, "partition=gpu gpus=gpu:a100:4 tasks=4"), UNSET);
    assert_int_equal(bound_of(&scene, "tasks=4"), UNSET);
    assert_int_equal(bound_of(&scene, "partition=gpu,cpu gres=gpu:a100:2 tasks=40"), 1);
    scene_clear(&scene);
}

static void no_order_of_starts_and_ends_exceeds_the_cap_or_strands_a_job(void **state)
{
    (void)state;
    static const struct {
        const char *words;
        int quarters; /* of a GPU */
    } kinds[] = {{"partition=gpu gpus=gpu:a100:1", 4},
                 {"partition=gpu gpus=gpu:a100:5", 20},
                 {"partition=gpu gpus=gpu:L40:1", 8},
                 {"partition=mig gpus=gpu:1g.35gb:1", 1}};
    struct scene scene = scene_create(EIGHT);
    struct claim claims[G_N_ELEMENTS(kinds)];
    int running[G_N_ELEMENTS(kinds)] = {0};
    for (size_t k = 0; k < G_N_ELEMENTS(kinds); k++)
        claims[k] = claim_of(&scene, kinds[k].words);
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    int held = 0;
    for (int step = 0; step < 20000; step++) {
        int k = g_rand_int_range(random, 0, G_N_ELEMENTS(kinds));
        struct obstacle obstacle;
        bool blocked = gate_blocks(&scene.context, scene.holdings, &claims[k], 1, false, &obstacle);
        assert_int_equal(blocked, held + kinds[k].quarters > 32);
        int sign = g_rand_boolean(random) ? !blocked : -(running[k] > 0);
        if (sign)
            holdings_count(scene.holdings, &claims[k], sign);
        running[k] += sign;
        held += sign * kinds[k].quarters;
    }
    scene_clear(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_waits_until_it_fits_exactly),
        cmocka_unit_test(an_untyped_request_is_gated_at_the_heaviest_type),
        cmocka_unit_test(a_holder_over_one_limit_may_still_use_what_it_does_not_limit),
        cmocka_unit_test(components_are_gated_on_their_sum_for_each_holder),
        cmocka_unit_test(a_node_counts_once_until_its_last_job_ends),
        cmocka_unit_test(only_a_job_that_grows_with_its_nodes_is_bounded),
        cmocka_unit_test(no_order_of_starts_and_ends_exceeds_the_cap_or_strands_a_job),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
