/* Tests what must hold for any workload: the model never gives out more than there is, settles
 * every job, and gives the same results each time. test/oracle has how close it is to Slurm. */
#include "lib/simulate/comparison.h"
#include "test/unit/policy_fixture.h"
#include "tools/formats/conf_machine.h"

#define ROUNDS 12
#define JOBS 150
#define START 1799020800 /* 2027-01-04 */
#define CPUS 32
#define GPUS 8
#define USER_CPUS 12
#define ALL_GPUS 6
#define CORE_HOURS 500

static const char *const users[] = {"alice", "bob", "carol"};

static const char slurm_conf[] = "GresTypes=gpu\nDefMemPerCPU=100\n"
                                 "NodeName=c[1-2] CPUs=8 RealMemory=8000\n"
                                 "NodeName=g[1-2] CPUs=8 RealMemory=8000 Gres=gpu:a100:4\n"
                                 "PartitionName=all Nodes=ALL Default=YES\n"
                                 "PartitionName=gpu Nodes=g[1-2] PriorityTier=2\n";

static const char limits[] =
    "{'timezone': 'UTC', 'priority': {'weights': {'fairshare': 1000}},"
    " 'caps': [{'name': 'cpus', 'max': {'cpus': 12}, 'order': 'priority'},"
    "          {'name': 'gpus', 'per': 'all', 'max': {'gpus': 6}, 'order': 'priority'}],"
    " 'allocations': [{'name': 'monthly', 'default': {'core_hours': 500}}]}";

static struct workload *random_workload(guint32 seed)
{
    g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
    struct workload *workload = workload_create();
    time_t at = START;
    for (int id = 1; id <= JOBS;) {
        g_autoptr(job_t) job = job_create();
        job->user = users[g_rand_int_range(dice, 0, G_N_ELEMENTS(users))];
        job->tasks = g_rand_int_range(dice, 1, 15);
        job->time = g_rand_int_range(dice, 1, 300);
        if (g_rand_int_range(dice, 0, 3) == 0) {
            job->partition = g_strdup(g_rand_boolean(dice) ? "gpu" : "gpu,all");
            gpu_list_add(&job->gpus[GPUS_PER_JOB], "", g_rand_int_range(dice, 1, 5));
        }
        at += g_rand_int_range(dice, 0, 3000);
        struct workload_job record = {.submit = at, .eligible = at, .start = UNSET};
        int tasks = 1;
        if (g_rand_int_range(dice, 0, 10) == 0) {
            record.array = (uint32_t)id;
            tasks = 5;
        }
        for (; tasks > 0; tasks--, id++) {
            struct shown name = show_number(id);
            record.id = name.text;
            record.seconds = g_rand_int_range(dice, 0, (gint32)job->time * 60);
            workload_add(workload, &record, job, job->user, NULL);
        }
    }
    workload_finish(workload);
    return workload;
}

static struct results *run(const struct workload *workload, const char *policy_text, unsigned seed)
{
    write_file("slurm.conf", slurm_conf);
    g_autoptr(GPtrArray) lines = new_lines();
    g_autoptr(conf_t) conf = slurm_conf_load("slurm.conf", lines);
    struct machine *machine = conf_machine(conf, lines, lines);
    assert_int_equal(lines->len, 0);
    g_autoptr(parsed_t) policy = parse_good(policy_text);
    struct site site = {.policy = policy};
    struct results *results = simulate(&(struct simulation_input){
        .workload = workload, .machine = machine, .site = &site, .seed = seed});
    machine_destroy(machine);
    return results;
}

struct held {
    int64_t cpus, gpus;
};

/* By one user, or for NULL by all. */
static struct held held_at(const struct workload *workload, const struct results *results,
                           const char *user, time_t at)
{
    struct held held = {0};
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct job_result *job = &results->jobs[i];
        if (job->fate != FATE_STARTED || job->start > at || job->start + job->seconds <= at ||
            (user && workload_job(workload, i)->request->owner->name != user))
            continue;
        held.cpus += job->cpus;
        held.gpus += job->gpus;
    }
    return held;
}

static void with_no_policy_every_job_runs_and_the_nodes_hold_them(void **state G_GNUC_UNUSED)
{
    for (guint32 round = 0; round < ROUNDS; round++) {
        struct workload *workload = random_workload(round);
        struct results *results = run(workload, "{}", 0);
        for (guint i = 0; i < workload->jobs->len; i++) {
            const struct workload_job *job = workload_job(workload, i);
            const struct job_result *result = &results->jobs[i];
            assert_int_equal(result->fate, FATE_STARTED);
            assert_true(result->start >= job->eligible);
            assert_int_equal(result->seconds, job->seconds);
            assert_int_equal(result->cpus, job->request->tasks);
            struct held all = held_at(workload, results, NULL, result->start);
            assert_true(all.cpus <= CPUS && all.gpus <= GPUS);
        }
        results_destroy(results);
        workload_destroy(workload);
    }
}

static double core_hours_in_january(const struct workload *workload, const struct results *results,
                                    const char *user)
{
    const time_t february = 1801440000;
    double seconds = 0;
    for (guint i = 0; i < workload->jobs->len; i++) {
        const struct job_result *job = &results->jobs[i];
        if (job->fate == FATE_STARTED && job->start < february &&
            g_str_equal(workload_job(workload, i)->request->owner->name, user))
            seconds += (double)(job->cpus * MIN(job->seconds, february - job->start));
    }
    return seconds / 3600;
}

static void no_cap_or_allocation_is_passed_and_no_job_starves(void **state G_GNUC_UNUSED)
{
    guint shortages = 0;
    for (guint32 round = 0; round < ROUNDS; round++) {
        struct workload *workload = random_workload(round);
        struct results *results = run(workload, limits, 0);
        for (guint i = 0; i < workload->jobs->len; i++) {
            const struct past_request *request = workload_job(workload, i)->request;
            const struct job_result *result = &results->jobs[i];
            assert_int_equal(result->fate,
                             request->tasks > USER_CPUS ? FATE_REFUSED : FATE_STARTED);
            assert_true(held_at(workload, results, request->owner->name, result->start).cpus <=
                        USER_CPUS);
            assert_true(held_at(workload, results, NULL, result->start).gpus <= ALL_GPUS);
        }
        for (size_t i = 0; i < G_N_ELEMENTS(users); i++)
            assert_true(core_hours_in_january(workload, results, users[i]) <= CORE_HOURS);
        shortages += results->shortages->len;
        results_destroy(results);
        workload_destroy(workload);
    }
    assert_true(shortages > 0);
}

static bool start_alike(const struct workload *workload, const struct results *a,
                        const struct results *b)
{
    for (guint i = 0; i < workload->jobs->len; i++)
        if (a->jobs[i].start != b->jobs[i].start)
            return false;
    return true;
}

static void
a_seed_gives_the_same_starts_each_time_and_another_seed_others(void **state G_GNUC_UNUSED)
{
    struct workload *workload = random_workload(1);
    struct results *runs[] = {run(workload, limits, 1), run(workload, limits, 1),
                              run(workload, limits, 2)};
    assert_true(start_alike(workload, runs[0], runs[1]));
    assert_false(start_alike(workload, runs[0], runs[2]));
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++)
        results_destroy(runs[i]);
    workload_destroy(workload);
}

static void a_change_counts_only_if_it_is_large_in_every_repeat(void **state G_GNUC_UNUSED)
{
    struct {
        int32_t before, after[3];
        enum fortune fortune;
    } cases[] = {
        {1000, {3000, 2500, 4000}, FORTUNE_LOSES},       {5000, {0, 100, 3000}, FORTUNE_WINS},
        {1000, {3000, 3000, 1500}, FORTUNE_UNCLEAR},     /* not in one repeat */
        {10, {800, 800, 800}, FORTUNE_UNCLEAR},          /* under 15 minutes */
        {50000, {55000, 55000, 55000}, FORTUNE_UNCLEAR}, /* under a fifth */
        {1000, {UNSET, UNSET, UNSET}, FORTUNE_LOSES},    /* it no longer runs */
        {UNSET, {9000, 9000, 9000}, FORTUNE_WINS},
    };
    g_autoptr(GArray) first_job = g_array_new(FALSE, TRUE, sizeof(guint));
    g_array_set_size(first_job, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int32_t *before[] = {&cases[i].before, &cases[i].before, &cases[i].before};
        int32_t *after[] = {&cases[i].after[0], &cases[i].after[1], &cases[i].after[2]};
        struct comparison comparison = {
            .runs = 3, .waits = {[SIDE_CANDIDATE] = after, [SIDE_AGAINST] = before}};
        assert_int_equal(comparison_change(&comparison, first_job).fortune, cases[i].fortune);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(with_no_policy_every_job_runs_and_the_nodes_hold_them),
        scratch_test(no_cap_or_allocation_is_passed_and_no_job_starves),
        scratch_test(a_seed_gives_the_same_starts_each_time_and_another_seed_others),
        cmocka_unit_test(a_change_counts_only_if_it_is_large_in_every_repeat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
