/* Tests what sitepolicy convert makes of each of Slurm's limits. */
#include <math.h>
#include <string.h>

#include "lib/policy/formula.h"
#include "test/unit/convert_fixture.h"

#define CLUSTER "Cluster - c\n"
#define NODES "NodeName=n1 CPUs=8\nPartitionName=cpu Nodes=n1\nPartitionName=Big Nodes=n1 QOS=big\n"
#define BUDGET "'period': 'year', 'default': {}, "

static struct converted convert(const char *dump, const char *qos, const char *conf)
{
    return convert_texts((struct convert_request){0}, dump, qos, conf);
}

static void cpu_minutes_are_core_hours_only_where_cpus_are_cores(void **state G_GNUC_UNUSED)
{
    const char *dump = CLUSTER "Account - a:GrpTRESMins=cpu=90,license/x=5";
    g_auto(converted_t) cores = convert(dump, NULL, NODES);
    assert_section(&cores, "units", "null");
    assert_has(cores.text, "{\"a\": {\"core_hours\": 1.5}}");
    assert_has(cores.messages, "dump:2: account a: GrpTRESMins=license/x=5");
    g_auto(converted_t) threads =
        convert(dump, NULL, "NodeName=n1 CoresPerSocket=4 ThreadsPerCore=2");
    assert_section(&threads, "units",
                   "{'cpu_hours': {'label': 'CPU-hours', 'charge': [{'per_hour': 'cpus'}]}}");
    assert_has(threads.text, "{\"a\": {\"cpu_hours\": 1.5}}");
}

static void the_period_follows_slurms_reset_or_the_options(void **state G_GNUC_UNUSED)
{
    const char *dump =
        CLUSTER "Account - a:GrpTRESMins=node=60\nParent - a\nUser - u:GrpTRESMins=node=30";
    g_auto(converted_t) quarterly =
        convert(dump, NULL, "PriorityUsageResetPeriod=QUARTERLY\nPriorityDecayHalfLife=0-0");
    assert_has(quarterly.text, "\"period\": \"quarter\"");
    assert_null(strstr(quarterly.messages, "Priority"));
    g_auto(converted_t) never = convert(dump, NULL, NODES);
    assert_has(never.messages, "taken to be for a calendar year");
    assert_has(never.messages, "PriorityDecayHalfLife is not 0");
    g_auto(converted_t) weekly = convert(dump, NULL, "PriorityUsageResetPeriod=WEEKLY");
    assert_section(&weekly, "allocations", "null");
    assert_has(weekly.messages, "left out: Slurm resets usage every day or week");
    g_auto(converted_t) award = convert_texts(
        (struct convert_request){.period = "award", .start = "2027-01-21", .end = "2028-01-19"},
        dump, NULL, NULL);
    assert_section(&award, "allocations",
                   "[{'name': 'budget', 'period': 'award',"
                   "  'default': {'awards': [{'start': '2027-01-21', 'end': '2028-01-19'}]},"
                   "  'accounts': {'a': {'members': {'u': {'node_hours': 0.5}}, 'awards':"
                   "    [{'start': '2027-01-21', 'end': '2028-01-19', 'node_hours': 1}]}}}]");
}

static void a_users_figure_covers_only_that_associations_jobs(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result =
        convert(CLUSTER "Account - a\nParent - a\nUser - u:GrpTRESMins=node=60\n"
                        "User - u:Partition=big:GrpTRESMins=node=120\n"
                        "User - v:Partition=gone:GrpTRESMins=node=180:MaxJobs=1\n",
                NULL, NODES);
    assert_section(&result, "allocations",
                   "[{'name': 'budget-a', " BUDGET "'when': {'account': ['a']},"
                   "  'unless': {'partition': ['Big'], 'user': ['u']},"
                   "  'accounts': {'a': {'members': {'u': {'node_hours': 1}}}}},"
                   " {'name': 'budget-Big', " BUDGET "'when': {'partition': ['Big']},"
                   "  'accounts': {'a': {'members': {'u': {'node_hours': 2}}}}}]");
    assert_section(&result, "caps", "null");
    assert_has(result.messages, "or write a rule.\n  dump:6: user v in a: Partition=gone\n");
    assert_has(result.messages, "does not have.\n  dump:6: user v in a: GrpTRESMins=node=180\n"
                                "  dump:6: user v in a: MaxJobs=1\n");
}

static void a_qoss_figure_is_its_only_accounts_or_else_everyones(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result =
        convert(CLUSTER "Account - a:QOS='mine'\nAccount - b:QOS='ours'\nAccount - d:QOS='+ours'\n",
                "Name|GrpTRESMins\nmine|node=60\nours|node=120\n", NULL);
    assert_section(&result, "allocations",
                   "[{'name': 'budget', " BUDGET "'accounts': {'a': {'node_hours': 1}}},"
                   " {'name': 'budget-qos-ours', " BUDGET "'when': {'qos': ['ours']},"
                   "  'accounts': {'root': {'node_hours': 2}}}]");
}

static void group_limits_bind_a_subtree_and_max_limits_are_inherited(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result = convert(
        "Cluster - c:MaxSubmitJobs=100:GrpTRES=node=50\nAccount - top:GrpTRES=mem=1T,billing=5\n"
        "Parent - top\nAccount - a:GrpJobs=7:MaxJobs=3\nAccount - b:MaxSubmitJobs=9\n"
        "Parent - a\nUser - u:MaxJobs=5:GrpJobs=4:MaxTRESPerUser=cpu=1\n",
        NULL, NULL);
    assert_section(&result, "caps",
                   "[{'name': 'account-limit', 'per': 'account', 'max_for': {'a': {'jobs': 7}}},"
                   " {'name': 'whole-cluster', 'per': 'all', 'max': {'nodes': 50}},"
                   " {'name': 'all-of-top', 'per': 'all', 'when': {'account_under': ['top']},"
                   "  'max': {'memory': '1T'}},"
                   " {'name': 'a-per-user', 'per': 'user', 'when': {'account': ['a']},"
                   "  'max': {'jobs': 3, 'queued': 100}, 'max_for': {'u': {'jobs': 5}}},"
                   " {'name': 'a-members', 'per': 'user', 'when': {'account': ['a']},"
                   "  'max_for': {'u': {'jobs': 4}}},"
                   " {'name': 'b-per-user', 'per': 'user', 'when': {'account': ['b']}, 'max': "
                   "{'queued': 9}}]");
    assert_has(result.messages, "dump:2: account top: GrpTRES=billing=5");
    assert_has(result.messages, "this kind of line.\n  dump:7: user u in a: MaxTRESPerUser=cpu=1");
    assert_has(result.messages, "left out 2 settings, and changed 0.");
}

static void qoss_override_in_slurms_order(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result =
        convert(CLUSTER "Account - a:MaxJobs=1\n",
                "Name|Flags|MaxJobsPU\nbig||2\nlong||3\nvip|OverPartQOS|4\n", NODES);
    assert_section(&result, "caps",
                   "[{'name': 'qos-big-per-user', 'per': 'user', 'max': {'jobs': 2},"
                   "  'when': [{'qos': ['big']}, {'partition': ['Big']}],"
                   "  'unless': {'qos': ['vip']}},"
                   " {'name': 'qos-long-per-user', 'per': 'user', 'max': {'jobs': 3},"
                   "  'when': {'qos': ['long']}, 'unless': {'partition': ['Big']}},"
                   " {'name': 'qos-vip-per-user', 'per': 'user', 'max': {'jobs': 4},"
                   "  'when': {'qos': ['vip']}},"
                   " {'name': 'a-per-user', 'per': 'user', 'max': {'jobs': 1},"
                   "  'when': {'account': ['a']},"
                   "  'unless': [{'qos': ['big', 'long', 'vip']}, {'partition': ['Big']}]}]");
    assert_has(result.messages, "left out 0 settings, and changed 3.");
}

/* Of 300 accounts, each user is in `spread`. */
static struct converted convert_many_accounts(int spread)
{
    g_autoptr(GString) dump = g_string_new("Cluster - c:MaxJobs=10\n");
    for (int i = 0; i < 300; i++)
        g_string_append_printf(dump, "Parent - root\nAccount - a%d\nParent - a%d\nUser - u%d\n", i,
                               i, i / spread);
    return convert(dump->str, NULL, NULL);
}

static void many_accounts_share_caps_and_what_does_not_fit_is_listed(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) fits = convert_many_accounts(3);
    const json_t *caps = json_object_get(fits.policy, "caps");
    assert_int_equal(json_array_size(caps), 3);
    assert_has(fits.text, "\"account\": [\"a1\", \"a4\", \"a7\", ");
    assert_has(fits.messages, "left out 0 settings");
    g_auto(converted_t) overflows = convert_many_accounts(300);
    assert_int_equal(json_array_size(json_object_get(overflows.policy, "caps")), 256);
    assert_has(overflows.messages, "Keep it in Slurm.\n  dump:1: account root: MaxJobs=10");
}

static void limits_only_leaves_the_accounts_to_slurm(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result = convert_texts(
        (struct convert_request){.limits_only = true},
        CLUSTER "Account - a:GrpJobs=1\nParent - a\nUser - u:DefaultAccount=a:Coordinator=a", NULL,
        "AccountingStorageType=accounting_storage/slurmdbd");
    assert_section(&result, "accounts", "null");
    assert_section(&result, "default_accounts", "null");
    assert_section(&result, "accounts_from", "'slurm'");
    assert_has(result.messages, "wrote 0 allocations and 1 cap; left out 0 settings");
}

static void weights_that_cannot_be_kept_are_listed_or_refused(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result = convert(
        CLUSTER, NULL,
        "PriorityFlags=FAIR_TREE,max_tres_gres\nNodeName=g Gres=gpu:A100:2\n"
        "PartitionName=p Nodes=g TRESBillingWeights=cpu=2,node=3,gres/gpu:a100=8,License/x=1\n"
        "PartitionName=free Nodes=g TRESBillingWeights=CPU=0,Mem=-1");
    assert_section(
        &result, "units",
        "{'billing': {'label': 'billing-hours', 'charge': ["
        "{'when': {'partition': ['p']}, 'per_hour': 'max(cpus * 2, nodes * 3) + gpus * 8'},"
        "{'when': {'partition': ['free']}, 'per_hour': '0'}, {'per_hour': 'cpus'}]}}");
    assert_has(result.messages, "slurm.conf: partition p: TRESBillingWeights=License/x=1");
    assert_has(result.messages, "slurm.conf: partition free: TRESBillingWeights=Mem=-1");
    g_auto(converted_t) bad = convert(CLUSTER, NULL, "PartitionName=p TRESBillingWeights=CPU=0,5");
    assert_null(bad.text);
    assert_has(bad.messages, "cannot read \"5\" in the TRESBillingWeights of the partition p");
}

static void gpu_types_get_charges_unless_gpu_hours_are_limited(void **state G_GNUC_UNUSED)
{
    const char *conf = "NodeName=g Gres=gpu:A100:2,gpu:1g.5gb:7\n"
                       "PartitionName=p Nodes=g TRESBillingWeights=gres/gpu=0.5,gres/gpu:a100=4";
    g_auto(converted_t) exact = convert(CLUSTER, NULL, conf);
    assert_section(&exact, "gpus", "{'a100': {'charge': 4.5}, '1g.5gb': {'charge': 0.5}}");
    assert_has(exact.text, "\"floor(gpus)\"");
    g_auto(converted_t) limited = convert("Cluster - c:GrpTRESMins=gres/gpu=60", NULL, conf);
    assert_section(&limited, "gpus", "null");
    assert_section(&limited, "units",
                   "{'billing': {'label': 'billing-hours', 'charge': ["
                   "{'when': {'partition': ['p'], 'gpu_type': ['a100']},"
                   " 'per_hour': 'floor(gpus * 0.5 + gpus * 4)'},"
                   "{'when': {'partition': ['p'], 'gpu_type': ['1g.5gb']},"
                   " 'per_hour': 'floor(gpus * 0.5)'},"
                   "{'when': {'partition': ['p']}, 'per_hour': 'floor(gpus * 0.5 + gpus * 4)'},"
                   "{'per_hour': 'cpus'}]}}");
    assert_has(limited.messages, "changed: a job that holds several types of GPU");
}

static void check_weights(GRand *random, bool largest)
{
    double cpu = g_rand_int_range(random, 0, 300) / 100.0;
    double memory = g_rand_int_range(random, 0, 30) / 100.0;
    double gpu = g_rand_int_range(random, 0, 300) / 10.0;
    g_autofree char *conf = g_strdup_printf(
        "PriorityFlags=%s\nPartitionName=p TRESBillingWeights=CPU=%.2f,Mem=%.2fG,GRES/gpu=%.1f",
        largest ? "MAX_TRES" : "FAIR_TREE", cpu, memory, gpu);
    g_auto(converted_t) result = convert(CLUSTER, NULL, conf);
    g_autoptr(parsed_t) policy = parse_good(g_strdelimit(result.text, "'", ' '));
    const struct tariff *tariff = policy->units.of[UNITS_BUILT_IN].tariffs->pdata[0];
    for (int job = 0; job < 2000; job++) {
        double cpus = g_rand_int_range(random, 1, 300);
        double megabytes = 1024.0 * g_rand_int_range(random, 0, 500);
        double gpus = g_rand_int_range(random, 0, 9);
        double parts[] = {cpus * cpu, megabytes * (memory / 1024), gpus * gpu};
        double billing = parts[0] + parts[1] + parts[2];
        if (largest)
            billing = fmax(fmax(parts[0], parts[1]), parts[2]);
        const double totals[JOB_TOTALS] = {
            [TOTAL_CPUS] = cpus, [TOTAL_MEMORY_GB] = megabytes / 1024, [TOTAL_GPUS] = gpus};
        assert_int_equal((int64_t)formula_value(tariff->per_hour, totals), (int64_t)billing);
    }
}

static void billing_is_cut_to_a_whole_number_as_in_binary(void **state G_GNUC_UNUSED)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    for (int round = 0; round < 100; round++)
        check_weights(random, round % 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(cpu_minutes_are_core_hours_only_where_cpus_are_cores),
        scratch_test(the_period_follows_slurms_reset_or_the_options),
        scratch_test(a_users_figure_covers_only_that_associations_jobs),
        scratch_test(a_qoss_figure_is_its_only_accounts_or_else_everyones),
        scratch_test(group_limits_bind_a_subtree_and_max_limits_are_inherited),
        scratch_test(qoss_override_in_slurms_order),
        scratch_test(many_accounts_share_caps_and_what_does_not_fit_is_listed),
        scratch_test(limits_only_leaves_the_accounts_to_slurm),
        scratch_test(weights_that_cannot_be_kept_are_listed_or_refused),
        scratch_test(gpu_types_get_charges_unless_gpu_hours_are_limited),
        scratch_test(billing_is_cut_to_a_whole_number_as_in_binary),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
