/* The decision on a queued job: what bars it, where it has room, and what is in its way. */
#include "lib/gate/in_the_way.h"
#include "lib/gate/reason.h"
#include "lib/gate/recheck.h"
#include "test/unit/gate_fixture.h"

#define FOUR_GPUS "'caps': [{'name': 'four', 'max': {'gpus': 4}}]"
#define MEMBERS "'accounts': {'physics': {'users': ['alice']}, 'biology': {'users': ['carol']}}"
#define TWO_HOURS "'rules': [{'name': 'short', 'max': {'time': '2:00:00'}}]"

/* `qos` and `reservations` are comma lists, in which "-" is the default or none. */
static GPtrArray *names_of(const char *list)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) each = g_strsplit(list, ",", -1);
    for (char **name = each; *name; name++)
        g_ptr_array_add(names, g_str_equal(*name, "-") ? NULL : g_strdup(*name));
    return names;
}

static bool lacks_room(const struct context *context, struct queued_job *queued, const char *qos,
                       const char *reservations, struct obstacle *obstacle)
{
    g_autoptr(GPtrArray) qos_names = names_of(qos);
    g_autoptr(GPtrArray) reservation_names = names_of(reservations);
    return queued_job_lacks_room(context, queued, &(struct choices){qos_names, reservation_names},
                                 obstacle);
}

static bool waits_in(const struct context *context, struct queued_job *queued,
                     const char *partition, struct obstacle *obstacle)
{
    return queued_job_waits_in(context, queued, cluster_partition(context->cluster, partition),
                               obstacle);
}

static void a_job_waits_while_its_cap_is_full_and_no_longer(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FOUR_GPUS);
    struct run *run = start_run(&context, 1, "partition=gpu gres=gpu:a100:3");
    g_auto(queued_t) queued = queued_of(&context, "partition=gpu nodes=1 gres=gpu:a100:2");
    struct obstacle obstacle;
    assert_true(waits_in(&context, &queued, "gpu", &obstacle));
    assert_obstacle(&context, &obstacle, "four: alice holds 3 of 4 GPUs and this job needs 2");
    assert_string_equal(reason_name_in("four: alice holds", context.policy), "four");
    assert_null(reason_name_in("fourteen: alice holds", context.policy));
    end_run(&context, run, 60);
    assert_false(waits_in(&context, &queued, "gpu", &obstacle));
}

static void a_job_lacks_room_only_if_it_does_with_every_choice(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'caps': [{'name': 'one', 'max': {'jobs': 1}, 'unless': "
                       "[{'partition': ['smt']}, {'qos': ['free']}, {'reservation': ['class']}]}]");
    start_run(&context, 1, "");
    struct obstacle obstacle;
    g_auto(queued_t) listed = queued_of(&context, "partition=cpu,smt");
    assert_true(waits_in(&context, &listed, "cpu", &obstacle));
    assert_false(lacks_room(&context, &listed, "-", "-", &obstacle));
    g_auto(queued_t) plain = queued_of(&context, "partition=cpu,gpu");
    assert_true(lacks_room(&context, &plain, "-,high", "-,other", &obstacle));
    assert_false(lacks_room(&context, &plain, "high,free", "-", &obstacle));
    assert_false(lacks_room(&context, &plain, "-,high", "-,class", &obstacle));
}

static void of_several_obstacles_the_one_that_can_pass_is_given(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        "'caps': [{'name': 'tiny', 'max': {'cpus': 1}, 'unless': {'partition': ['gpu']}},"
        " {'name': 'one', 'max': {'jobs': 1}}]");
    start_run(&context, 1, "partition=gpu");
    g_auto(queued_t) queued = queued_of(&context, "partition=cpu,gpu,smt nodes=1 tasks=4");
    struct obstacle obstacle;
    assert_true(lacks_room(&context, &queued, "-", "-", &obstacle));
    assert_string_equal(obstacle.name, "one");
    assert_string_equal(queued.components->estimate.facts.partition, "gpu");
}

static void
a_job_with_too_many_choices_is_left_to_slurm_and_still_has_an_estimate(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [{'name': 'one', 'max': {'jobs': 1}}]");
    start_run(&context, 1, "");
    g_auto(queued_t) queued = queued_of(&context, "tasks=3");
    const char *many = "a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q";
    struct obstacle obstacle;
    assert_false(lacks_room(&context, &queued, many, many, &obstacle));
    assert_int_equal(queued.components->estimate.most.cpus, 3);
}

static void components_need_room_together(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FOUR_GPUS);
    start_run(&context, 1, "partition=gpu gres=gpu:a100:1");
    g_auto(queued_t) queued = queued_of(&context, "partition=gpu nodes=1 gres=gpu:a100:2");
    struct obstacle obstacle;
    assert_false(waits_in(&context, &queued, "gpu", &obstacle));
    queued_job_add(&context, &queued, account_job(&context, "nodes=1 gres=gpu:a100:2"), true,
                   cluster_partition(context.cluster, "gpu"));
    assert_true(waits_in(&context, &queued, "gpu", &obstacle));
    assert_obstacle(&context, &obstacle, "four: alice holds 1 of 4 GPUs and this job needs 4");
}

static void a_range_of_nodes_is_held_to_the_cap_and_to_its_lower_end_if_it_was_never_judged(
    void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create("'caps': [{'name': 'two', 'max': {'nodes': 2}}]");
    g_auto(queued_t) queued = queued_of(&context, "nodes=1-3");
    struct obstacle obstacle;
    assert_false(waits_in(&context, &queued, "cpu", &obstacle));
    assert_int_equal(queued.components->node_limit, 2);
    queued.components->was_judged = false;
    assert_false(waits_in(&context, &queued, "cpu", &obstacle));
    assert_int_equal(queued.components->node_limit, 1);
}

static void
half_an_update_bars_a_job_only_for_a_fault_that_is_new_or_worse(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(TWO_HOURS);
    g_autoptr(job_t) previous = example_job("time=3:00:00");
    g_autofree char *forgiven = recheck_forgive(&context, previous);
    struct obstacle obstacle;
    g_auto(queued_t) same = queued_of(&context, "time=3:00:00");
    same.forgiven = forgiven;
    assert_false(queued_job_is_barred(&context, &same, &obstacle));
    g_auto(queued_t) worse = queued_of(&context, "time=4:00:00");
    assert_false(queued_job_is_barred(&context, &worse, &obstacle));
    worse.forgiven = forgiven;
    assert_true(waits_in(&context, &worse, "cpu", &obstacle));
    assert_false(obstacle_is_lack_of_room(&obstacle));
    assert_obstacle(&context, &obstacle,
                    "short: Slurm applied only part of an update. This job's time limit is "
                    "4:00:00, and the most allowed is 2:00:00. Lower --time.");
}

static void a_job_on_an_account_that_is_not_its_owners_is_barred_unless_an_operator_gave_it(
    void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(MEMBERS);
    struct obstacle obstacle;
    g_auto(queued_t) own = queued_of(&context, "");
    assert_string_equal(own.components->job->account, "physics");
    assert_false(queued_job_is_barred(&context, &own, &obstacle));
    g_auto(queued_t) other = queued_of(&context, "account=biology");
    assert_true(queued_job_is_barred(&context, &other, &obstacle));
    assert_obstacle(&context, &obstacle,
                    "accounts: alice does not belong to account biology. Change the job's Account, "
                    "or ask to be added to it");
    other.account_given = "biology";
    assert_false(queued_job_is_barred(&context, &other, &obstacle));
    other.account_given = NULL;
    context.associations = true;
    assert_false(queued_job_is_barred(&context, &other, &obstacle));
}

static void a_job_may_expand_only_one_that_is_counted_alike(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FOUR_GPUS);
    start_run(&context, 7, "account=physics");
    struct obstacle obstacle;
    g_auto(queued_t) alike = queued_of(&context, "account=physics");
    g_auto(queued_t) unlike = queued_of(&context, "account=biology");
    alike.expands = unlike.expands = 7;
    assert_false(queued_job_is_barred(&context, &alike, &obstacle));
    assert_true(queued_job_is_barred(&context, &unlike, &obstacle));
    assert_int_equal(obstacle.kind, OBSTACLE_EXPANSION);
}

static void
a_cap_passes_when_enough_of_the_runs_in_the_way_must_have_ended(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(FOUR_GPUS);
    start_run(&context, 1, "partition=gpu gres=gpu:a100:1 time=3:00:00");
    start_run(&context, 2, "partition=gpu gres=gpu:a100:1 time=1:00:00");
    start_run(&context, 3, "partition=gpu gres=gpu:a100:2 time=2:00:00");
    start_run(&context, 4, "time=5");
    g_auto(queued_t) queued = queued_of(&context, "partition=gpu nodes=1 gres=gpu:a100:2");
    struct obstacle obstacle;
    assert_true(waits_in(&context, &queued, "gpu", &obstacle));
    g_autoptr(GPtrArray) runs = obstacle_runs(&context, &obstacle);
    assert_int_equal(runs->len, 3);
    assert_int_equal(((struct run *)runs->pdata[0])->job_id, 2);
    assert_true(obstacle_share_of(&context, &obstacle, runs->pdata[1]) == 2);
    assert_int_equal(obstacle_passes_by(&context, &queued, &obstacle), JANUARY + 2 * HOUR);
}

static void
an_allocation_passes_with_its_period_and_its_figures_can_be_kept_private(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create("'allocations': [{'name': 'monthly', 'default': {'core_hours': 10}}]");
    start_run(&context, 1, "tasks=4 time=2:00:00");
    g_auto(queued_t) queued = queued_of(&context, "nodes=1 tasks=4 time=1:00:00");
    struct obstacle obstacle;
    assert_true(waits_in(&context, &queued, "cpu", &obstacle));
    assert_int_equal(obstacle_passes_by(&context, &queued, &obstacle), FEBRUARY);
    g_autofree char *reason = obstacle_describe_privately(&obstacle, context.policy);
    assert_string_equal(reason, "monthly: alice has too few hours available for this job");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_waits_while_its_cap_is_full_and_no_longer),
        cmocka_unit_test(a_job_lacks_room_only_if_it_does_with_every_choice),
        cmocka_unit_test(of_several_obstacles_the_one_that_can_pass_is_given),
        cmocka_unit_test(a_job_with_too_many_choices_is_left_to_slurm_and_still_has_an_estimate),
        cmocka_unit_test(components_need_room_together),
        cmocka_unit_test(
            a_range_of_nodes_is_held_to_the_cap_and_to_its_lower_end_if_it_was_never_judged),
        cmocka_unit_test(half_an_update_bars_a_job_only_for_a_fault_that_is_new_or_worse),
        cmocka_unit_test(
            a_job_on_an_account_that_is_not_its_owners_is_barred_unless_an_operator_gave_it),
        cmocka_unit_test(a_job_may_expand_only_one_that_is_counted_alike),
        cmocka_unit_test(a_cap_passes_when_enough_of_the_runs_in_the_way_must_have_ended),
        cmocka_unit_test(an_allocation_passes_with_its_period_and_its_figures_can_be_kept_private),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
