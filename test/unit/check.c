/* Tests finding what is valid in a policy, and yet wrong. */
#include "test/unit/policy_fixture.h"
#include "tools/sitepolicy/check/installation.h"

#define NODES                                                                                      \
    "NodeName=c1\nNodeName=g1 Gres=gpu:A100:4\nNodeName=m1 Gres=gpu:1g.5gb:7\n"                    \
    "PartitionName=cpu Nodes=c1 MaxTime=1-0\nPartitionName=gpu Nodes=g1\nPartitionName=mig "       \
    "Nodes=m1\n"
#define PLUGINS                                                                                    \
    "JobSubmitPlugins=lua,sitepolicy\nPriorityType=priority/sitepolicy\n"                          \
    "BurstBufferType=burst_buffer/sitepolicy\n"
#define RULES(list) "{'rules': [" list "]}"
#define WARN(keys) RULES("{'name': 'r', 'warn': 'x', " keys "}")
#define CAP "{'caps': [{'name': 'c', 'max': {'jobs': 1}}]}"

/* The findings, each after "error: " or "warning: ". */
static char *review_of(const char *policy_text, const char *conf_text)
{
    write_file("slurm.conf", conf_text);
    struct check_findings findings = check_findings_create();
    g_autoptr(GPtrArray) errors = findings.errors;
    g_autoptr(GPtrArray) warnings = findings.warnings;
    g_autoptr(GPtrArray) notes = findings.notes;
    g_autoptr(conf_t) conf = slurm_conf_load("slurm.conf", errors);
    g_autoptr(parsed_t) policy = parse_good(policy_text);
    struct cluster_facts facts = facts_from_conf(conf);
    check_policy("p", policy, &facts, &findings);
    check_people("p", policy, &facts, &findings);
    check_installation(&(struct site){policy, NULL}, conf, &findings);
    GString *all = g_string_new(NULL);
    for (guint i = 0; i < errors->len; i++)
        g_string_append_printf(all, "error: %s\n", (char *)errors->pdata[i]);
    for (guint i = 0; i < warnings->len; i++)
        g_string_append_printf(all, "warning: %s\n", (char *)warnings->pdata[i]);
    return g_string_free(all, FALSE);
}

static void assert_finds(const char *policy, const char *expected)
{
    g_autofree char *found = review_of(policy, NODES PLUGINS);
    assert_has(found, expected);
}

static void limits_that_cannot_be_kept_are_named(void **state G_GNUC_UNUSED)
{
    assert_finds("{'lua': {'time_limit_ms': 50}}", "get 50 ms together");
    const char *policy = "{'allocations': [{'name': 'a', 'default': {'core_hours': 1}}]}";
    g_autofree char *found = review_of(policy, NODES PLUGINS "OverTimeLimit=10\n");
    assert_has(found, "allocations[0]: can be overspent, as OverTimeLimit");
    g_autofree char *elsewhere =
        review_of("{'allocations': [{'name': 'a', 'default': {'core_hours': 1}, "
                  "'unless': {'partition': ['lenient']}}]}",
                  NODES PLUGINS "PartitionName=lenient Nodes=ALL OverTimeLimit=10\n");
    assert_null(strstr(elsewhere, "OverTimeLimit"));
}

static void assert_clean(const char *policy)
{
    g_autofree char *found = review_of(policy, NODES PLUGINS);
    assert_string_equal(found, "");
}

static void names_that_do_not_exist_are_found(void **state G_GNUC_UNUSED)
{
    assert_finds(RULES("{'name': 'r', 'route': 'cpu,gpus'}"),
                 "error: p: rules[0].route: there is no partition \"gpus\". Did you mean \"gpu\"?");
    assert_finds(WARN("'unless': {'partition': 'big*'}"),
                 "warning: p: rules[0].unless.partition: there is no partition that matches");
    assert_finds(WARN("'default': {'gpu_type': 'h100'}"),
                 "error: p: rules[0].default.gpu_type: there is no GPU type \"h100\"");
    assert_finds("{'gpus': {'h100': {}}}", "warning: p: gpus: there is no GPU type \"h100\"");
    assert_finds(WARN("'when': {'user': 'no-such-user'}"), "knows no user \"no-such-user\"");
    assert_finds("{'accounts': {'a': {'groups': 'no-such-group'}}}",
                 "accounts.a: this machine knows no group");
    assert_finds("{'accounts': {'a': {}}, 'default_accounts': {'root': 'a'}}",
                 "error: p: default_accounts.root: that user is not in the account \"a\"");
    assert_finds("{'accounts': {'physics': {}}, 'allocations': [{'name': 'a', 'accounts': "
                 "{'phisics': {}}, 'exhausted': 'demote', 'demote_to': {'cpu': 'low'}}]}",
                 "error: p: allocations[0].demote_to: there is no partition \"low\"."
                 "\nwarning: p: allocations[0].accounts: there is no account \"phisics\"");
    assert_clean(
        "{'gpus': {'ampere': {'aliases': ['a100', 'big']}}, 'rules': [{'name': 'r', 'warn':"
        " 'x', 'when': {'gpu_type': 'big', 'partition': 'g*', 'user': ['root', 'u*']}}]}");
}

static void a_rule_that_can_never_match_is_found(void **state G_GNUC_UNUSED)
{
    assert_finds(WARN("'when': {'cpus': {'min': 8, 'max': 4}}"),
                 "error: p: rules[0].when.cpus: can never match");
    assert_finds(WARN("'when': {'nodes': 0}"), "each job has at least 1");
    assert_finds(WARN("'when': {'mig': true, 'gpus': 0}"), "a job with no GPUs has no slice");
    assert_finds(WARN("'unless': {}"), "rules[0]: can never match: \"unless\" exempts");
    assert_finds(WARN("'when': {'partition': 'gpu', 'gpus': 2}, 'unless': {'partition': 'g*'}"),
                 "\"unless\" exempts");
    assert_clean(WARN("'when': {'partition': '*'}, 'unless': {'partition': 'gpu'}"));
    assert_clean(WARN("'when': {'gpus': {'min': 1}}, 'unless': {'gpus': {'min': 2}}"));
    assert_finds("{'rates': [{'factor': 1}, {'when': {'mig': true}, 'factor': 2}]}",
                 "rates[1]: is never used");
}

static void rules_that_contradict_each_other_are_found(void **state G_GNUC_UNUSED)
{
    assert_finds(RULES("{'name': 'a', 'default': {'time': '12:00:00'}},"
                       "{'name': 'b', 'max': {'time': 240}, 'unless': {'user': 'root'}}"),
                 "error: p: rules[0].default.time: 12:00:00 is above the maximum of 4:00:00 in the "
                 "rule \"b\"");
    assert_finds(RULES("{'name': 'a', 'set': {'memory': '1G'}},"
                       "{'name': 'b', 'min': {'memory': '2G'}, 'when': {'partition': 'gpu'}}"),
                 "warning: p: rules[0].set.memory: 1G is below the minimum of 2G");
    assert_finds(WARN("'default': {'time': '2-0'}"), "above the partition cpu's MaxTime");
    assert_finds(WARN("'min': {'gpus': 2}, 'max': {'gpus': 1}"), "no job can meet both");
    assert_finds(WARN("'require': 'gpus', 'forbid': 'gpus'"), "forbids gpus");
    assert_finds(RULES("{'name': 'a', 'default': {'time': 60}},"
                       "{'name': 'b', 'default': {'time': 5}, 'when': {'mig': true}}"),
                 "rules[1].default.time: is never used, as the rule \"a\" gives its default first");
    assert_clean(RULES("{'name': 'a', 'when': {'partition': 'cpu'}, 'default': {'time': 60},"
                       " 'max': {'time': 60}}, {'name': 'b', 'default': {'time': '2-0'}}"));
}

static void a_value_that_refuses_no_job_is_no_error(void **state G_GNUC_UNUSED)
{
    assert_finds(RULES("{'name': 'a', 'mode': 'audit', 'set': {'time': 60}},"
                       "{'name': 'b', 'max': {'time': 5}}"),
                 "warning: p: rules[0].set.time: 1:00:00 is above the maximum");
    assert_clean(RULES("{'name': 'a', 'when': {'partition': 'cpu', 'mig': true},"
                       " 'set': {'partition': 'mig', 'time': '2-0'}},"
                       "{'name': 'b', 'when': {'partition': 'cpu'}, 'max': {'time': 5}}"));
    assert_clean(RULES("{'name': 'a', 'when': {'partition': 'cpu', 'mig': true}, 'route': 'mig',"
                       " 'override': true, 'default': {'time': '2-0'}},"
                       "{'name': 'b', 'when': {'partition': 'cpu'}, 'max': {'time': 5}}"));
}

static void slurm_conf_must_load_what_the_policy_needs(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        {WARN("'mode': 'audit'"), "JobSubmitPlugins=lua",
         "error: slurm.conf: job_submit/sitepolicy is not loaded, and the policy needs it for: "
         "rules"},
        {CAP, "JobSubmitPlugins=job_submit/sitepolicy",
         "error: slurm.conf: burst_buffer/sitepolicy is not loaded"},
        {"{'priority': {}}", "", "error: slurm.conf: priority/sitepolicy is not loaded"},
        {CAP, "BurstBufferType=burst_buffer/lua", "error: slurm.conf: BurstBufferType has"},
        {"{}", PLUGINS "PrioritySiteFactorPlugin=site_factor/mine", "would overwrite each other"},
        {"{}", "JobSubmitPlugins=sitepolicy,lua", "warning: slurm.conf: JobSubmitPlugins has lua"},
        {"{}", PLUGINS "PluginDir=.", "priority_sitepolicy.so is not in this machine's PluginDir"},
        {"{}", NODES "PartitionName=both Nodes=ALL", "the partition both mixes whole GPUs"},
        {"{'accounts': {'a': {'users': 'root'}}}", PLUGINS "AccountingStorageEnforce=safe",
         "are ignored, as AccountingStorageEnforce"},
        {"{'units': {'su': {'charge': {'per_hour': 1}}}}", "", "needs it for: units"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = review_of(cases[i][0], cases[i][1]);
        assert_has(found, cases[i][2]);
    }
    g_autofree char *found = review_of("{}", "BurstBufferType=burst_buffer/lua");
    assert_string_equal(found, "");
}

static void a_policy_that_would_bind_nobody_is_found(void **state G_GNUC_UNUSED)
{
#define WHOLE "SlurmctldHost=ctl\n"
#define SLURMDBD WHOLE "AccountingStorageType=accounting_storage/slurmdbd\n"
#define FIGURES "'allocations': [{'name': 'a', 'accounts': {'physics': {}}}]"
    static const char *const cases[][3] = {
        {RULES("{'name': 'r', 'require': 'memory'}"), NODES,
         "error: p: rules[0].require: makes jobs ask for memory, but the nodes of the partition "
         "cpu"},
        {RULES("{'name': 'r', 'default': {'memory_per_cpu': '1G'}}"), NODES,
         "error: p: rules[0].default: makes jobs ask for memory"},
        {"{" FIGURES "}", SLURMDBD, "warning: p: jobs are charged to each user's personal account"},
        {"{" FIGURES "}", WHOLE "AccountingStorageEnforce=limits", "\"physics\" is no user"},
        {"{'mode': 'audit', 'accounts': {}}", "",
         "warning: p: mode: under audit, a job is charged"},
        {"{'allocations': [{'name': 'a', 'mode': 'audit', 'default': {}}]}", "", "under audit"},
        {"{'caps': [{'name': 'c', 'per': 'account', 'max': {'jobs': 1}}]}", WHOLE,
         "acts as a cap per user"},
        {WARN("'when': {'qos': 'high'}"), WHOLE, "without slurmdbd, Slurm has none"},
        {WARN("'unless': {'qos': 'high'}"), SLURMDBD, "any user may ask for the QOS"},
        {"{'caps': [{'name': 'c', 'max': {'gpus': 1}}]}", WHOLE NODES,
         "no node has a GRES named gpu"},
        {"{}", WHOLE NODES, "GresTypes does not list gpu"},
        {WARN("'when': {'gpu_type': 't4'}"), NODES "MaxNodeCount=9",
         "warning: p: rules[0].when.gpu_type"},
        {"{}", PLUGINS "SchedulerParameters=defer,bf_min_prio_reserve=9",
         "bf_min_prio_reserve=9 is under"},
        {"{}", PLUGINS "PreemptParameters=min_exempt_priority=9", "none can be preempted"},
        {"{'priority': {'shares': {'root': 2}}}", "", "as fairshare has no weight"},
        {"{'priority': {'shares': {'r*': 2}}}", "", "is taken for one user's name"},
        {RULES("{'name': 'a', 'route': 'cpu'}, {'name': 'b', 'route': 'gpu'}"), NODES,
         "routes the same jobs first"},
        {"{'allocations': [{'name': 'a', 'default': {}, 'when': {'partition': 'gpu'}, 'exhausted': "
         "'demote', 'demote_to': {'cpu': 'mig'}}]}",
         NODES, "no job in cpu draws on this allocation"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *found = review_of(cases[i][0], cases[i][1]);
        assert_has(found, cases[i][2]);
    }
}

static void notices_that_would_reach_nobody_are_named(void **state G_GNUC_UNUSED)
{
#define NOTIFYING                                                                                  \
    "'allocations': [{'name': 'a', 'default': {'core_hours': 1}, 'notify': {'used': ['80%']}}]"
    assert_finds("{" NOTIFYING "}", "allocations[0].notify: has nobody to mail. List");
    assert_finds("{'accounts': {'p': {'users': ['root']}}, " NOTIFYING "}",
                 "has nobody to mail for 1 account, such as \"p\"");
    const char *managed =
        "{'accounts': {'p': {'users': ['root'], 'managers': ['root']}}, " NOTIFYING "}";
    assert_clean(managed);
    g_autofree char *found = review_of(managed, NODES PLUGINS "MailProg=/usr/bin/smail\n");
    assert_has(found, "MailProg=/usr/bin/smail is made for mail about jobs");
}

#define CAP_WITH(keys) "{'caps': [{'name': 'c', " keys "}]}"

static void a_cap_that_does_less_than_it_says_is_found(void **state G_GNUC_UNUSED)
{
    assert_finds(CAP_WITH("'order': 'priority', 'max': {'jobs': 1}"),
                 "caps[0].order: goes by time limits, and a job in the partition gpu need not");
    assert_finds(CAP_WITH("'order': 'priority', 'max': {'queued': 1}"), "order: has no effect");
    assert_finds(CAP_WITH("'max': {'jobs': 2, 'queued': 1}"), "max.jobs: is never reached");
    assert_finds(CAP_WITH("'max': {'jobs': 2}, 'max_for': {'nobody-at-all': {'jobs': 3}}"),
                 "caps[0].max_for: this machine knows no user \"nobody-at-all\"");
    assert_finds("{'caps': [{'name': 'one job', 'max': {'jobs': 1}}]}",
                 "caps[0].name: squeue will show _ for its spaces");
    assert_finds("{'allocations': [{'name': 'a', 'order': 'priority', 'default': {'core_hours': 1},"
                 " 'exhausted': 'demote', 'demote_to': {'cpu': 'gpu'}}]}",
                 "allocations[0].order: has no effect");
    g_autofree char *memory =
        review_of(CAP_WITH("'max': {'memory': '1T'}"),
                  NODES PLUGINS "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core\n");
    assert_has(memory, "max.memory: counts what jobs ask for");
    const char *bounded =
        CAP_WITH("'order': 'priority', 'max': {'jobs': 1}, 'when': {'partition': 'cpu'}");
    g_autofree char *overruns = review_of(bounded, NODES PLUGINS "OverTimeLimit=10\n");
    assert_has(overruns, "OverTimeLimit lets jobs in the partition cpu run past theirs");
    g_autofree char *nothing = review_of(bounded, NODES PLUGINS);
    assert_string_equal(nothing, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(names_that_do_not_exist_are_found),
        scratch_test(notices_that_would_reach_nobody_are_named),
        scratch_test(limits_that_cannot_be_kept_are_named),
        scratch_test(a_cap_that_does_less_than_it_says_is_found),
        scratch_test(a_rule_that_can_never_match_is_found),
        scratch_test(rules_that_contradict_each_other_are_found),
        scratch_test(a_value_that_refuses_no_job_is_no_error),
        scratch_test(a_policy_that_would_bind_nobody_is_found),
        scratch_test(slurm_conf_must_load_what_the_policy_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
