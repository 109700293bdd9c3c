/* Tests the policy's parser: what it reads, and how it reports mistakes. */
#include <math.h>
#include <string.h>

#include "lib/policy/document.h"
#include "test/unit/policy_fixture.h"

static struct policy *parse_full(void)
{
    g_autofree char *text = read_source("test/unit/policy_full.json");
    return parse_good(text);
}

static void an_empty_policy_has_the_documented_defaults(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_good("{}");
    assert_false(policy->audit || policy->has_accounts || policy->priority.present);
    assert_non_null(policy->zone);
    assert_int_equal(policy->priority.period, PERIOD_MONTH);
    assert_true(policy->priority.worth.of[UNIT_GPU_HOURS] == 1 &&
                policy->priority.half_usage == 0 && policy->priority.half_jobs == 100);
    assert_int_equal(policy->priority.max_age, 7 * 24 * 60);
    assert_int_equal(policy->priority.interval, 60);
    assert_false(policy->lua.skip_on_error);
    assert_int_equal(policy->lua.time_limit_ms, 20);
    assert_int_equal(policy->lua.memory_limit, 64);
}

static void a_rule_keeps_each_action(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_full();
    const struct rule *rule = policy->rules->pdata[0];
    assert_true(rule->audit && rule->override && !rule->forbid_all);
    assert_string_equal(rule->route, "gpu");
    assert_string_equal(rule->warn, "Mind the quota.");
    assert_string_equal(g_array_index(rule->defaults, struct field_value, 1).text, "gpu,cpu");
    assert_int_equal(g_array_index(rule->defaults, struct field_value, 11).number, 12 * 60);
    assert_int_equal(g_array_index(rule->required, enum field, 1), FIELD_MEMORY);
    assert_int_equal(g_array_index(rule->forbidden, enum field, 0), FIELD_ARRAY);
    assert_true(g_array_index(rule->minima, struct bound, 0).limit == 1024);
    assert_true(g_array_index(rule->maxima, struct bound, 7).limit == 12.5);
}

static void limits_and_priority_keep_their_figures(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_full();
    const struct cap *cap = policy->caps->pdata[0];
    assert_true(cap->per == PER_ACCOUNT && cap->max[CAP_GPUS] == 7.5 && cap->max[CAP_JOBS] == 10);
    const struct allocation *allocation = policy->allocations->pdata[0];
    assert_int_equal(allocation->cycle.kind, PERIOD_QUARTER);
    assert_int_equal(allocation->exhausted, EXHAUSTED_DEMOTE);
    assert_string_equal(g_hash_table_lookup(allocation->demote_to, "cpu"), "low");
    const struct amounts *physics = &allocation_budget(allocation, "physics")->figures;
    assert_true(physics->of[UNIT_CORE_HOURS] == 80000 && physics->of[UNIT_GPU_HOURS] == 2000);
    const struct amounts *biology = &allocation_budget(allocation, "biology")->figures;
    assert_true(biology->of[UNIT_CORE_HOURS] == 10000 && isinf(biology->of[UNIT_GPU_HOURS]));
    for (enum factor factor = 0; factor < FACTORS; factor++)
        assert_true(policy->priority.weights[factor] == factor + 1);
    assert_true(*(double *)g_hash_table_lookup(policy->priority.shares, "alice") == 2.5);
    assert_true(policy->priority.favour_large && policy->lua.skip_on_error);
    assert_int_equal(policy->lua.memory_limit, 1024);
}

static void gpu_types_are_found_by_any_name_and_slices_are_known(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_full();
    assert_string_equal(gpu_type_find(policy->gpu_types, "HOPPER")->name, "h200");
    assert_null(gpu_type_find(policy->gpu_types, "h20"));
    assert_true(gpu_type_find(policy->gpu_types, "2g.35gb")->charge == 0.25);
    assert_true(gpu_type_find(policy->gpu_types, "half")->charge == 0.4);
    for (const char *const *name = NAMES("half", "1G.5GB", "1g.10gb+me", "nvidia_h100_2g.20gb");
         *name; name++)
        assert_true(gpu_type_is_slice(policy->gpu_types, *name));
    for (const char *const *name = NAMES("h200", "", "a100_80gb", "g.5gb", "1g.gb", "1g.5gbit");
         *name; name++)
        assert_false(gpu_type_is_slice(policy->gpu_types, *name));
}

static void assert_default_account(const struct policy *policy, const char *user, const char *group,
                                   const char *expected)
{
    g_autofree char *account = policy_default_account(policy, user, NAMES(group));
    assert_string_equal(account ? account : "none", expected);
}

static void a_user_gets_their_default_only_or_personal_account(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_full();
    assert_default_account(policy, "alice", "phys", "physics");
    assert_default_account(policy, "carol", "phys", "physics");
    assert_default_account(policy, "bob", NULL, "biology");
    assert_default_account(policy, "bea", "phys", "none");
    assert_default_account(policy, "erin", NULL, "none");
    g_autoptr(GPtrArray) both = policy_accounts_of(policy, "bob", NAMES("phys"));
    g_autofree char *names = join_lines(both);
    assert_string_equal(names, "physics\nbiology\n");

    g_autoptr(parsed_t) personal = parse_good("{}");
    assert_default_account(personal, "Erin", NULL, "erin");
    g_autoptr(parsed_t) closed = parse_good("{'accounts': {}}");
    assert_default_account(closed, "erin", NULL, "none");
}

static void a_whole_policy_audit_overrides_each_mode(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy =
        parse_good("{'rules': [{'name': 'r', 'forbid': true, 'mode': 'enforce'}],"
                   " 'caps': [{'name': 'c', 'max': {'jobs': 1}}],"
                   " 'allocations': [{'name': 'a', 'default': {}}], 'mode': 'Audit'}");
    assert_true(((struct rule *)policy->rules->pdata[0])->audit);
    assert_true(((struct cap *)policy->caps->pdata[0])->audit);
    assert_true(((struct allocation *)policy->allocations->pdata[0])->audit);
}

static void a_bom_and_crlf_change_nothing(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_good("\xEF\xBB\xBF{\r\n'help': 'here'\r\n}\r\n\r\n");
    assert_string_equal(policy->help, "here");
}

static void text_may_hold_a_soft_hyphen_or_a_joiner(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_good("{'help': 'Rechen\u00ADzeit a\u200Cb'}");
    assert_string_equal(policy->help, "Rechen\u00ADzeit a\u200Cb");
}

#define RULE(keys) "{'rules': [{'name': 'r', " keys "}]}"
#define ALLOCATION(keys) "{'allocations': [{'name': 'a', " keys "}]}"

static void each_mistake_is_named_with_its_place_and_a_fix(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"", "p.json:1:0: '[' or '{' expected near end of file. Is the file complete?"},
        {"[]", "p.json: must be an object"},
        {"{\n'help': 'a',\n}", "p.json:3:1: string or '}' expected near '}'. Remove the comma"},
        {"{'rules': [{},]}", "Remove the comma"},
        {"{'help': 'a'\n'mode': 'audit'}", "p.json:2:6: '}' expected near '\"mode\"'. Is a comma"},
        {"{\n// why\n}", "JSON has no comments"},
        {"{\xE2\x80\x9Chelp\xE2\x80\x9D: 1}", "Use plain double quotes"},
        {"{'help': 'caf\xE9'}", "Save the file as UTF-8"},
        {"{'help': 'a',\n 'help': 'b'}", "p.json:2:7: duplicate object key near '\"help\"'"},
        {"{'help': 'a\\u0000'}", "Remove the \\u0000"},
        {"{'version': 2}", "version: must be 1"},
        {"{'rulez': []}", "p.json: rulez: unknown key. Did you mean \"rules\"?"},
        {"{'allocations': [{'start': 1}]}", "start: unknown key. The keys here are: name,"},
        {"{'caps': [{'max': {'licenses': 1}}]}", "licenses: unknown key. The keys here are: gpus,"},
        {"{'mode': 'strict'}", "\"strict\" is not valid here. The choices are:"},
        {"{'timezone': 'Mars'}", "no time zone \"Mars\". Write it as in"},
        {"{'coment': ''}", "Did you mean \"comment\"?"},
        {"{'a\\nb': 1}", "p.json: a?b: unknown key"},
        {"{'timezone': 'America/NewYork'}", "Did you mean \"America/New_York\"?"},
        {"{'timezone': '../../../etc/localtime'}", "there is no time zone"},
        {"{'decision_log': 'log'}", "decision_log: must be an absolute path, not \"log\"."},
        {"{'help': 'a\\nb'}", "help: must be one line"},
        {"{'gpus': {'a': {}, 'b': {'aliases': ['A']}}}", "gpus.b.aliases[0]: \"A\" already names"},
        {"{'gpus': {'gpu:a100': {}}}", "must be a type alone"},
        {"{'gpus': {'a': {'memory': '1.5T'}}}", "gpus.a.memory: must be a whole size"},
        {"{'rules': [{'forbid': true}]}", "rules[0]: needs the key \"name\"."},
        {"{'rules': [{'name': 'a', 'warn': 'x'}, {'name': 'A', 'warn': 'x'}]}",
         "rules[1].name: rules[0] is also named \"a\"."},
        {RULE("'when': {'mig': true}"), "rules[0]: does nothing."},
        {RULE("'require': ['time', 'mem']"), "rules[0].require[1]: \"mem\" is not valid here."},
        {RULE("'require': 'memroy'"), "Did you mean \"memory\"?"},
        {RULE("'max': {'time': '3 days'}"),
         "rules[0].max.time: must be a time as sbatch spells it"},
        {RULE("'max': {'gpus': '8'}"), "without quotes, not \"8\"."},
        {RULE("'set': {'nodes': 0}"), "set.nodes: must be a whole number from 1 to 65533, not 0."},
        {RULE("'set': {'user': 'root'}"), "rules[0].set.user: unknown key."},
        {RULE("'warn': 'x', 'override': true"), "override: means nothing without \"route\"."},
        {RULE("'warn': 'x', 'when': []"), "when: must be one condition or more"},
        {RULE("'warn': 'x', 'when': {'user': []}"), "when.user: must be one name or more"},
        {RULE("'warn': 'x', 'when': {'partition': 'a,b'}"), "holds a comma. Write a list"},
        {RULE("'warn': 'x', 'unless': [{}, {'cpus': {}}]"),
         "unless[1].cpus: needs the key \"min\""},
        {RULE("'warn': 'x', 'unless': {'user': 'dave '}"), "\"dave \" has a space at one end."},
        {RULE("'route': 'a, b'"), "route: \"a, b\" holds a space."},
        {"{'accounts': {'\xC2\xA0x': {}}}", "has a space at one end."},
        {"{'caps': [{'name': 'c', 'max': {}}]}", "caps[0].max: limits nothing."},
        {"{'caps': [{'name': 'c', 'gpu_type': 'a', 'max': {'jobs': 1}}]}", "has no \"gpus\""},
        {"{'accounts': {'a': {}, 'A': {}}}", "accounts.A: is listed twice"},
        {"{'accounts': {'physics': {}}, 'default_accounts': {'bob': 'fysics'}}",
         "default_accounts.bob: \"accounts\" has no \"fysics\". Did you mean \"physics\"?"},
        {ALLOCATION("'period': 'month'"), "needs the key \"default\" or \"accounts\"."},
        {ALLOCATION("'default': {}, 'exhausted': 'demote'"), "needs the key \"demote_to\"."},
        {ALLOCATION("'default': {}, 'demote_to': {}"), "demote_to: means nothing without"},
        {ALLOCATION("'default': {}, 'exhausted': 'demote', 'demote_to': {'a': 'b', 'b': 'a'}"),
         "demote_to.a: \"b\" is itself demoted."},
        {"{'priority': {'weights': {'age': -1}}}", "priority.weights.age: must be a number from 0"},
        {"{'priority': {'max_age': 0}}", "max_age: must be a time with an end"},
        {"{'lua': {'memory_limit': '1T'}}", "memory_limit: must be from \"1M\" to \"4G\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = requote(cases[i][0]);
        g_autofree char *mistakes = mistakes_in(text);
        assert_has(mistakes, cases[i][1]);
    }
}

static void all_mistakes_are_reported_together(void **state G_GNUC_UNUSED)
{
    g_autofree char *text =
        requote("{'help': 'a', 'help': 'b', 'timezon': 'UTC', 'caps': [{'name': 'c'}],"
                " 'rules': [{'name': 'r', 'max': {'time': 'x', 'memory': 'y'}}]}");
    g_autofree char *mistakes = mistakes_in(text);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(mistakes), "\n", -1);
    assert_int_equal(g_strv_length(lines), 5);
}

static char *repeated(const char *start, const char *part, int count, const char *end)
{
    GString *text = g_string_new(start);
    for (int i = 0; i < count; i++)
        g_string_append(text, part);
    return g_string_free(g_string_append(text, end), FALSE);
}

static void input_past_a_limit_is_refused(void **state G_GNUC_UNUSED)
{
    char *cases[][2] = {
        {repeated("{", " ", DOCUMENT_SIZE_MAX, "}"), "larger than 4 MB"},
        {repeated("", "[", 100000, ""), "maximum parsing depth"},
        {repeated("{\"rules\": [", "1,", 1000, "1]}"), "has 1001 entries, and the limit is 1000"},
        {repeated("{\"rules\": [", "1,", 500, "1]}"), "there are more mistakes"},
        {repeated("{\"help\": \"", "x", 1001, "\"}"), "longer than 1000 bytes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = cases[i][0];
        g_autofree char *mistakes = mistakes_in(text);
        assert_has(mistakes, cases[i][1]);
    }
}

static void a_damaged_policy_either_loads_or_says_why(void **state G_GNUC_UNUSED)
{
    g_autofree char *whole = read_source("test/unit/policy_full.json");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    static const char bytes[] = "\"{}[],:019-.ex \\\xff";
    for (int round = 0; round < 2000; round++) {
        g_autofree char *text = g_strdup(whole);
        text[g_rand_int_range(random, 0, (int)strlen(text))] =
            bytes[g_rand_int_range(random, 0, sizeof bytes)];
        g_autofree char *mistakes = mistakes_in(text);
        assert_true(!*mistakes || g_str_has_prefix(mistakes, "p.json:"));
        assert_true(g_utf8_validate(mistakes, -1, NULL));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_policy_has_the_documented_defaults),
        cmocka_unit_test(a_rule_keeps_each_action),
        cmocka_unit_test(limits_and_priority_keep_their_figures),
        cmocka_unit_test(gpu_types_are_found_by_any_name_and_slices_are_known),
        cmocka_unit_test(a_user_gets_their_default_only_or_personal_account),
        cmocka_unit_test(a_whole_policy_audit_overrides_each_mode),
        cmocka_unit_test(a_bom_and_crlf_change_nothing),
        cmocka_unit_test(text_may_hold_a_soft_hyphen_or_a_joiner),
        cmocka_unit_test(each_mistake_is_named_with_its_place_and_a_fix),
        cmocka_unit_test(all_mistakes_are_reported_together),
        cmocka_unit_test(input_past_a_limit_is_refused),
        cmocka_unit_test(a_damaged_policy_either_loads_or_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
