/* "order": "priority": for whom room is kept, and who may pass. */
#include "lib/gate/lines.h"
#include "lib/gate/order.h"
#include "test/unit/gate_fixture.h"

#define EIGHT "{'name': 'eight', 'order': 'priority', 'max': {'gpus': 8}}"
#define GPUS(count) "partition=gpu nodes=1 gres=gpu:a100:" #count

/* Whether a job that ranks below all others could start now. It is not put in line. */
static bool passes(const struct context *context, const char *words)
{
    g_auto(queued_t) queued = ranked_of(context, 1000, words);
    struct obstacle obstacle;
    bool waits = has_to_wait(context, &queued, &obstacle);
    order_withdraw(context->order, queued.id);
    return !waits;
}

static bool waits(const struct context *context, uint32_t id, const char *words)
{
    g_auto(queued_t) queued = ranked_of(context, id, words);
    struct obstacle obstacle;
    return has_to_wait(context, &queued, &obstacle);
}

static void a_job_passes_only_if_it_ends_in_time_or_fits_beside(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    start_run(&context, 1, GPUS(3) " time=60");
    start_run(&context, 2, GPUS(1) " time=600");
    assert_true(waits(&context, 10, GPUS(6) " time=60"));
    assert_true(passes(&context, GPUS(4) " time=60"));
    assert_false(passes(&context, GPUS(4) " time=61"));
    assert_false(passes(&context, GPUS(2)));
    assert_true(passes(&context, "partition=cpu"));
    assert_true(passes(&context, GPUS(1)));
    start_run(&context, 3, GPUS(1));
    assert_false(passes(&context, GPUS(1)));

    g_auto(queued_t) late = ranked_of(&context, 11, GPUS(1) " time=61");
    struct obstacle obstacle;
    assert_true(has_to_wait(&context, &late, &obstacle));
    assert_int_equal(obstacle.kept_until, JANUARY + HOUR);
    assert_obstacle(
        &context, &obstacle,
        "eight: room is kept for job 10, which ranks higher and which this job could delay");
    assert_false(waits(&context, 9, GPUS(1) " time=61"));
}

static void under_any_and_under_audit_whatever_fits_starts(void **state G_GNUC_UNUSED)
{
    const char *policies[] = {"'caps': [{'name': 'eight', 'max': {'gpus': 8}}]",
                              "'caps': [{'name': 'eight', 'max': {'gpus': 8}}, {'name': 'trial', "
                              "'mode': 'audit', 'order': 'priority', 'max': {'gpus': 8}}]"};
    for (size_t i = 0; i < G_N_ELEMENTS(policies); i++) {
        g_auto(context_t) context = context_create(policies[i]);
        start_run(&context, 1, GPUS(3) " time=60");
        assert_true(waits(&context, 10, GPUS(8)));
        assert_true(passes(&context, GPUS(1)));
    }
}

static void the_gap_shrinks_when_a_job_in_the_way_ends_early(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    start_run(&context, 1, GPUS(1) " time=60");
    struct run *longer = start_run(&context, 2, GPUS(1) " time=600");
    assert_true(waits(&context, 10, GPUS(8)));
    assert_true(passes(&context, GPUS(1) " time=600"));
    end_run(&context, longer, 0);
    assert_false(passes(&context, GPUS(1) " time=600"));
    context.now += HOUR / 2;
    assert_false(passes(&context, GPUS(1) " time=31"));
    assert_true(passes(&context, GPUS(1) " time=30"));
}

static void behind_a_job_with_no_limit_only_jobs_with_one_pass(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    start_run(&context, 1, GPUS(1));
    assert_true(waits(&context, 10, GPUS(8)));
    assert_true(passes(&context, GPUS(1) " time=30-0"));
    assert_false(passes(&context, GPUS(1)));
}

static void room_stays_kept_until_the_job_starts(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    assert_false(waits(&context, 9, GPUS(8)));
    assert_true(passes(&context, GPUS(1)));

    struct run *run = start_run(&context, 1, GPUS(1) " time=60");
    assert_true(waits(&context, 10, GPUS(8)));
    end_run(&context, run, 0);
    assert_false(passes(&context, GPUS(1) " time=1"));
    assert_false(waits(&context, 10, GPUS(8)));
    assert_false(waits(&context, 10, GPUS(8)));
    assert_false(passes(&context, GPUS(1) " time=1"));
    order_withdraw(context.order, 10);
    assert_true(passes(&context, GPUS(1)));
}

static void the_next_in_line_takes_over_at_once(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    start_run(&context, 1, GPUS(4) " time=60");
    assert_true(waits(&context, 11, GPUS(8)));
    assert_true(waits(&context, 10, GPUS(5)));
    assert_true(passes(&context, GPUS(3)));
    struct line_standing standing = order_standing(context.order, 11);
    assert_true(!standing.is_keeper && standing.ahead == 1 && standing.first == 10);

    order_rerank(context.order, 11, &(struct rank){.priority = 2, .id = 11});
    assert_false(passes(&context, GPUS(3)));
    order_rerank(context.order, 10, &(struct rank){.tier = 1, .id = 10});
    assert_true(passes(&context, GPUS(3)));

    struct dirty dirty = {0};
    order_take_dirty(context.order, &dirty);
    dirty_clear(&dirty);
    assert_true(waits(&context, 11, GPUS(8)));
    order_take_dirty(context.order, &dirty);
    assert_true(dirty_is_empty(&dirty));
    order_drop_unseen(context.order);
    order_rerank(context.order, 11, &(struct rank){.priority = 1, .id = 11});
    order_drop_unseen(context.order);
    assert_false(order_has(context.order, 10));
    assert_false(passes(&context, GPUS(3)));
    order_take_dirty(context.order, &dirty);
    assert_true(dirty_has(&dirty, "alice", NULL));
    dirty_clear(&dirty);
}

static void no_room_is_kept_for_a_job_that_can_never_run(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [" EIGHT ", {'name': 'cpus', 'max': {'cpus': 32}}]");
    start_run(&context, 1, GPUS(4) " time=60");
    assert_true(waits(&context, 10, "partition=gpu nodes=2 gres=gpu:a100:8"));
    assert_true(waits(&context, 11, GPUS(8) " tasks=33"));
    assert_true(waits(&context, 12, GPUS(8) " mem=2T"));
    assert_true(passes(&context, GPUS(1)));

    g_auto(queued_t) queued = ranked_of(&context, 13, GPUS(8));
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_ptr_array_add(none, NULL);
    g_autoptr(GPtrArray) closed = g_ptr_array_new();
    g_ptr_array_add(closed, "gpu");
    order_consider(&context, &queued, &(struct choices){none, none}, closed);
    assert_true(passes(&context, GPUS(1)));
}

static void room_is_kept_in_all_its_caps_for_one_moment(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [" EIGHT ", {'name': 'cpus', 'order': 'priority', 'max': {'cpus': 16}}]");
    start_run(&context, 1, "partition=cpu tasks=8 time=600");
    start_run(&context, 2, GPUS(1) " time=60");
    assert_true(waits(&context, 10, GPUS(8) " tasks=12"));
    assert_true(passes(&context, GPUS(1) " time=600"));
    assert_false(passes(&context, GPUS(1) " time=601"));
    assert_true(passes(&context, "partition=cpu tasks=4"));
    assert_false(passes(&context, "partition=cpu tasks=5"));
}

static void a_job_that_waits_for_its_own_cap_does_not_hide_a_colleague(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'one', 'order': 'priority', 'max': {'jobs': 1}, 'when': {'partition': "
        "'cpu'}},"
        " {'name': 'lab', 'per': 'account', 'order': 'priority', 'max': {'cpus': 16}}]");
    start_run(&context, 1, "partition=cpu tasks=1 time=7-0");
    start_run(&context, 2, GPUS(1) " tasks=8 time=60");
    assert_true(waits(&context, 10, "partition=cpu tasks=1"));
    assert_true(waits(&context, 11, GPUS(1) " tasks=14"));
    assert_true(order_standing(context.order, 11).is_keeper);
    assert_false(passes(&context, GPUS(1) " tasks=2 time=61"));
}

static void with_several_partitions_room_is_kept_where_it_comes_first(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'a', 'order': 'priority', 'max': {'cpus': 8}, 'when': {'partition': "
        "'cpu'}},"
        " {'name': 'b', 'order': 'priority', 'max': {'cpus': 8}, 'when': {'partition': 'gpu'}}]");
    start_run(&context, 1, "partition=cpu tasks=1 time=600");
    struct run *run = start_run(&context, 2, "partition=gpu tasks=1 time=60");
    assert_true(waits(&context, 10, "partition=cpu,gpu tasks=8"));
    assert_true(passes(&context, "partition=cpu tasks=1"));
    assert_false(passes(&context, "partition=gpu tasks=1"));
    end_run(&context, run, 0);
    assert_false(waits(&context, 10, "partition=cpu,gpu tasks=8"));
    assert_false(passes(&context, "partition=gpu tasks=1 time=1"));
}

static void the_timeline_of_a_choice_not_taken_lasts_for_the_pass(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'a', 'order': 'priority', 'max': {'cpus': 8}, 'when': {'partition': "
        "'cpu'}},"
        " {'name': 'b', 'order': 'priority', 'max': {'cpus': 8}, 'when': {'partition': 'gpu'}}]");
    start_run(&context, 1, "partition=cpu tasks=1 time=600");
    start_run(&context, 2, "partition=gpu tasks=1 time=60");
    assert_true(waits(&context, 10, "partition=cpu,gpu tasks=8"));
    struct line_key not_taken = {.cap = context.policy->caps->pdata[0], .holder = "alice"};
    const struct line *line = line_find(context.order, &not_taken);
    assert_true(line && line->timeline.steps);
    order_drop_unseen(context.order);
    assert_null(line_find(context.order, &not_taken));
}

static void a_heterogeneous_job_keeps_room_for_all_its_components(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [" EIGHT "]");
    const struct partition *gpu = cluster_partition(context.cluster, "gpu");
    start_run(&context, 1, GPUS(3) " time=60");
    g_auto(queued_t) both = ranked_of(&context, 10, GPUS(3));
    queued_job_add(&context, &both, account_job(&context, GPUS(3)), true, gpu);
    struct obstacle obstacle;
    assert_true(has_to_wait(&context, &both, &obstacle));
    assert_false(passes(&context, GPUS(3)));

    g_auto(queued_t) passing = ranked_of(&context, 11, GPUS(2));
    queued_job_add(&context, &passing, account_job(&context, GPUS(1)), true, gpu);
    assert_true(queued_job_waits_in(&context, &passing, gpu, &obstacle));
    passing.under_way = true;
    assert_false(queued_job_waits_in(&context, &passing, gpu, &obstacle));
}

static void a_shared_node_is_held_until_its_last_job_ends(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'n', 'order': 'priority', 'max': {'nodes': 2}}]");
    start_run(&context, 1, "nodelist=cpu1 time=60");
    start_run(&context, 2, "nodelist=cpu1 time=120");
    assert_true(waits(&context, 10, "nodes=2"));
    assert_true(passes(&context, "time=120"));
    assert_false(passes(&context, "time=121"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_passes_only_if_it_ends_in_time_or_fits_beside),
        cmocka_unit_test(under_any_and_under_audit_whatever_fits_starts),
        cmocka_unit_test(the_gap_shrinks_when_a_job_in_the_way_ends_early),
        cmocka_unit_test(behind_a_job_with_no_limit_only_jobs_with_one_pass),
        cmocka_unit_test(room_stays_kept_until_the_job_starts),
        cmocka_unit_test(the_next_in_line_takes_over_at_once),
        cmocka_unit_test(no_room_is_kept_for_a_job_that_can_never_run),
        cmocka_unit_test(room_is_kept_in_all_its_caps_for_one_moment),
        cmocka_unit_test(a_job_that_waits_for_its_own_cap_does_not_hide_a_colleague),
        cmocka_unit_test(with_several_partitions_room_is_kept_where_it_comes_first),
        cmocka_unit_test(the_timeline_of_a_choice_not_taken_lasts_for_the_pass),
        cmocka_unit_test(a_heterogeneous_job_keeps_room_for_all_its_components),
        cmocka_unit_test(a_shared_node_is_held_until_its_last_job_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
