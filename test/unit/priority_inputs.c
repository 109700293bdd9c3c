/* The cache of what priority needs of each job, and the points that come of it. */
#include "lib/priority/inputs.h"
#include "test/unit/gate_fixture.h"

#define WEIGHTS                                                                                    \
    "'priority': {'weights': {'fairshare': 1000, 'age': 100, 'time': 10}, 'half_usage': 4}"

static struct priority_inputs *add(struct priority_cache *cache, const struct context *context,
                                   const struct identity *identity, uint32_t id, const char *words)
{
    g_autoptr(job_t) job = account_job(context, words);
    job->id = id;
    return priority_cache_add(cache, context, job, identity);
}

static void an_entry_is_void_under_another_generation_or_identity(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(WEIGHTS);
    struct identity alice = {.name = "alice"};
    struct priority_cache cache = {0};
    add(&cache, &context, &alice, 1, "time=60");
    assert_int_equal(priority_cache_find(&cache, &context, 1)->time, 60);
    assert_null(priority_cache_find(&cache, &context, 2));
    context.generation++;
    assert_null(priority_cache_find(&cache, &context, 1));
    add(&cache, &context, &alice, 1, "time=90");
    assert_int_equal(priority_cache_find(&cache, &context, 1)->time, 90);
    assert_int_equal(cache.count, 1);
    alice.replaced = true;
    assert_null(priority_cache_find(&cache, &context, 1));
    priority_cache_clear(&cache);
}

static void a_pass_gives_the_points_of_a_single_rating_and_follows_usage(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(WEIGHTS);
    struct identity alice = {.name = "alice"};
    struct priority_cache cache = {0};
    const struct priority_inputs *inputs = add(&cache, &context, &alice, 1, "time=1-0");
    assert_ptr_equal(add(&cache, &context, &alice, 2, "")->owner, inputs->owner);
    assert_ptr_not_equal(add(&cache, &context, &alice, 3, "account=other")->owner, inputs->owner);
    assert_int_equal(
        priority_pass_points(&context, &(struct priority_pass){.number = 1}, inputs, 0),
        POINTS_BASE + 1005);

    end_run(&context, start_run(&context, 9, "tasks=4 time=1:00:00"), HOUR);
    context.now += HOUR * 24 * 7;
    assert_int_equal(
        priority_pass_points(&context, &(struct priority_pass){.number = 2}, inputs, JANUARY),
        POINTS_BASE + 605);
    assert_int_equal(priority_rate(&context, inputs, JANUARY).score.points, POINTS_BASE + 605);
    priority_cache_clear(&cache);
}

static void pruning_drops_only_the_jobs_that_the_pass_did_not_see(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(WEIGHTS);
    struct identity alice = {.name = "alice"};
    struct priority_cache cache = {0};
    struct priority_pass pass = {.number = 2};
    for (uint32_t id = 1; id <= 3000; id++) {
        struct priority_inputs *inputs = add(&cache, &context, &alice, id, "");
        if (id % 3 == 0)
            priority_pass_see(&pass, inputs);
    }
    for (int part = 0; part < PRIORITY_CACHE_PARTS; part++)
        priority_cache_prune(&cache, &pass, part);
    assert_int_equal(cache.count, 1000);
    assert_non_null(priority_cache_find(&cache, &context, 2997));
    assert_null(priority_cache_find(&cache, &context, 2998));
    priority_cache_clear(&cache);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_is_void_under_another_generation_or_identity),
        cmocka_unit_test(a_pass_gives_the_points_of_a_single_rating_and_follows_usage),
        cmocka_unit_test(pruning_drops_only_the_jobs_that_the_pass_did_not_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
