/* The one reading of a job, and the strings that it is read from. */
#include <inttypes.h>
#include <string.h>

#include "lib/job/array.h"
#include "lib/job/gres.h"
#include "lib/job/usable.h"
#include "lib/job/wording.h"
#include "test/unit/judging_fixture.h"

static struct cluster *cluster;
static struct policy *policy;

static void read_job(const struct job *job, struct estimate *estimate)
{
    g_autoptr(GPtrArray) partitions = job_partitions(job, cluster);
    job_estimate(job, cluster, partitions->pdata[0], policy->gpu_types, estimate);
}

static void assert_reads(const char *words, const char *expected)
{
    g_autoptr(job_t) job = example_job(words);
    struct estimate estimate;
    read_job(job, &estimate);
    g_autofree char *text = describe_estimate(&estimate);
    if (!strstr(text, expected))
        fail_msg("%s\n  reads: %s\n  not:   %s", words, text, expected);
}

static void every_spelling_of_one_gpu_reads_alike(void **state G_GNUC_UNUSED)
{
    const char *one = "nodes=1 tasks=1 cpus=1 memory=500M gpus=1 time=UNLIMITED.";
    assert_reads("partition=gpu gres=gpu", one);
    assert_reads("partition=gpu gres=gres:gpu:1", one);
    assert_reads("partition=gpu gres=gres/gpu=1,gres/tmpfs:7", one);
    assert_reads("partition=gpu gpus=gpu:a100", one);
    assert_reads("partition=gpu per-task=gpu:1 tasks=1", one);
    assert_reads("partition=gpu tasks-per-gpu=1 tasks=1", one);
}

static void totals_follow_from_each_option_that_implies_them(void **state G_GNUC_UNUSED)
{
    assert_reads("partition=gpu nodes=2 gres=gpu:8,gpu:8", "gpus=16 ");
    assert_reads("partition=gpu gres=gpu:a100:4,gpu:v100:5", "gpus=9 ");
    assert_reads("partition=gpu nodes=2 tasks-per-node=4 per-task=gpu:1",
                 "nodes=2 tasks=8 cpus=8 memory=2000M gpus=8 ");
    assert_reads("partition=gpu gpus=gpu:4 gres=gpu:2", "nodes=2 tasks=2");
    assert_reads("partition=gpu gpus=gpu:2 tasks-per-gpu=3", "tasks=6 cpus=6 ");
    assert_reads("partition=gpu gres=gpu:2 tasks-per-gpu=3 tasks=6", "nodes=1 ");
    assert_reads("partition=gpu gres=gpu:2 tasks-per-gpu=3 tasks=7", "nodes=1-2 ");
    assert_reads("partition=gpu gres=gpu:2 tasks-per-gpu=3 tasks=7 exclusive", "nodes=1-2 ");
    assert_reads("partition=gpu gpus=gpu:2 cpus-per-gpu=8 mem-per-gpu=90G", "cpus=16 memory=180G");
    assert_reads("tasks=20", "nodes=2 tasks=20 cpus=20");
    assert_reads("tasks=20 overcommit", "nodes=1 tasks=20 cpus=1 ");
    assert_reads("partition=gpu tasks=20 overcommit gres=gpu:1 cpus-per-gpu=1", "cpus=1-20 ");
    assert_reads("tasks=8 mem-per-cpu=16G", "nodes=2 ");
    assert_reads("mem=0", "memory=64G");
}

static void a_range_gives_a_least_and_a_most(void **state G_GNUC_UNUSED)
{
    assert_reads("partition=gpu nodes=1-3 gres=gpu:4", "nodes=1-3 tasks=1-3 cpus=1-3");
    assert_reads("partition=gpu nodes=1-3 gres=gpu:4", "gpus=4-12 ");
    assert_reads("partition=gpu nodes=1-9 gres=gpu:4 tasks=2", "gpus=4-8 ");
    assert_reads("partition=gpu tasks=4 gres=gpu:1", "gpus=1 time=UNLIMITED, or more");
    assert_reads("partition=gpu tasks=70 gres=gpu:1 overcommit", "gpus=1 time=UNLIMITED.");
    assert_reads("partition=gpu tasks=4 per-task=gpu:1 overcommit", ", or more");
}

static void a_whole_node_job_counts_all_that_its_nodes_have(void **state G_GNUC_UNUSED)
{
    assert_reads("partition=gpu nodes=2 exclusive gres=gpu:1", "cpus=96-128");
    assert_reads("partition=gpu nodes=2 exclusive gres=gpu:1", "gpus=8-16 ");
    assert_reads("partition=gpu exclusive", "gpus=4-8 ");
    assert_reads("partition=gpu exclusive gres=gpu:L40:1", "cpus=48 memory=24000M gpus=4 ");
    assert_reads("partition=gpu exclusive nodelist=gpu3", "gpus=4 ");
}

static void gpus_that_slurm_adds_unasked_are_counted(void **state G_GNUC_UNUSED)
{
    assert_reads("partition=gpu nodes=1 cpus-per-task=8 per-socket=gpu:1 sockets=1", "gpus=1-2 ");
    assert_reads("partition=gpu nodes=2 tasks=6 tasks-per-node=4 per-task=gpu:1", "gpus=6-8 ");
    assert_reads("partition=gpu tasks=1 mincpus=40 per-task=gpu:1", "gpus=1-8 ");
}

static void threads_come_a_core_at_a_time(void **state G_GNUC_UNUSED)
{
    assert_reads("partition=smt", "cpus=1-2 ");
    assert_reads("partition=smt nodes=1 tasks=4", "cpus=4 ");
    assert_reads("partition=smt nodes=1 tasks=4 threads=1", "cpus=4-8 ");
    assert_reads("partition=smt nodes=2 tasks=4", "cpus=4-6 ");
}

static double policy_weight(const char *type, const void *user_data G_GNUC_UNUSED)
{
    const struct gpu_type *entry = gpu_type_find(policy->gpu_types, type);
    return entry ? entry->weight : 1;
}

static double weight_of(const char *words)
{
    g_autoptr(job_t) job = example_job(words);
    struct estimate estimate;
    read_job(job, &estimate);
    return job_weigh_gpus(&estimate, &estimate.most, policy_weight, NULL);
}

static void an_untyped_gpu_weighs_as_the_heaviest_it_could_be(void **state G_GNUC_UNUSED)
{
    assert_true(weight_of("partition=gpu gres=gpu:2") == 4);
    assert_true(weight_of("partition=gpu gres=gpu:5") == 5); /* too many for the L40 node */
    assert_true(weight_of("partition=gpu gres=gpu:a100:2") == 2);
    assert_true(weight_of("partition=mig gres=gpu:1g.35gb:2") == 0.5);
    assert_true(weight_of("partition=mig exclusive") == 3);
}

static int64_t maybe(GRand *random, int32_t usual, int64_t huge)
{
    int32_t roll = g_rand_int_range(random, 0, 40);
    return roll < 24 ? UNSET : roll < 39 ? g_rand_int_range(random, 1, usual + 1) : huge;
}

static void any_request_has_a_least_no_larger_than_its_most(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(7);
    for (int round = 0; round < 20000; round++) {
        g_autoptr(job_t) job = example_job("");
        job->min_nodes = maybe(random, 3, UINT32_MAX);
        job->max_nodes = maybe(random, 4, UINT32_MAX);
        job->tasks = maybe(random, 40, UINT32_MAX);
        job->min_cpus = maybe(random, 40, UINT32_MAX);
        int64_t *small[] = {&job->tasks_per_node,   &job->tasks_per_socket, &job->tasks_per_core,
                            &job->tasks_per_gpu,    &job->cpus_per_task,    &job->sockets_per_node,
                            &job->threads_per_core, &job->min_cpus_per_node};
        for (size_t i = 0; i < G_N_ELEMENTS(small); i++)
            *small[i] = maybe(random, 3, UINT16_MAX);
        job->cpus_per_gpu = maybe(random, 4, INT64_C(1) << 40);
        job->memory_per_cpu = maybe(random, 9000, INT64_C(1) << 40);
        job->memory_per_gpu = maybe(random, 9000, INT64_C(1) << 40);
        job->exclusive = maybe(random, 1, 1) == 1;
        for (int scope = 0; scope < GPU_SCOPES; scope++) {
            int64_t count = maybe(random, 4, GRES_COUNT_MAX);
            if (count != UNSET && g_rand_boolean(random))
                gpu_list_add(&job->gpus[scope], g_rand_boolean(random) ? "a100" : "", count);
        }
        struct estimate estimate;
        job_estimate(job, cluster, cluster->partitions->pdata[round % 5], policy->gpu_types,
                     &estimate);
        assert_in_range(estimate.least.nodes, 1, estimate.most.nodes);
        assert_in_range(estimate.least.tasks, 1, estimate.most.tasks);
        assert_true(estimate.most.cpus > 0 && estimate.most.memory >= 0);
        assert_in_range(gpu_list_total(&estimate.least.gpus), 0, estimate.facts.gpus);
        if (!estimate.misfit.what)
            assert_in_range(estimate.least.cpus, 1, estimate.most.cpus);
    }
}

static void assert_gres(const char *text, const char *expected)
{
    struct gpu_list gpus = {0};
    const char *wrong = gres_read(text, &gpus);
    g_autofree char *written = wrong ? g_strdup(wrong) : gres_write(NULL, &gpus, "");
    assert_string_equal(written ? written : "", expected);
}

static void gres_strings_are_read_as_slurm_reads_them(void **state G_GNUC_UNUSED)
{
    assert_gres("gres:gpu:16", "16");
    assert_gres("gres/gpu:1g.35gb:1", "1g.35gb:1");
    assert_gres("gres/gpu:1g.35gb", "1g.35gb:1");
    assert_gres("gres/gpu:a100=2,cpu=4", "a100:2");
    assert_gres("gres:gpu:nvidia_h100_80gb_hbm3_2g.20gb:1", "nvidia_h100_80gb_hbm3_2g.20gb:1");
    assert_gres("gpu:1k", "1024");
    assert_gres("gpu:8,,gpu:2", "2");
    assert_gres("gpu:8,gpu:0", "8");
    assert_gres("gres:shard:4,gres:gpu_memory:4,gres:tmpfs:gpu", "");
}

static void a_gres_string_that_could_hide_a_gpu_is_refused(void **state G_GNUC_UNUSED)
{
    const char *const texts[] = {"gpu:",       "gpu::1",      "gpu:a100:",   "gpu:a:b:1",
                                 "gpu:a100:x", "gpu=a100",    "xgres:gpu:8", "gresgpu:8",
                                 "gpu=a100:1", "a/gres/gpu:8"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_gres(texts[i], "a GPU request has the form gpu:COUNT or gpu:TYPE:COUNT");
    assert_gres("gpu:-1", "a GPU count is at most 1000000");
    assert_gres("gpu:18446744073709551617", "a GPU count is at most 1000000");
    assert_gres("gpu:16384p", "a GPU count is at most 1000000");
    assert_gres("gpu:a,gpu:b,gpu:c,gpu:d,gpu:e,gpu:f,gpu:j,gpu:h,gpu:i",
                "a job can name at most 8 GPU types");
    g_autofree char *commas = g_strnfill(GRES_TEXT_MAX + 1, ',');
    assert_gres(commas, "it is longer than 4096 characters");
    g_autofree char *type = g_strdup_printf("gpu:x%063d:1", 0);
    assert_gres(type, "a GPU type has at most 63 characters");
}

static void rewriting_gpus_keeps_the_other_resources(void **state G_GNUC_UNUSED)
{
    struct gpu_list gpus = {0};
    gpu_list_add(&gpus, "L40", 2);
    g_autofree char *text = gres_write("gres/gpu:l40:2,gres/tmpfs:7,cpu=2", &gpus, "gres/gpu:");
    assert_string_equal(text, "gres/tmpfs:7,cpu=2,gres/gpu:L40:2");
}

static int64_t tasks_in(const char *text)
{
    int64_t tasks;
    return array_count_tasks(text, &tasks) ? tasks : UNSET;
}

static void arrays_are_counted_or_refused(void **state G_GNUC_UNUSED)
{
    assert_int_equal(tasks_in("0-449"), 450);
    assert_int_equal(tasks_in("1,3,10-20:5%2"), 5);
    assert_int_equal(tasks_in("[1-4]"), 4);
    const char *const wrong[] = {"x",     ",",  "5-1", "1-",
                                 "1-9:0", "-1", "1;2", "0-99999999999999999999"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_true(tasks_in(wrong[i]) == UNSET);
}

static void add_special_nodes(void)
{
    struct partition *shared = cluster_add_partition(cluster, "shared");
    const int64_t shards[] = {32, 16};
    const char *names[] = {"fine", "coarse"};
    for (size_t i = 0; i < G_N_ELEMENTS(shards); i++) {
        struct node_kind kind = {.cpus = 16, .cores = 16, .sockets = 2, .memory = 1000};
        gpu_list_add(&kind.gpus, names[i], 8);
        node_kind_spread_shares(&kind, SHARING_SHARD, NULL, shards[i]);
        partition_add_node(shared, cluster_add_node(cluster, names[i], &kind));
    }
    struct node_kind kind = {.cpus = 16, .cores = 16, .memory = 1000, .explicit_gpus = true};
    gpu_list_add(&kind.gpus, "a100", 8);
    partition_add_node(cluster_add_partition(cluster, "explicit"),
                       cluster_add_node(cluster, "explicit1", &kind));
}

static void assert_gpus(const char *words, double least, double most)
{
    g_autoptr(job_t) job = example_job(words);
    struct estimate estimate;
    read_job(job, &estimate);
    assert_true(gpu_list_amount(&estimate.least.gpus) == least);
    assert_true(gpu_list_amount(&estimate.most.gpus) == most);
}

static void shards_are_their_part_of_whichever_gpu_they_may_lie_on(void **state G_GNUC_UNUSED)
{
    assert_gpus("partition=shared gres=shard:1", 0.25, 0.5);
    assert_gpus("partition=shared gres=shard:fine:2", 0.5, 0.5);
    assert_gpus("partition=shared gres=shard:20", 5, 5);
    assert_gpus("partition=shared nodes=2 gres=shard:2", 1, 2);
    assert_gpus("partition=shared tasks=3 per-task=gres/shard:fine=1", 0.75, 0.75);
    assert_gpus("partition=shared gres=shard:1 exclusive", 8, 8);
    assert_reads("partition=shared gres=shard:1", "gpus=1 ");
    assert_reads("partition=cpu gres=shard:3", "gpus=2 ");
}

static void a_whole_node_comes_without_its_explicit_gpus(void **state G_GNUC_UNUSED)
{
    assert_gpus("partition=explicit exclusive", 0, 0);
    assert_gpus("partition=explicit exclusive gres=gpu:1", 1, 1);
}

static void a_list_of_node_counts_is_kept_to(void **state G_GNUC_UNUSED)
{
    assert_reads("nodes=1-4 node-counts=1-2,4", "nodes=1-2 ");
    assert_reads("nodes=1-3 node-counts=1,3 tasks=20", "nodes=3 ");
}

static void a_constraint_is_read_from_left_to_right(void **state G_GNUC_UNUSED)
{
    assert_true(constraint_allows("a&b", "b,c,a"));
    assert_false(constraint_allows("a&b", "ab,b"));
    assert_false(constraint_allows("a|b&c", "a"));
    assert_true(constraint_allows("a|(b&c)", "a"));
    assert_false(constraint_allows("(a|b)&c", "b"));
    assert_false(constraint_allows("a", NULL));
    assert_true(constraint_allows("[a*2&b*1]", NULL));
}

int main(void)
{
    cluster = example_cluster();
    add_special_nodes();
    policy = example_policy("");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_one_gpu_reads_alike),
        cmocka_unit_test(totals_follow_from_each_option_that_implies_them),
        cmocka_unit_test(a_range_gives_a_least_and_a_most),
        cmocka_unit_test(a_whole_node_job_counts_all_that_its_nodes_have),
        cmocka_unit_test(gpus_that_slurm_adds_unasked_are_counted),
        cmocka_unit_test(shards_are_their_part_of_whichever_gpu_they_may_lie_on),
        cmocka_unit_test(a_whole_node_comes_without_its_explicit_gpus),
        cmocka_unit_test(a_list_of_node_counts_is_kept_to),
        cmocka_unit_test(a_constraint_is_read_from_left_to_right),
        cmocka_unit_test(threads_come_a_core_at_a_time),
        cmocka_unit_test(an_untyped_gpu_weighs_as_the_heaviest_it_could_be),
        cmocka_unit_test(any_request_has_a_least_no_larger_than_its_most),
        cmocka_unit_test(gres_strings_are_read_as_slurm_reads_them),
        cmocka_unit_test(a_gres_string_that_could_hide_a_gpu_is_refused),
        cmocka_unit_test(rewriting_gpus_keeps_the_other_resources),
        cmocka_unit_test(arrays_are_counted_or_refused),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    policy_unref(policy);
    cluster_destroy(cluster);
    return failed;
}
