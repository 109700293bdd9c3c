/* Tests finding what is valid and yet wrong in units, budgets and the tree of accounts. */
#include <string.h>

#include "lib/ledger/ledger.h"
#include "lib/policy/slurm_tree.h"
#include "test/unit/policy_fixture.h"
#include "tools/sitepolicy/check/installation.h"

#define CONF                                                                                       \
    "SlurmctldHost=ctl\nSelectType=select/cons_tres\n"                                             \
    "NodeName=c[1-2]\nPartitionName=cpu Nodes=c1\nPartitionName=big Nodes=c2\n"
#define SLURMDBD "AccountingStorageType=accounting_storage/slurmdbd\n"
#define JANUARY 1798761600 /* of 2027, in UTC */
#define DAY INT64_C(86400)
#define SU(charge) "'units': {'su': {'charge': [" charge "]}}"
#define TREE "'accounts': {'science': {}, 'physics': {'parent': 'science', 'users': 'root'}}"
#define ALLOCATION(keys) "'allocations': [{'name': 'a', " keys "}]"
#define MONTHLY "'default': {'core_hours': 1}"
#define AWARD(start, end) "{'start': '" start "', 'end': '" end "', 'core_hours': 1}"
#define AWARDS(parents, own)                                                                       \
    ALLOCATION("'period': 'award', 'accounts': {'science': {'awards': [" parents                   \
               "]}, 'physics': {'awards': [" own "]}}")
#define WHEN(condition) "'rates': [{'factor': 2, 'when': {" condition "}}]"

struct trial {
    const char *policy;   /* its keys, without the braces */
    const char *expected; /* a part of the findings; NULL for none at all */
    const char *conf;     /* more lines */
    const char *earlier;  /* the policy in force */
    const struct ledger_grant *grant;
    json_t *slurms_tree;
};

static struct policy *parse_trial(const struct trial *trial)
{
    g_autofree char *text = g_strdup_printf("{'timezone': 'UTC', %s}", trial->policy);
    if (!trial->slurms_tree)
        return parse_good(text);
    g_autofree char *json = requote(text);
    g_autoptr(GPtrArray) errors = new_lines();
    struct sources sources = {.policy = {"p", NULL, json, strlen(json)},
                              .slurm_tree = trial->slurms_tree};
    struct policy *policy = policy_from_sources(&sources, errors);
    assert_non_null(policy);
    return policy;
}

static void run_trial(const struct trial *trial)
{
    g_autofree char *conf_text = g_strconcat(CONF, trial->conf, NULL);
    write_file("slurm.conf", conf_text);
    g_autoptr(GPtrArray) lines = new_lines();
    g_autoptr(conf_t) conf = slurm_conf_load("slurm.conf", lines);
    g_autoptr(parsed_t) policy = parse_trial(trial);
    struct cluster_facts facts = facts_from_conf(conf);
    facts.now = JANUARY + 10 * DAY;
    facts.grants = g_ptr_array_new();
    if (trial->grant)
        g_ptr_array_add(facts.grants, (void *)trial->grant);
    g_autofree char *earlier = requote(or_empty(trial->earlier));
    facts_read_earlier_policy(&facts, &(struct source){.text = earlier, .length = strlen(earlier)});
    struct check_findings findings = {lines, lines, lines};
    check_policy("p", policy, &facts, &findings);
    check_people("p", policy, &facts, &findings);
    facts_clear(&facts);
    g_autofree char *found = join_lines(lines);
    if (trial->expected)
        assert_has(found, trial->expected);
    else
        assert_string_equal(found, "");
}

static void assert_finds(const char *policy, const char *expected)
{
    run_trial(&(struct trial){.policy = policy, .expected = expected});
}

static void assert_clean(const char *policy)
{
    run_trial(&(struct trial){.policy = policy});
}

static void units_that_let_jobs_run_free_are_found(void **state G_GNUC_UNUSED)
{
#define ON_CPU "{'when': {'partition': 'cpu'}, 'per_hour': 'memory_gb'}"
    assert_finds(SU(ON_CPU) ", " ALLOCATION("'default': {'su': 1}"),
                 "units.su.charge: has no entry for the partition big");
    assert_clean(SU(ON_CPU ", {'per_hour': 0}") ", " ALLOCATION("'default': {'su': 1}"));
    assert_clean(SU(ON_CPU) ", " ALLOCATION("'default': {'su': 1, 'core_hours': 1}"));
    assert_clean(
        SU(ON_CPU) ", " ALLOCATION("'default': {'su': 1}, 'unless': {'partition': 'big'}"));
    assert_finds(SU("{'per_hour': 1}, " ON_CPU), "charge[1]: is never used, as charge[0]");
    assert_finds(SU("{'when': {'partition': 'cpus'}, 'per_hour': 1}"),
                 "units.su.charge[0].when.partition: there is no partition \"cpus\"");
    assert_finds(SU("{'when': {'nodes': 0}, 'per_hour': 1}"), "charge[0].when.nodes: can never");
    run_trial(&(struct trial){.policy = SU(ON_CPU),
                              .conf = "SelectTypeParameters=CR_Core",
                              .expected = "charges for memory, but Slurm does not hand"});
    assert_finds("'refund_states': ['FAILED']", "any user can make a job end as FAILED");
    assert_clean("'refund_states': ['NODE_FAIL', 'PREEMPTED']");
}

static void what_does_not_reach_down_the_tree_is_found(void **state G_GNUC_UNUSED)
{
    assert_finds(TREE ", " WHEN("'account': 'science'"), "such as \"physics\". Name those, or use");
    assert_clean(TREE ", " WHEN("'account_under': 'science'") ", " ALLOCATION(
        "'accounts': {'science': {'core_hours': 1}}"));
    assert_finds(TREE ", " WHEN("'account_under': 'sceince'"),
                 "when.account_under: there is no account \"sceince\". Did you mean \"science\"?");
    assert_finds(WHEN("'account_under': 'science'"), "no account is under \"science\"");
    assert_finds(TREE ", " ALLOCATION("'accounts': {}"),
                 "has no figure for 1 account with members, such as \"physics\"");
}

static void an_entry_that_only_slurm_makes_a_parent_is_noted(void **state G_GNUC_UNUSED)
{
#define ENTRY(account) ALLOCATION("'accounts': {'" account "': {'core_hours': 1}}")
    g_autoptr(json_t) tree = slurm_tree_create(true);
    slurm_tree_add_account(tree, "science", NULL);
    slurm_tree_add_account(tree, "physics", "science");
    struct trial trial = {.policy = ENTRY("science"),
                          .expected = "all under it in Slurm, as \"physics\" is under \"science\"",
                          .conf = SLURMDBD "AccountingStorageEnforce=associations\n",
                          .slurms_tree = tree};
    run_trial(&trial);
    trial.expected = NULL;
    trial.policy = ENTRY("physics");
    run_trial(&trial);
    trial.policy =
        "'accounts': {'science': {}, 'physics': {'parent': 'science'}}, " ENTRY("science");
    run_trial(&trial);
}

static void keys_of_accounts_that_have_no_effect_are_found(void **state G_GNUC_UNUSED)
{
    assert_finds("'accounts_from': 'slurm'", "Slurm has no accounts without slurmdbd");
    run_trial(&(struct trial){.policy = "'accounts_from': 'slurm', " TREE,
                              .conf = SLURMDBD,
                              .expected = "are ignored, as accounts_from leaves them to Slurm"});
    run_trial(&(struct trial){.policy = "'accounts': {'a': {'managers': 'root'}}",
                              .conf = SLURMDBD "AccountingStorageEnforce=associations"});
    assert_finds("'accounts': {'a': {'managers': 'root'}}", "so every job is refused");
    assert_finds("'accounts': {'a': {'managers': 'no-such-user'}}",
                 "accounts.a.managers: this machine knows no user");
    assert_finds("'accounts': {'a': {'shares': 2}}", "accounts.a.shares: has no effect");
    assert_finds("'priority': {'weights': {'account_fairshare': 1}}", "acts as fairshare");
    assert_finds("'priority': {'weights': {'pace': 1}}", "pace: has no effect");
}

static void members_limits_that_bind_nobody_are_found(void **state G_GNUC_UNUSED)
{
#define MEMBERS(account, list)                                                                     \
    TREE ", " ALLOCATION("'accounts': {'" account "': {'core_hours': 9, 'members': {" list "}}}")
    assert_finds(MEMBERS("physics", "'daemon': {}"),
                 "allocations[0].accounts.physics.members: \"daemon\" is not among");
    assert_finds(MEMBERS("science", "'no-such-user': {}"),
                 "science.members: this machine knows no");
    assert_finds(MEMBERS("physics", "'*': {}, 'r*': {}"), "\"r*\" is never used");
    assert_clean(MEMBERS("science", "'r*': {}, '*': {}, 'root': {}"));
    assert_finds(ALLOCATION("'default': {'members': {'*': {'gpu_hours': '5%'}}}"),
                 "as the default has no limit on GPU-hours");
#define PARENT(figure)                                                                             \
    TREE ", " ALLOCATION(MONTHLY ", 'accounts': {'science': {" figure                              \
                                 "'members': {'root': {'core_hours': 1}}}}")
    assert_finds(PARENT(""),
                 "the limits on core-hours do not reach the accounts under \"science\"");
    assert_clean(PARENT("'core_hours': 'unlimited', "));
}

static void an_award_must_lie_within_those_above_it(void **state G_GNUC_UNUSED)
{
#define YEAR AWARD("2026-07-01", "2027-06-30")
    assert_finds(TREE ", " AWARDS(AWARD("2027-01-01", "2027-03-31"), YEAR),
                 "physics.awards: no job can start on 2027-04-01, as \"science\"");
    assert_clean(TREE ", " AWARDS(
        AWARD("2027-01-01", "2027-03-31") ", " AWARD("2027-04-01", "2027-06-30"), YEAR));
}

static void thresholds_that_mean_nothing_are_found(void **state G_GNUC_UNUSED)
{
    assert_finds(ALLOCATION(MONTHLY ", 'notify': {'used': '110%'}"), "above 100% is not reached");
    assert_finds(ALLOCATION(MONTHLY ", 'notify': {'days_left': 60}"), "is as long as a month");
    assert_finds(ALLOCATION("'default': {}, 'carry_over': 1"), "has no figure, so carry_over");
    assert_clean("'accounts': {'a': {'users': 'root', 'email': 'pi@example.edu'}}, " ALLOCATION(
        MONTHLY ", 'borrow': '20%', 'notify': {'used': '110%', 'days_left': 7}"));
}

static void an_edit_that_orphans_a_grant_is_found(void **state G_GNUC_UNUSED)
{
    struct ledger_grant grant = {.account = "physics",
                                 .allocation = "old",
                                 .period_start = JANUARY,
                                 .period_end = JANUARY + 31 * DAY};
    static const char *const cases[][2] = {
        {ALLOCATION(MONTHLY), "list the old one under \"was\""},
        {ALLOCATION("'was': 'old', " MONTHLY), NULL},
        {ALLOCATION("'was': 'old', 'accounts': {}"), "has no entry for that account"},
        {ALLOCATION("'was': 'old', 'period': 'year', " MONTHLY), "from 2027-01-01 to 2027-12-31"},
#define DATED(start, end)                                                                          \
    ALLOCATION("'was': 'old', 'period': 'award', 'default': {'awards': [" AWARD(start, end) "]}")
        {DATED("2027-01-01", "2027-06-30"), NULL},
        {DATED("2027-02-01", "2027-06-30"), "has no award for that account then"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        run_trial(&(struct trial){.policy = cases[i][0], .expected = cases[i][1], .grant = &grant});
    grant.other_unit = "su";
    run_trial(
        &(struct trial){.policy = cases[1][0], .expected = "no unit \"su\"", .grant = &grant});

    struct ledger_grant of_format_1 = {
        .account = "physics", .allocation = "a", .period_start = JANUARY};
    run_trial(&(struct trial){.policy = ALLOCATION(MONTHLY),
                              .earlier = "{" ALLOCATION("'period': 'Quarter'") "}",
                              .expected = "for 2027-01-01 to 2027-03-31 now counts",
                              .grant = &of_format_1});
}

static void an_edit_that_starts_figures_afresh_is_found(void **state G_GNUC_UNUSED)
{
    const char *earlier = "{'allocations': [{'name': 'old', 'borrow': '5%'}]}";
    run_trial(&(struct trial){.policy = ALLOCATION(MONTHLY ", 'carry_over': 1"),
                              .earlier = earlier,
                              .expected = "To keep it, add \"was\": [\"old\"]"});
    run_trial(&(struct trial){.policy = ALLOCATION(MONTHLY ", 'carry_over': 1, 'was': 'old'"),
                              .earlier = earlier});
    run_trial(&(struct trial){
        .policy = SU("{'per_hour': 1}"), .earlier = earlier, .expected = "units.su: is new"});
    run_trial(&(struct trial){.policy = SU("{'per_hour': 1}"), .earlier = "{" SU("") "}"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(units_that_let_jobs_run_free_are_found),
        scratch_test(what_does_not_reach_down_the_tree_is_found),
        scratch_test(an_entry_that_only_slurm_makes_a_parent_is_noted),
        scratch_test(keys_of_accounts_that_have_no_effect_are_found),
        scratch_test(members_limits_that_bind_nobody_are_found),
        scratch_test(an_award_must_lie_within_those_above_it),
        scratch_test(thresholds_that_mean_nothing_are_found),
        scratch_test(an_edit_that_orphans_a_grant_is_found),
        scratch_test(an_edit_that_starts_figures_afresh_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
