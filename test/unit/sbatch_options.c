/* Tests making jobs from sbatch's options, and keeping them in the decision log. */
#include "tools/formats/sbatch_options.h"
#include "lib/policy/decision_log.h"
#include "test/unit/policy_fixture.h"

#define EVERY_OPTION                                                                               \
    "-A a -a 0-9:2 -b now+1hour -D /d --comment=c -C ib --cpus-per-gpu 2 -c3 --exclusive "         \
    "--exclusive-node --gpu-mem=4G --gpu-type=t -G a:2 --gpus-per-socket=1 --gpus-per-task=b:1 "   \
    "--gres=gpu:3 -J n -L l --mem-per-gpu=1G --mincpus=4 --nice=-5 --no-requeue -w n[1-2] -N2-3 "  \
    "-n6 --ntasks-per-core=1 --ntasks-per-gpu=2 --ntasks-per-node=3 --ntasks-per-socket=4 -O -p "  \
    "p --prefer=x "                                                                                \
    "-q q --reservation=r --sockets-per-node=2 --threads-per-core=1 -t 0 --time-min=5"

static GPtrArray *read_jobs(const char *options, char **error)
{
    g_autoptr(job_t) base = job_create();
    base->user = "alice";
    g_autoptr(GTimeZone) zone = g_time_zone_new_utc();
    return sbatch_options_read(options, base, zone, 1000, error);
}

static void assert_json(json_t *actual, const char *expected)
{
    g_autofree char *source = requote(expected);
    g_autoptr(json_t) parsed = json_loads(source, JSON_DECODE_ANY, NULL);
    g_autofree char *text = json_dumps(actual, JSON_SORT_KEYS);
    g_autofree char *wanted = json_dumps(parsed, JSON_SORT_KEYS);
    assert_string_equal(text, wanted);
}

static void assert_reads(const char *options, guint component, const char *expected)
{
    char *error = NULL;
    g_autoptr(GPtrArray) jobs = read_jobs(options, &error);
    assert_non_null(jobs);
    g_autoptr(json_t) json = job_to_json(jobs->pdata[component]);
    assert_json(json, expected);
}

static void options_are_read_in_each_of_sbatchs_spellings(void **state G_GNUC_UNUSED)
{
    assert_reads("", 0, "{'name': 'job.sh'}");
    assert_reads(
        "-N2 --part gpu -t 1:30:00 -o out --exclusive=user bin/run.sh", 0,
        "{'name': 'run.sh', 'partition': 'gpu', 'time': 90, 'min_nodes': 2, 'max_nodes': 2}");
    assert_reads("--gres=gpu:a100:4,tmpfs:7 --gpus-per-node=v100:1 -G 3 --mem 2g --wrap 'a b'", 0,
                 "{'name': 'wrap', 'memory_per_node': 2048, 'gpus_per_job': {'': 3}, "
                 "'gpus_per_node': {'v100': 1, 'a100': 4}}");
    assert_reads(
        "-N 1,2,4 --segment=2 --oversubscribe -k", 0,
        "{'name': 'job.sh', 'node_counts': '1-1,2-2,4-4', 'min_nodes': 1, 'max_nodes': 4}");
    assert_reads("-N 2-9:2", 0,
                 "{'name': 'job.sh', 'node_counts': '2,4,6,8', 'min_nodes': 2, 'max_nodes': 8}");
    assert_reads("--tres-per-task=cpu=4,gres/gpu:a100=2 --spread-job -n3 --core-spec=2", 0,
                 "{'name': 'job.sh', 'max_nodes': 3, 'tasks': 3, 'cpus_per_task': 4, "
                 "'gpus_per_task': {'a100': 2}}");
    assert_reads("--gres=shard:h200:3 -x n1 -B 2:*:1", 0,
                 "{'name': 'job.sh', 'exclude': ['n1'], 'sockets_per_node': 2, "
                 "'threads_per_core': 1, 'shards_per_node': {'h200': 3}}");
    assert_reads("--exclusive=Exclusive", 0, "{'name': 'job.sh', 'exclusive': true}");

    char *error = NULL;
    g_autoptr(GPtrArray) jobs = read_jobs("-t -1", &error);
    assert_true(jobs && ((struct job *)jobs->pdata[0])->time == UNLIMITED);
}

static void of_a_repeated_option_the_last_counts(void **state G_GNUC_UNUSED)
{
    assert_reads("-G 2 -G a100:4", 0, "{'name': 'job.sh', 'gpus_per_job': {'a100': 4}}");
    assert_reads("--gres=gpu:2 --gpus-per-node=a:1 --gres=none", 0,
                 "{'name': 'job.sh', 'gpus_per_node': {'a': 1}}");
}

static void options_change_a_job_as_the_controller_would_see_it(void **state G_GNUC_UNUSED)
{
    char *error = NULL;
    g_autoptr(GPtrArray) jobs = read_jobs("-D /home/alice --gres=gpu:a:2 --prefer=ib", &error);
    struct job *job = jobs->pdata[0];
    assert_string_equal(job->prefer, "ib");
    job->id = 1;
    g_autoptr(GPtrArray) more =
        sbatch_options_read("-D x -D y --gres=gpu:b:1", job, NULL, 0, &error);
    const struct job *changed = more->pdata[0];
    assert_string_equal(changed->work_dir, "/home/alice/y");
    assert_int_equal(gpu_list_total(&changed->gpus[GPUS_PER_NODE]), 3);
    g_autoptr(GPtrArray) none = sbatch_options_read("--gres=none", job, NULL, 0, &error);
    assert_false(job_asks_gpus(none->pdata[0]));
}

static void a_later_component_inherits_only_what_sbatch_passes_on(void **state G_GNUC_UNUSED)
{
    assert_reads("-A a -t 5 -p gpu -G 8 --gpu-type=x : -n 2", 1,
                 "{'name': 'job.sh', 'account': 'a', 'time': 5, 'tasks': 2, 'het_offset': 1, "
                 "'gpu_type': 'x'}");
}

static void what_cannot_be_read_is_refused(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"-n 1 --memory=4G", "cannot read the option --memory. Did you mean --mem?"},
        {"--mem=lots", "cannot read --mem=lots."},
        {"-N 4-2", "cannot read --nodes=4-2."},
        {"-n 0", "cannot read --ntasks=0."},
        {"--exclusive=yes", "cannot read --exclusive=yes."},
        {"--exclusive-node=true", "cannot read --exclusive-node=true."},
        {"--gres=gpu:2000000", "cannot read --gres=gpu:2000000."},
        {"--begin=teatime", "Write it as now+2hours"},
        {"-n 1 --time", "--time needs a value."},
        {"--mem=1G --mem-per-cpu=1G", "give only one of"},
        {"sbatch -n 1", "\"sbatch\" is not an option"},
        {"-J 'a", "a quote is not closed."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *error = NULL;
        assert_null(read_jobs(cases[i][0], &error));
        assert_has(error, cases[i][1]);
    }
}

static void a_decision_gives_back_the_job_that_was_asked(void **state G_GNUC_UNUSED)
{
    char *error = NULL;
    g_autoptr(GPtrArray) jobs = read_jobs(EVERY_OPTION, &error);
    struct job *asked = jobs->pdata[0];
    asked->groups = (const char *const[]){"phys", NULL};
    g_autoptr(verdict_t) verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, "r", true, "No.");
    g_autoptr(json_t) line = decision_to_json(asked, asked, verdict, 77);

    struct decision decision;
    assert_null(decision_from_json(line, &decision));
    const struct job *back = decision.asked;
    g_autoptr(json_t) again = job_to_json(back);
    assert_true(json_equal(again, json_object_get(line, "asked")));
    assert_int_equal(json_object_size(again), 39);
    assert_true(decision.time == 77 && back->time == UNLIMITED && back->nice == -5 &&
                back->begin == 4600 && back->array_tasks == 5 && back->requeue == 0);
    assert_string_equal(back->groups[0], "phys");
    decision_clear(&decision);

    json_object_set_new(json_object_get(line, "asked"), "tasks", json_integer(-7));
    assert_string_equal(decision_from_json(line, &decision), "tasks");
    decision_clear(&decision);
}

static void only_refusals_rewrites_and_audit_hits_are_recorded(void **state G_GNUC_UNUSED)
{
    g_autoptr(job_t) asked = job_create();
    asked->user = "alice";
    asked->name = g_strdup("a\"\n\xff");
    g_autoptr(job_t) job = job_copy(asked);
    job->account = g_strdup("physics");
    job->account_implied = true;
    g_autoptr(verdict_t) verdict = verdict_create();
    verdict_add(verdict, FINDING_WARNING, "w", false, "Mind.");
    assert_null(decision_to_json(asked, job, verdict, 5));

    job->time = 60;
    verdict_add(verdict, FINDING_REWRITE, "r", false, "Set.");
    g_autoptr(json_t) line = decision_to_json(asked, job, verdict, 5);
    assert_json(line, "{'time': 5, 'verdict': 'rewritten', 'user': 'alice', 'uid': 0, "
                      "'default_account': 'physics', 'asked': {'name': 'a\\'\\n\xEF\xBF\xBD'}, "
                      "'changed': {'time': 60}, 'findings': [{'kind': 'rewrite', 'rule': 'r', "
                      "'audit': false, 'text': 'Set.'}]}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_read_in_each_of_sbatchs_spellings),
        cmocka_unit_test(of_a_repeated_option_the_last_counts),
        cmocka_unit_test(options_change_a_job_as_the_controller_would_see_it),
        cmocka_unit_test(a_later_component_inherits_only_what_sbatch_passes_on),
        cmocka_unit_test(what_cannot_be_read_is_refused),
        cmocka_unit_test(a_decision_gives_back_the_job_that_was_asked),
        cmocka_unit_test(only_refusals_rewrites_and_audit_hits_are_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
