/* Tests the tree of accounts: the policy's own, and Slurm's. */
#include <string.h>

#include "lib/policy/slurm_tree.h"
#include "test/unit/policy_fixture.h"

#define TREE                                                                                       \
    "'accounts': {'Science': {'parent': 'root'}, 'physics': {'parent': 'SCIENCE', 'users': "       \
    "'alice', 'managers': 'alice', 'email': 'a@example.edu; b@example.edu'}, 'optics': "           \
    "{'parent': 'physics'}, 'arts': {}}"
#define UNDER(globs) "'rates': [{'when': {'account_under': " globs "}, 'factor': 2}]"

static const struct selector *selector_of(const struct policy *policy)
{
    return &((const struct rate *)policy->rates->pdata[0])->selector;
}

static bool matches(const struct policy *policy, const char *account)
{
    return selector_matches(selector_of(policy), &(struct job_facts){.account = account});
}

/* Takes the tree. */
static struct policy *parse_with_tree(const char *text, json_t *tree)
{
    g_autofree char *json = requote(text);
    g_autoptr(GPtrArray) errors = new_lines();
    struct sources sources = {.policy = {"p", NULL, json, strlen(json)}, .slurm_tree = tree};
    struct policy *policy = policy_from_sources(&sources, errors);
    json_decref(tree);
    assert_non_null(policy);
    return policy;
}

static json_t *physics_under_arts(bool enforced)
{
    json_t *tree = slurm_tree_create(enforced);
    slurm_tree_add_account(tree, "physics", "Arts");
    slurm_tree_add_account(tree, "arts", "root");
    slurm_tree_add_account(tree, "root", NULL);
    slurm_tree_add_coordinator(tree, "physics", "bob");
    slurm_tree_add_member(tree, "physics", "erin");
    slurm_tree_add_member(tree, "arts", "erin");
    slurm_tree_set_default(tree, "arts", "erin");
    return tree;
}

static void account_under_matches_an_account_and_all_below_it(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = parse_good("{" TREE ", " UNDER("['phys*', 'guest']") "}");
    assert_true(matches(policy, "physics") && matches(policy, "OPTICS") &&
                matches(policy, "guest"));
    assert_false(matches(policy, "science") || matches(policy, "arts") || matches(policy, NULL));
    assert_string_equal(policy_account(policy, "physics")->email, "a@example.edu,b@example.edu");
}

/* Usage is kept in memory under this key, so it must be counted again when the key changes. */
static void a_selectors_key_changes_with_the_accounts_below(void **state G_GNUC_UNUSED)
{
#define PLACED(parent, other)                                                                      \
    "{'accounts': {'a': {}, 'b': {}, 'c': {'parent': '" parent "'}" other "}, " UNDER("'a'") "}"
    g_autoptr(parsed_t) first = parse_good(PLACED("a", ""));
    g_autoptr(parsed_t) grown = parse_good(PLACED("a", ", 'd': {'parent': 'b'}"));
    g_autoptr(parsed_t) moved = parse_good(PLACED("b", ""));
    assert_string_equal(selector_of(first)->key, selector_of(grown)->key);
    assert_string_not_equal(selector_of(first)->key, selector_of(moved)->key);
}

/* Each account is under the one before it. */
static char *mistakes_in_chain(int length, bool closed)
{
    g_autoptr(GString) text = g_string_new("{\"accounts\": {\"a0\": {");
    if (closed)
        g_string_append_printf(text, "\"parent\": \"a%d\"", length - 1);
    for (int i = 1; i < length; i++)
        g_string_append_printf(text, "}, \"a%d\": {\"parent\": \"a%d\"", i, i - 1);
    return mistakes_in(g_string_append(text, "}}}")->str);
}

static void a_tree_has_no_loop_and_a_limited_depth(void **state G_GNUC_UNUSED)
{
    g_autofree char *deepest = mistakes_in_chain(TREE_DEPTH_MAX, false);
    assert_string_equal(deepest, "");
    g_autofree char *too_deep = mistakes_in_chain(TREE_DEPTH_MAX + 1, false);
    assert_has(too_deep, "accounts.a32.parent: puts \"a32\" more than 32 levels deep");
    g_autofree char *itself = mistakes_in_chain(1, true);
    assert_has(itself, "makes a loop: a0 under a0.");
    g_autofree char *long_loop = mistakes_in_chain(100, true);
    assert_has(long_loop, "or in a loop");
}

static void where_slurm_enforces_associations_the_tree_is_slurms(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy =
        parse_with_tree("{" TREE ", " UNDER("'arts'") "}", physics_under_arts(true));
    assert_true(matches(policy, "physics"));
    assert_false(matches(policy, "optics") || policy_places_account(policy, "optics"));
    const struct account *physics = policy_account(policy, "physics");
    g_autofree char *managers = g_strjoinv(" ", physics->managers);
    assert_string_equal(managers, "alice bob");
    assert_non_null(physics->email);
}

static void where_it_does_not_the_policy_must_ask_for_slurms(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) own =
        parse_with_tree("{" TREE ", " UNDER("'arts'") "}", physics_under_arts(false));
    assert_false(matches(own, "physics"));
    g_autoptr(parsed_t) policy = parse_with_tree(
        "{'accounts_from': 'slurm', " TREE ", " UNDER("'arts'") "}", physics_under_arts(false));
    assert_true(matches(policy, "physics"));
    g_autofree char *erins = policy_default_account(policy, "erin", NULL);
    assert_string_equal(erins, "arts");
    assert_null(policy_default_account(policy, "alice", NULL));
}

static void nothing_in_slurms_tree_keeps_a_policy_from_loading(void **state G_GNUC_UNUSED)
{
    json_t *tree = slurm_tree_create(true);
    slurm_tree_add_account(tree, "a", "b");
    slurm_tree_add_account(tree, "b", "a");
    slurm_tree_add_account(tree, "m\xFCnchen", "lost");
    g_autoptr(parsed_t) policy = parse_with_tree("{" UNDER("'lost'") "}", tree);
    assert_true(matches(policy, "m\xFCnchen"));
    assert_false(matches(policy, "b"));
    assert_has(policy->warnings->pdata[0], "more than 32 levels deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(account_under_matches_an_account_and_all_below_it),
        cmocka_unit_test(a_selectors_key_changes_with_the_accounts_below),
        cmocka_unit_test(a_tree_has_no_loop_and_a_limited_depth),
        cmocka_unit_test(where_slurm_enforces_associations_the_tree_is_slurms),
        cmocka_unit_test(where_it_does_not_the_policy_must_ask_for_slurms),
        cmocka_unit_test(nothing_in_slurms_tree_keeps_a_policy_from_loading),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
