/* Tests `when` and `unless`. */
#include "lib/policy/document.h"
#include "test/unit/policy_fixture.h"

static const char *const groups[] = {"staff", "phys", NULL};

static const struct job_facts facts = {
    .user = "alice",
    .groups = groups,
    .account = "physics",
    .partition = "gpu-long",
    .qos = "Normal",
    .name = "train",
    .work_dir = "/scratch/alice/run",
    .gpu_types = "H200,v100",
    .interactive = true,
    .time = UNLIMITED,
    .memory = 4096,
    .nodes = 2,
    .cpus = 8,
    .gpus = 4,
};

static struct policy *with_selector(const char *keys)
{
    g_autofree char *text = g_strdup_printf(
        "{'gpus': {'h200': {'aliases': ['hopper']}}, 'rates': [{%s, 'factor': 1}]}", keys);
    return parse_good(text);
}

static const struct selector *selector_of(const struct policy *policy)
{
    return &((struct rate *)policy->rates->pdata[0])->selector;
}

static void assert_each(const char *const *selectors, bool expected)
{
    for (; *selectors; selectors++) {
        g_autoptr(parsed_t) policy = with_selector(*selectors);
        if (selector_matches(selector_of(policy), &facts) != expected)
            fail_msg("%s should %smatch", *selectors, expected ? "" : "not ");
    }
}

static void names_match_whole_or_by_glob(void **state G_GNUC_UNUSED)
{
    assert_each(NAMES("'when': {'user': ['bob', 'alice']}", "'when': {'group': 'ph?s'}",
                      "'when': {'partition': 'gpu*'}", "'when': {'work_dir': '/scratch/*'}",
                      "'when': {'name': '[st]rain'}"),
                true);
    assert_each(NAMES("'when': {'partition': 'gpu'}", "'when': {'user': 'lice'}",
                      "'when': {'group': 'alice'}", "'when': {'reservation': '*'}"),
                false);
}

static void only_accounts_qos_and_gpu_types_ignore_letter_case(void **state G_GNUC_UNUSED)
{
    assert_each(NAMES("'when': {'account': 'Physics', 'qos': 'norm*', 'gpu_type': 'V100'}"), true);
    assert_each(NAMES("'when': {'user': 'Alice'}", "'when': {'partition': 'GPU*'}"), false);
}

static void ranges_include_their_ends(void **state G_GNUC_UNUSED)
{
    assert_each(NAMES("'when': {'nodes': {'min': 2, 'max': 2}, 'memory': {'max': '4G'}}",
                      "'when': {'gpus': 4}", "'when': {'time': {'min': '365-0'}}",
                      "'when': {'time': 'UNLIMITED'}"),
                true);
    assert_each(NAMES("'when': {'cpus': {'min': 9}}", "'when': {'memory': {'max': 4095}}",
                      "'when': {'gpus': 0}", "'when': {'time': {'min': 0, 'max': '365-0'}}"),
                false);
    g_autoptr(parsed_t) policy = with_selector("'when': {'time': {'min': '0:00', 'max': 60}}");
    assert_true(selector_matches(selector_of(policy), &(struct job_facts){.time = 5}));
}

static void all_keys_and_any_condition_must_match(void **state G_GNUC_UNUSED)
{
    assert_each(NAMES("'when': {}", "'when': [{'mig': true}, {'interactive': true}]",
                      "'unless': {'user': 'alice', 'array': true}"),
                true);
    assert_each(NAMES("'when': {'interactive': true, 'exclusive': true}",
                      "'when': {'user': 'alice'}, 'unless': [{'mig': true}, {'array': false}]"),
                false);
}

static void one_gpu_type_brings_a_rule_and_only_all_exempt(void **state G_GNUC_UNUSED)
{
    assert_each(NAMES("'when': {'gpu_type': 'hopper'}", "'when': {'gpu_type': 'v100'}",
                      "'unless': {'gpu_type': 'h200'}", "'unless': {'gpu_type': 'v100'}"),
                true);
    assert_each(NAMES("'when': {'gpu_type': 'h20'}", "'unless': {'gpu_type': ['hopper', 'v*']}"),
                false);
}

static bool keys_equal(const char *first, const char *second)
{
    g_autoptr(parsed_t) a = with_selector(first);
    g_autoptr(parsed_t) b = with_selector(second);
    return g_str_equal(selector_of(a)->key, selector_of(b)->key);
}

static void selectors_share_a_key_only_if_they_mean_the_same(void **state G_GNUC_UNUSED)
{
    assert_true(
        keys_equal("'when': {'user': 'a', 'time': {'max': 60}}",
                   "'when': [{'time': {'max': '1:00:00'}, 'user': ['a'], 'comment': 'x'}]"));
    assert_false(keys_equal("'when': {'user': 'a'}", "'unless': {'user': 'a'}"));
    assert_false(keys_equal("'when': {'name': ['a', 'b']}", "'when': {'name': 'a b'}"));
    assert_false(
        keys_equal("'when': {'user': 'a', 'mig': true}", "'when': [{'user': 'a'}, {'mig': true}]"));
    g_autoptr(parsed_t) all = with_selector("'when': {}");
    assert_string_equal(selector_of(all)->key, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_match_whole_or_by_glob),
        cmocka_unit_test(only_accounts_qos_and_gpu_types_ignore_letter_case),
        cmocka_unit_test(ranges_include_their_ends),
        cmocka_unit_test(all_keys_and_any_condition_must_match),
        cmocka_unit_test(one_gpu_type_brings_a_rule_and_only_all_exempt),
        cmocka_unit_test(selectors_share_a_key_only_if_they_mean_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
