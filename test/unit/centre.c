/* Slices in escrow: that the centre never overspends, and that hours reach the job that waits. */
#include <string.h>

#include "test/unit/centre_fixture.h"

#define SHARED(more) "'allocations': [{'name': 'monthly', 'shared': true, " more "}]"
#define HUNDRED SHARED("'default': {'core_hours': 100}")
#define TREE                                                                                       \
    "'accounts': {'science': {}, 'physics': {'parent': 'science', 'users': ['alice']},"            \
    " 'biology': {'parent': 'science', 'users': ['alice']}}, " SHARED(                             \
        "'accounts': {'science': {'core_hours': 300}, 'biology': {'core_hours': 200},"             \
        " 'physics': {'core_hours': 200, 'members': {'*': {'core_hours': '75%'}}}}")

static void submit(struct member_cluster *cluster, const char *account, int core_hours)
{
    g_ptr_array_add(cluster->queue,
                    g_strdup_printf("account=%s tasks=1 time=%d", account, core_hours * 60));
}

static void assert_waits(struct member_cluster *cluster, const char *reason)
{
    const struct context *context = &cluster->context;
    assert_int_equal(cluster_schedule(cluster), 1);
    g_auto(queued_t) queued = queued_of(context, cluster->queue->pdata[0]);
    struct obstacle obstacle;
    queued_job_waits_in(context, &queued, context->cluster->default_partition, &obstacle);
    assert_obstacle(context, &obstacle, reason);
}

static void sync_times(struct test_centre *centre, int rounds)
{
    while (rounds--)
        centre_sync(centre);
}

static void a_lack_that_no_sync_can_mend_is_the_one_that_is_told(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, TREE);
    submit(&centre.clusters[0], "physics", 150);
    assert_waits(&centre.clusters[0], "monthly: physics has the core-hours at the centre and this "
                                      "job waits for a sync to bring them to this cluster");
    sync_times(&centre, 2);
    submit(&centre.clusters[1], "biology", 200);
    assert_waits(&centre.clusters[1],
                 "monthly: science, which biology is under, has 150.0 core-hours available until "
                 "2027-02-01 and this job needs 200.0");
}

static void two_clusters_do_not_wait_for_each_others_halves(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, TREE);
    sync_times(&centre, 2);
    for (int i = 0; i < CLUSTERS; i++)
        submit(&centre.clusters[i], "biology", 190);
    sync_times(&centre, 3);
    assert_float_equal(centre_drawn(&centre, "biology", NULL), 190, 1e-6);
}

static void
a_job_that_waits_for_nodes_keeps_its_hours_until_another_needs_them(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, HUNDRED);
    struct member_cluster *busy = &centre.clusters[0];
    struct member_cluster *idle = &centre.clusters[1];
    submit(busy, "alice", 95);
    for (int round = 0; round < 4; round++) {
        cluster_sync(&centre, busy, ROUND_WHOLE);
        cluster_sync(&centre, idle, ROUND_WHOLE);
        g_auto(queued_t) queued = queued_of(&busy->context, busy->queue->pdata[0]);
        assert_false(queued_job_waits_in(&busy->context, &queued,
                                         busy->context.cluster->default_partition,
                                         &(struct obstacle){0}));
    }
    submit(idle, "alice", 50);
    cluster_sync(&centre, idle, ROUND_WHOLE);
    cluster_sync(&centre, busy, ROUND_WHOLE);
    cluster_sync(&centre, idle, ROUND_WHOLE);
    assert_int_equal(cluster_schedule(idle), 0);
    assert_int_equal(cluster_schedule(busy), 1);
}

static void a_job_across_the_months_end_gets_both_months_hours(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, HUNDRED);
    for (int i = 0; i < CLUSTERS; i++)
        centre.clusters[i].context.now = FEBRUARY - 50 * HOUR;
    struct member_cluster *cluster = &centre.clusters[2];
    submit(cluster, "alice", 149);
    cluster_sync(&centre, cluster, ROUND_WHOLE);
    cluster->context.now += 300;
    assert_int_equal(cluster_schedule(cluster), 0);

    submit(&centre.clusters[0], "alice", 52);
    centre.clusters[0].context.now += HOUR;
    sync_times(&centre, 2);
    assert_waits(&centre.clusters[0],
                 "monthly: alice has 0.9 core-hours available from 2027-02-01 to 2027-03-01 and "
                 "this job needs 3.0 of them, as it would run into that period");
}

static void a_members_limit_on_one_cluster_holds_on_all(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, SHARED("'accounts': {'lab': {'core_hours': 100}}"));
    cluster_set_policy(&centre.clusters[0], SHARED("'accounts': {'lab': {'core_hours': 100,"
                                                   " 'members': {'a*': {'core_hours': 10}}}}"));
    submit(&centre.clusters[2], "lab", 8);
    sync_times(&centre, 3);
    assert_non_null(
        strstr(centre.disagreements->pdata[0], "members have limits not here, but on alpha"));
    submit(&centre.clusters[2], "lab", 8);
    assert_waits(&centre.clusters[2], "monthly: alice, as a member of lab, has 2.0 core-hours "
                                      "available until 2027-02-01 and this job needs 8.0");
}

static void the_defaults_members_do_not_bind_those_under_a_parent(G_GNUC_UNUSED void **state)
{
#define DEFAULT_MEMBERS                                                                            \
    SHARED("'default': {'core_hours': 100, 'members': {'*': {'core_hours': 10}}}, 'accounts': {"   \
           "'science': {'core_hours': 150}, 'physics': {'members': {'*': {'core_hours': 80}}}}")
    g_auto(test_centre_t) centre;
    centre_init(&centre,
                "'accounts': {'science': {'users': ['alice']},"
                " 'physics': {'parent': 'science', 'users': ['alice']}}, " DEFAULT_MEMBERS);
    submit(&centre.clusters[0], "science", 6);
    submit(&centre.clusters[1], "science", 6);
    sync_times(&centre, 3);
    assert_float_equal(centre_drawn(&centre, "science", NULL), 6, 1e-6);
    submit(&centre.clusters[2], "physics", 80);
    sync_times(&centre, 3);
    assert_float_equal(centre_drawn(&centre, "physics", NULL), 80, 1e-6);
}

static void a_unit_that_one_cluster_lacks_is_reported_once(G_GNUC_UNUSED void **state)
{
#define IN_UNIT(key)                                                                               \
    "'units': {'" key "': {'charge': [{'per_hour': 'cores'}]}}, " SHARED(                          \
        "'accounts': {'physics': {'" key "': 100}, 'biology': {'" key "': 100}}")
    g_auto(test_centre_t) centre;
    centre_init(&centre, IN_UNIT("su"));
    cluster_set_policy(&centre.clusters[1], IN_UNIT("billing"));
    centre_sync(&centre);
    assert_int_equal(centre.disagreements->len, 1);
    assert_string_equal(centre.disagreements->pdata[0],
                        "beta limits 'monthly' in billing, and the policy here has no such unit. "
                        "This cluster's jobs do not count against those figures.");
}

static void clusters_in_two_time_zones_share_one_month(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, HUNDRED);
    cluster_set_policy(&centre.clusters[1], "'timezone': 'Asia/Tokyo', " HUNDRED);
    submit(&centre.clusters[0], "alice", 60);
    submit(&centre.clusters[1], "alice", 60);
    sync_times(&centre, 3);
    assert_int_equal(centre.disagreements->len, 0);
    assert_float_equal(centre_drawn(&centre, "alice", NULL), 60, 1e-6);
}

static void under_demote_no_job_waits_for_a_slice(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, SHARED("'default': {'core_hours': 100}, 'exhausted': 'demote',"
                                " 'demote_to': {'cpu': 'smt'}"));
    submit(&centre.clusters[0], "alice", 120);
    assert_int_equal(cluster_schedule(&centre.clusters[0]), 0);
    centre_sync(&centre);
    submit(&centre.clusters[1], "alice", 1);
    assert_waits(&centre.clusters[1], "monthly: alice has no core-hours left until 2027-02-01 and "
                                      "this job has not been moved to a lower partition");
}

static void hours_are_kept_for_a_job_that_waits_only_for_a_sync(G_GNUC_UNUSED void **state)
{
    g_auto(test_centre_t) centre;
    centre_init(&centre, SHARED("'default': {'core_hours': 100}, 'order': 'priority'"));
    submit(&centre.clusters[0], "alice", 1);
    centre_sync(&centre);
    const struct context *context = &centre.clusters[0].context;
    struct obstacle obstacle;
    g_auto(queued_t) large = ranked_of(context, 10, "time=90:00:00");
    assert_true(has_to_wait(context, &large, &obstacle));
    assert_true(obstacle_is_lack_of_slice(&obstacle));
    g_auto(queued_t) small = ranked_of(context, 11, "time=10:00:00");
    assert_true(has_to_wait(context, &small, &obstacle));
    assert_true(obstacle.kept);
}

static void end_a_run(struct member_cluster *cluster, GRand *random)
{
    uint32_t id = (uint32_t)g_rand_int_range(random, 1, (int)cluster->last_job + 2);
    struct run *run = meter_run(cluster->context.meter, id);
    if (run && run->spec)
        end_run(&cluster->context, run, g_rand_int_range(random, 0, (int)run->progress.limit / 4));
}

static void take_random_step(struct test_centre *centre, GRand *random)
{
    struct member_cluster *cluster = &centre->clusters[g_rand_int_range(random, 0, CLUSTERS)];
    int choice = g_rand_int_range(random, 0, 10);
    if (choice < 2 && cluster->queue->len < 4)
        submit(cluster, choice ? "physics" : "biology", g_rand_int_range(random, 1, 90));
    else if (choice < 4)
        cluster_schedule(cluster);
    else if (choice < 6)
        end_a_run(cluster, random);
    else if (choice < 7)
        cluster_follow(cluster);
    else
        cluster_sync(centre, cluster, g_rand_int_range(random, 0, ROUND_WHOLE + 1));
}

static void assert_within_figures(const struct test_centre *centre)
{
    assert_true(centre_drawn(centre, "science", NULL) <= 300 + 1e-6);
    assert_true(centre_drawn(centre, "biology", NULL) <= 200 + 1e-6);
    assert_true(centre_drawn(centre, "physics", "alice") <= 150 + 1e-6);
}

static void whatever_fails_the_centre_stays_within_and_then_gives_one_cluster_all_the_rest(
    G_GNUC_UNUSED void **state)
{
    int tried = 0;
    for (guint32 seed = 1; seed <= 60; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_auto(test_centre_t) centre;
        centre_init(&centre, TREE);
        for (int step = 0; step < 150; step++) {
            take_random_step(&centre, random);
            assert_within_figures(&centre);
        }
        for (int i = 0; i < CLUSTERS; i++)
            g_ptr_array_set_size(centre.clusters[i].queue, 0);
        int rest = (int)MIN(300 - centre_drawn(&centre, "science", NULL),
                            150 - centre_drawn(&centre, "physics", "alice"));
        if (rest < 1)
            continue;
        tried++;
        struct member_cluster *cluster = &centre.clusters[seed % CLUSTERS];
        submit(cluster, "physics", rest);
        sync_times(&centre, 3);
        assert_int_equal(cluster->queue->len, 0);
        assert_within_figures(&centre);
    }
    assert_true(tried >= 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lack_that_no_sync_can_mend_is_the_one_that_is_told),
        cmocka_unit_test(two_clusters_do_not_wait_for_each_others_halves),
        cmocka_unit_test(a_job_that_waits_for_nodes_keeps_its_hours_until_another_needs_them),
        cmocka_unit_test(a_job_across_the_months_end_gets_both_months_hours),
        cmocka_unit_test(a_members_limit_on_one_cluster_holds_on_all),
        cmocka_unit_test(the_defaults_members_do_not_bind_those_under_a_parent),
        cmocka_unit_test(a_unit_that_one_cluster_lacks_is_reported_once),
        cmocka_unit_test(clusters_in_two_time_zones_share_one_month),
        cmocka_unit_test(hours_are_kept_for_a_job_that_waits_only_for_a_sync),
        cmocka_unit_test(under_demote_no_job_waits_for_a_slice),
        cmocka_unit_test(
            whatever_fails_the_centre_stays_within_and_then_gives_one_cluster_all_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
