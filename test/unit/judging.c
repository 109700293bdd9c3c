/* Submissions and updates, through the rules and the submit options. */
#include <string.h>

#include "test/unit/judging_fixture.h"

static struct context context = {.usage_source = &no_usage_source, .now = 1800000000};
static struct job *job; /* as the last verdict left it */
static char *said;      /* to the user; "" if nothing */
static bool refused;

static void use(const char *sections)
{
    if (context.policy)
        policy_unref((struct policy *)context.policy);
    context.policy = example_policy(sections);
}

#define RULES(text) use("'rules': [" text "]")

static const char *hear(struct verdict *verdict)
{
    g_free(said);
    said = verdict_message(verdict, context.policy, job);
    said = said ? said : g_strdup("");
    refused = verdict_refusal(verdict) != NULL;
    verdict_destroy(verdict);
    return said;
}

static const char *submit(const char *words)
{
    job_destroy(job);
    job = example_job(words);
    return hear(judge_submission(&context, NULL, job));
}

static const char *update(const char *words, const char *change)
{
    g_autoptr(job_t) previous = example_job(words);
    previous->id = 1;
    if (!previous->account)
        previous->account = g_strdup("alice");
    job_destroy(job);
    job = job_copy(previous);
    example_edit(job, change);
    return hear(judge_update(&context, previous, job));
}

#define assert_silent(text) assert_string_equal(text, "")
#define assert_refuses(text, part)                                                                 \
    do {                                                                                           \
        const char *heard = text;                                                                  \
        if (!refused || !strstr(heard, part))                                                      \
            fail_msg("expected a refusal with: %s\nbut heard: %s", part, heard);                   \
    } while (0)

#define TEST(name) static void name(void **state G_GNUC_UNUSED)

TEST(all_faults_are_reported_together_and_once)
{
    use("'help': 'https://hpc.example.edu', 'rules': [{'name': 'say', 'require': ['time', "
        "'memory']}]");
    assert_string_equal(
        submit("partition=cpu,smt"),
        "This job has no time limit. Add --time, for example --time=4:00:00. [say]\n"
        "This job has no memory request. Add --mem, --mem-per-cpu or --mem-per-gpu. [say]\n"
        "See https://hpc.example.edu");
    assert_silent(submit("time=10 mem=1G"));
    assert_refuses(submit("time=0 mem=1G"), "no time limit");
    assert_refuses(submit("time=1 mem=0"), "--mem=0 takes all");
    assert_silent(submit("time=1 mem=0 exclusive"));
}

TEST(the_first_default_and_the_last_set_win)
{
    RULES("{'name': 'a', 'default': {'time': '10'}, 'set': {'qos': 'a'}},"
          "{'name': 'b', 'default': {'time': '20'}, 'set': {'qos': 'b'}},"
          "{'name': 'c', 'when': {'qos': ['b'], 'time': {'max': '10'}}, 'route': 'smt'}");
    assert_silent(submit(""));
    assert_int_equal(job->time, 10);
    assert_string_equal(job->qos, "b");
    assert_string_equal(job->partition, "smt");
    assert_string_equal(submit("time=0 qos=b partition=cpu interactive"),
                        "Set the QOS to a. [a]\nSet the QOS to b. [b]");
    assert_true(job->time == UNLIMITED);
}

TEST(a_rewrite_needs_every_partition_to_match_and_a_check_any)
{
    RULES(
        "{'name': 'r', 'when': {'partition': ['cpu']}, 'set': {'qos': 'x'}, 'require': ['time']}");
    assert_refuses(submit("partition=smt,cpu"), "no time limit");
    assert_null(job->qos);
}

TEST(an_audit_changes_nothing_and_refuses_nobody)
{
    use("'mode': 'audit', 'accounts': {'bio': {'users': ['bob']}}, 'rules': [{'name': 'r', "
        "'route': 'gpu', 'require': ['time']}]");
    assert_silent(submit("gres=gpu:l40:99 account=bio"));
    assert_null(job->partition);
    assert_string_equal(job_gpu_type(job), "l40");
    assert_non_null(strstr(submit("explain"), "Not enforced yet: Set the partition to gpu. [r]"));
    assert_silent(submit("gpu-type=l40"));
    assert_string_equal(job_gpu_type(job), "L40");
    assert_refuses(submit("gpu-type=h100"), "no GPU of type h100");
}

TEST(bounds_take_totals_and_ratios)
{
    RULES("{'name': 'r', 'max': {'cpus_per_gpu': 8, 'memory_per_gpu': '64G', 'array_tasks': 10}, "
          "'min': {'memory': '1G'}}");
    assert_silent(submit("tasks=16 nodes=1"));
    assert_silent(submit("partition=gpu gres=gpu:2 cpus-per-task=16 mem=128G array=10"));
    assert_refuses(submit("partition=gpu gres=gpu:2 cpus-per-task=17"),
                   "CPU count per GPU is 8.5, and the most allowed is 8.");
    assert_refuses(submit("partition=gpu gres=gpu:2 mem=0"), "memory per GPU is 256G (--mem=0");
    assert_refuses(submit(""), "is 500M (by default), and the least allowed is 1G. Raise --mem.");
    assert_refuses(submit("mem=1G array=11"), "array size is 11");
    assert_string_equal(submit("partition=cpus"), "There is no partition cpus. Did you mean cpu?");
}

TEST(a_job_cannot_spread_past_a_maximum)
{
    RULES("{'name': 'r', 'max': {'gpus': 2}}");
    assert_silent(submit("partition=gpu tasks=4 gres=gpu:1"));
    assert_int_equal(job->max_nodes, 1);
    assert_silent(submit("tasks=4"));
    assert_true(job->max_nodes == UNSET);
    assert_refuses(submit("partition=gpu nodes=1-3 gres=gpu:1"), "GPU count is 3");
}

TEST(appending_keeps_what_the_job_has_and_adds_nothing_twice)
{
    RULES("{'name': 'r', 'append': {'constraint': 'ib', 'licenses': 'scratch:2'}}");
    const char *const cases[][2] = {
        {"", "ib"},        {"ib", "ib"},          {"ib&ssd", "ib&ssd"},
        {"ibm", "ibm&ib"}, {"a|ib", "(a|ib)&ib"}, {"(a|b)&ib", "(a|b)&ib"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *words = g_strconcat("licenses=x,scratch:3 constraint=", cases[i][0], NULL);
        assert_silent(submit(words));
        assert_string_equal(job->constraint, cases[i][1]);
        assert_string_equal(job->licenses, "x,scratch:3");
    }
    assert_silent(submit("licenses=scratchy:9"));
    assert_string_equal(job->licenses, "scratchy:9,scratch:2");
}

TEST(a_route_fills_in_or_names_the_partition)
{
    RULES("{'name': 'r', 'when': {'mig': true}, 'route': 'mig'}");
    assert_silent(submit("gres=gpu:1G.35GB:1"));
    assert_string_equal(job->partition, "mig");
    assert_string_equal(submit("partition=gpu gres=gpu:1g.35gb:1"),
                        "This job needs 1 1g.35gb GPU, and partition gpu has none. Use "
                        "--partition=mig.");
    RULES("{'name': 'r', 'when': {'gpus': {'min': 1}}, 'route': 'mig', 'override': true}");
    assert_silent(submit("partition=gpu gres=gpu:1"));
    assert_string_equal(job->partition, "mig");
    assert_silent(submit("partition=gpu gres=gpu:3"));
    assert_string_equal(job->partition, "gpu");
    assert_silent(submit("partition=gpu gres=gpu:a100:1"));
    assert_string_equal(job->partition, "gpu");
}

TEST(a_job_that_can_never_run_gets_the_figures_and_a_way_out)
{
    use("");
    assert_string_equal(submit("mem=300G"), "This job needs 300G of memory on a node, and the most "
                                            "in partition cpu is 64G. Use --partition=gpu.");
    assert_refuses(submit("gres=gpu:3"), "has none. Use --partition=gpu or short.");
    assert_refuses(submit("gres=gpu:3 time=5:00:00"), "Use --partition=gpu.");
    assert_refuses(submit("partition=gpu gres=gpu:9"), "is 8. No partition can run it");
    assert_refuses(submit("partition=gpu gpus=gpu:21"), "needs 21 GPUs, and partition gpu has 20");
    assert_refuses(submit("tasks=49"), "needs 49 CPUs, and partition cpu has 48");
    assert_refuses(submit("nodes=4"), "needs 4 nodes, and partition cpu has 3");
    assert_refuses(submit("partition=gpu nodes=2 tasks=140"), "allows it 2. Raise --nodes");
    assert_refuses(submit("partition=gpus"), "There is no partition gpus. Did you mean gpu?");
    assert_refuses(submit("gres=gpu:h100:1"), "Choose one of: a100, L40, 3g.71gb, 1g.35gb.");
    assert_silent(submit("partition=cpu,gpu gres=gpu:1"));
}

TEST(gpu_type_types_any_request_and_picks_partitions_that_would_take_it)
{
    RULES("{'name': 'r', 'when': {'partition': ['short']}, 'forbid': ['array']}");
    assert_silent(submit("gpu-type=l40"));
    assert_string_equal(job->partition, "gpu,short");
    assert_int_equal(job->gpus[GPUS_PER_JOB].of[0].count, 1);
    assert_silent(submit("gpu-type=l40 array=2"));
    assert_string_equal(job->partition, "gpu");
    assert_silent(submit("gpu-type=AMPERE tasks=2 per-task=gpu:2"));
    assert_string_equal(job->gpus[GPUS_PER_TASK].of[0].type, "a100");
    assert_silent(submit("gpu-type=a100 tasks=6 tasks-per-gpu=2"));
    assert_int_equal(job->gpus[GPUS_PER_JOB].of[0].count, 3);
    assert_silent(submit("gpu-type=any"));
    assert_false(job_asks_gpus(job));
    assert_refuses(submit("gpu-type=a100 gres=gpu:l40:1"), "of type a100 and of type L40");
}

TEST(gpu_mem_picks_the_smallest_that_fits_and_a_slice_only_for_one_gpu)
{
    use("");
    const char *const cases[][2] = {
        {"gpu-mem=20G", "1g.35gb"},           {"gpu-mem=40G", "L40"},
        {"gpu-mem=60G", "3g.71gb"},           {"gpu-mem=60G gpus=gpu:2", "a100"},
        {"gpu-mem=20G nodes=2", "a100"},      {"gpu-mem=20G gres=gpu:5", "a100"},
        {"gpu-mem=20G partition=gpu", "L40"}, {"gpu-mem=20G exclusive-node", "L40"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_silent(submit(cases[i][0]));
        assert_string_equal(job_gpu_type(job), cases[i][1]);
    }
    assert_refuses(submit("gpu-mem=81G"), "No GPU here has 81G of memory: the most is 80G.");
    assert_refuses(submit("gpu-mem=lots"), "--gpu-mem=lots is not a size.");
    assert_refuses(submit("gpu-mem=60G gpu-type=l40"), "has 48G of memory, less than");
}

TEST(accounts_are_resolved_and_membership_is_checked)
{
    use("'accounts': {'physics': {'groups': ['phys']}, 'bio': {'users': ['bob']}}");
    assert_silent(submit(""));
    assert_string_equal(job->account, "physics");
    assert_silent(submit("account=PHYSICS"));
    assert_refuses(submit("account=bio"), "You do not belong to account bio.");
    assert_refuses(update("account=physics", "account=bio"), "one of yours: physics.");
    use("'accounts': {'a': {'users': ['alice']}, 'b': {'users': ['al*']}}");
    assert_refuses(submit(""), "Add --account with one of them: a, b.");
    RULES("{'name': 'r', 'require': ['account']}");
    assert_refuses(submit(""), "This job names no account.");
    assert_silent(submit("account=anything"));
    use("'allocations': [{'name': 'a', 'period': 'month', 'default': {'core_hours': 9}}]");
    assert_refuses(submit("account=anything time=1"), "Remove --account to use your own, alice.");
}

TEST(an_update_is_refused_only_for_what_it_adds_or_worsens)
{
    RULES("{'name': 'r', 'max': {'time': '60', 'nodes': 1}, 'message': 'Too big.'}");
    assert_silent(update("time=120", "name=x"));
    assert_silent(update("time=120", "time=90"));
    assert_silent(update("time=120 started", "time=90"));
    assert_refuses(update("time=120", "time=121"), "Too big. [r]");
    assert_refuses(update("time=120", "nodes=2"), "Too big. [r]");
    assert_refuses(update("time=0", "nodes=2"), "Too big. [r]");
}

TEST(an_update_is_no_way_round_a_rewrite)
{
    RULES("{'name': 'q', 'when': {'partition': ['gpu']}, 'set': {'qos': 'gpu'}, 'append': "
          "{'constraint': 'ib'}},"
          "{'name': 'w', 'when': {'partition': ['smt']}, 'set': {'exclusive': true}}");
    assert_silent(update("partition=cpu", "partition=gpu"));
    assert_string_equal(job->qos, "gpu");
    assert_refuses(update("partition=gpu qos=gpu", "qos=high"), "sets this job's QOS");
    assert_silent(update("partition=gpu constraint=ib", "constraint=ssd"));
    assert_string_equal(job->constraint, "ssd&ib");
    assert_refuses(update("partition=cpu", "partition=smt"), "Cancel the job and submit it again.");
    /* Jobs from before the rule stay as they are. */
    assert_silent(update("partition=smt", "name=x"));
    assert_silent(update("partition=gpu", "name=x"));
    assert_null(job->qos);
}

TEST(an_update_keeps_a_capped_job_to_a_known_size)
{
    use("'caps': [{'name': 'c', 'per': 'user', 'max': {'gpus': 8}}]");
    assert_silent(update("partition=gpu gres=gpu:4", "tasks=4"));
    assert_int_equal(job->max_nodes, 1);
    assert_silent(update("partition=gpu gres=gpu:4 tasks=4", "name=x"));
    assert_true(job->max_nodes == UNSET);
    assert_refuses(update("partition=gpu gres=gpu:a100:8", "nodes=2"), "needs 16 GPUs");
    assert_refuses(update("partition=gpu", "gres=gpu:l40:1"), "Write L40 in place of l40.");
}

TEST(a_list_of_names_matches_by_any_and_is_exempt_only_by_all)
{
    RULES("{'name': 'r', 'when': {'qos': ['high']}, 'unless': {'reservation': ['class']}, "
          "'forbid': true}");
    assert_refuses(submit("qos=normal,high"), "[r]");
    assert_refuses(submit("qos=high reservation=class,other"), "[r]");
    assert_silent(submit("qos=high reservation=class"));
}

TEST(a_preference_cannot_replace_a_constraint_from_the_policy)
{
    RULES("{'name': 'a', 'when': {'partition': ['cpu']}, 'append': {'constraint': 'ib'}},"
          "{'name': 'f', 'when': {'partition': ['smt']}, 'forbid': ['constraint']}");
    assert_refuses(submit("prefer=ssd"), "Remove --prefer. [a]");
    assert_refuses(update("partition=cpu constraint=ib", "prefer=ssd"), "Remove --prefer. [a]");
    assert_silent(update("partition=cpu prefer=ssd", "name=x"));
    assert_refuses(submit("partition=smt prefer=ssd"), "[f]");
}

TEST(a_running_job_cannot_undo_a_rewrite)
{
    RULES("{'name': 'r', 'append': {'licenses': 'scratch'}, 'set': {'name': 'kept'}},"
          "{'name': 's', 'when': {'time': {'max': '10'}}, 'set': {'qos': 'short'}}");
    const char *running = "started time=60 licenses=scratch name=kept";
    assert_refuses(update(running, "licenses="), "sets this job's licenses");
    assert_refuses(update(running, "name=x"), "sets this job's name");
    assert_silent(update(running, "time=5"));
    assert_null(job->qos);
}

TEST(the_balance_of_a_foreign_account_is_never_shown)
{
    use("'accounts': {'mine': {'users': ['alice']}, 'bio': {'users': ['bob']}}, 'allocations': "
        "[{'name': 'a', 'period': 'month', 'default': {'core_hours': 777}}]");
    assert_non_null(strstr(submit("explain time=1"), "777"));
    assert_null(strstr(submit("explain time=1 account=bio"), "777"));
    assert_null(strstr(update("account=mine time=1", "account=bio time=99-0"), "777"));
    assert_true(refused);
    context.associations = true;
    example_edit(job, "explain account=bio");
    hear(judge_submission(&context, &(struct submission){.no_association = true}, job));
    context.associations = false;
    assert_null(strstr(said, "777"));
}

int main(void)
{
    struct cluster *cluster = example_cluster();
    context.cluster = cluster;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_faults_are_reported_together_and_once),
        cmocka_unit_test(the_first_default_and_the_last_set_win),
        cmocka_unit_test(a_rewrite_needs_every_partition_to_match_and_a_check_any),
        cmocka_unit_test(an_audit_changes_nothing_and_refuses_nobody),
        cmocka_unit_test(bounds_take_totals_and_ratios),
        cmocka_unit_test(a_job_cannot_spread_past_a_maximum),
        cmocka_unit_test(appending_keeps_what_the_job_has_and_adds_nothing_twice),
        cmocka_unit_test(a_route_fills_in_or_names_the_partition),
        cmocka_unit_test(a_job_that_can_never_run_gets_the_figures_and_a_way_out),
        cmocka_unit_test(gpu_type_types_any_request_and_picks_partitions_that_would_take_it),
        cmocka_unit_test(gpu_mem_picks_the_smallest_that_fits_and_a_slice_only_for_one_gpu),
        cmocka_unit_test(accounts_are_resolved_and_membership_is_checked),
        cmocka_unit_test(an_update_is_refused_only_for_what_it_adds_or_worsens),
        cmocka_unit_test(an_update_is_no_way_round_a_rewrite),
        cmocka_unit_test(a_list_of_names_matches_by_any_and_is_exempt_only_by_all),
        cmocka_unit_test(a_preference_cannot_replace_a_constraint_from_the_policy),
        cmocka_unit_test(a_running_job_cannot_undo_a_rewrite),
        cmocka_unit_test(the_balance_of_a_foreign_account_is_never_shown),
        cmocka_unit_test(an_update_keeps_a_capped_job_to_a_known_size),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    cluster_destroy(cluster);
    return failed;
}
