/* Tests the balances that myusage is given. */
#include "lib/query/statement.h"
#include "lib/query/managed.h"
#include "lib/util/text.h"
#include "test/unit/gate_fixture.h"

#define TREE                                                                                       \
    "'accounts': {'optics': {'parent': 'physics', 'users': ['alice', 'bob', 'carol']},"            \
    "'physics': {'parent': 'science', 'users': ['alice']}, 'science': {'managers': ['dave']},"     \
    "'arts': {'users': ['erin'], 'managers': ['erin']}}, "
#define MONTHLY(accounts) TREE "'allocations': [{'name': 'a', 'accounts': {" accounts "}}]"
#define AWARDS(awards)                                                                             \
    TREE "'allocations': [{'name': 'a', 'period': 'award', 'accounts': {'optics': "                \
         "{'awards': [" awards "]}}}]"

/* The present balances of those accounts, which are the caller's own. */
static json_t *balances_of(const struct context *context, const char *caller, const char *accounts,
                           bool private)
{
    g_auto(GStrv) names = g_strsplit(accounts, " ", -1);
    g_autoptr(GPtrArray) own = g_ptr_array_new();
    for (GStrv name = names; *name; name++)
        g_ptr_array_add(own, *name);
    g_autoptr(GPtrArray) managed = accounts_managed_by(context->policy, caller);
    g_autoptr(GHashTable) set = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < managed->len; i++)
        g_hash_table_add(set, managed->pdata[i]);
    struct statement statement = {.context = context,
                                  .span = {context->now, context->now + 1},
                                  .of_present = true,
                                  .now = context->now,
                                  .caller = caller,
                                  .own = own,
                                  .managed = set,
                                  .only_user = private ? caller : NULL};
    json_t *balances = json_array();
    assert_true(statement_add(&statement, own, balances));
    statement_finish(&statement);
    return balances;
}

/* `path` is as "0.users.1.user", and `expected` is JSON with ' for ", or "missing". */
static void assert_at(const json_t *value, const char *path, const char *expected)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (GStrv step = steps; *step; step++)
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*step, NULL, 10))
                                     : json_object_get(value, *step);
    g_autofree char *text =
        value ? json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY) : g_strdup("missing");
    assert_string_equal(g_strdelimit(text, "\"", '\''), expected);
}

static void start_bobs_run(const struct context *context)
{
    struct run_spec *alices = spec_of(context, 1, "account=optics tasks=2 time=10:00:00");
    struct run_spec model = {
        .job_id = 1, .start = context->now, .facts = alices->facts, .size = alices->size};
    model.facts.user = "bob";
    struct run *run = meter_begin(context->meter, run_spec_create(context->policy, &model));
    run_spec_unref(alices);
    struct run_progress progress = {
        .seconds = HOUR, .until = context->now + HOUR, .limit = 10 * HOUR};
    meter_advance(context->meter, run, progress, progress.until);
}

static void a_parent_comes_once_after_the_accounts_that_it_binds(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create(MONTHLY("'science': {'core_hours': 100}, 'physics': {'core_hours': 50}"));
    start_bobs_run(&context);
    g_autoptr(json_t) balances = balances_of(&context, "alice", "optics physics", false);
    assert_int_equal(json_array_size(balances), 3);
    assert_at(balances, "0.account", "'optics'");
    assert_at(balances, "0.refused_by", "[]");
    assert_at(balances, "0.users.0.user", "'bob'");
    assert_at(balances, "1.binds", "['optics']");
    assert_at(balances, "2.binds", "['optics','physics']");
    assert_at(balances, "2.core_hours.available", "80.0");
    assert_at(balances, "2.core_hours.binding", "true");
    assert_at(balances, "2.users", "[]");
}

static void a_member_sees_their_limit_before_they_have_used_any(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        MONTHLY("'optics': {'core_hours': 100, 'members': {'bob': {'core_hours': 30},"
                "'c*': {'core_hours': '25%'}}}"));
    start_bobs_run(&context);
    g_autoptr(json_t) carols = balances_of(&context, "carol", "optics", false);
    assert_at(carols, "0.member.units.core_hours.granted", "25.0");
    g_autoptr(json_t) bobs = balances_of(&context, "bob", "optics", true);
    assert_at(bobs, "0.member.units.core_hours",
              "{'granted':30.0,'used':2.0,'committed':18.0,'available':10.0}");
    g_autoptr(json_t) alices = balances_of(&context, "alice", "optics", false);
    assert_at(alices, "0.member", "null");
}

static void a_charge_that_names_no_user_is_only_the_account_s(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        MONTHLY("'optics': {'core_hours': 100, 'members': {'*': {'core_hours': 30}}}"));
    struct charged_run charge = {&(struct job_facts){.user = "", .account = "optics"},
                                 &(struct price){.per_hour.of[UNIT_CORE_HOURS] = 40 * HOUR},
                                 context.now};
    meter_charge_past(context.meter, &charge, (struct run_progress){.until = context.now + 1}, 1,
                      false);
    g_autoptr(json_t) balances = balances_of(&context, "alice", "optics", false);
    assert_at(balances, "0.core_hours.used", "40.0");
    assert_at(balances, "0.users", "[]");
}

static void under_private_data_only_a_manager_sees_other_members(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create(MONTHLY("'science': {'core_hours': 100}, 'optics': {'core_hours': 50}"));
    start_bobs_run(&context);
    g_autoptr(json_t) daves = balances_of(&context, "dave", "optics", true);
    assert_at(daves, "0.users.1.units.core_hours.committed", "18.0");
    assert_at(daves, "0.users.2.user", "'carol'");
    assert_at(daves, "1.users.0.user", "'bob'");
    g_autoptr(json_t) erins = balances_of(&context, "erin", "optics", true);
    assert_at(erins, "0.users", "[]");
    assert_at(erins, "1.users", "[]");
}

static void a_manager_has_all_accounts_below_the_highest_first(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(MONTHLY("'arts': {'core_hours': 1}"));
    g_autoptr(GPtrArray) managed = accounts_managed_by(context.policy, "dave");
    g_ptr_array_add(managed, NULL);
    g_autofree char *names = g_strjoinv(" ", (GStrv)managed->pdata);
    assert_string_equal(names, "science physics optics");
    assert_true(account_is_within(context.policy, "optics", "science"));
    assert_false(account_is_within(context.policy, "science", "optics"));
}

static void outside_its_awards_an_account_has_nothing_available(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context =
        context_create(AWARDS("{'start': '2027-01-01', 'end': '2027-01-10', 'core_hours': 5},"
                              "{'start': '2027-02-01', 'end': '2027-02-10', 'core_hours': 7}"));
    g_autoptr(json_t) within = balances_of(&context, "alice", "optics", false);
    assert_at(within, "0.core_hours.available", "5.0");
    assert_at(within, "0.next_award", "{'first_day':'2027-02-01','last_day':'2027-02-10'}");
    context.now = FEBRUARY - 1;
    g_autoptr(json_t) between = balances_of(&context, "alice", "optics", false);
    assert_at(between, "0.state", "'future'");
    assert_at(between, "0.core_hours.available", "0.0");
    context.now = FEBRUARY + HOUR * 24 * 10;
    g_autoptr(json_t) after = balances_of(&context, "alice", "optics", false);
    assert_at(after, "0.state", "'past'");
    assert_at(after, "0.core_hours.available", "0.0");
    assert_at(after, "1", "missing");
}

static void only_the_account_factors_that_count_are_given(void **state G_GNUC_UNUSED)
{
    g_auto(context_t) context = context_create(
        MONTHLY("'optics': {'core_hours': 50}") ", 'priority': {'half_usage': 2, "
                                                "'weights': {'account_fairshare': 1}}");
    start_bobs_run(&context);
    g_autoptr(json_t) balances = balances_of(&context, "alice", "optics", false);
    assert_at(balances, "0.priority", "{'account_fairshare':0.5}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_parent_comes_once_after_the_accounts_that_it_binds),
        cmocka_unit_test(a_member_sees_their_limit_before_they_have_used_any),
        cmocka_unit_test(a_charge_that_names_no_user_is_only_the_account_s),
        cmocka_unit_test(under_private_data_only_a_manager_sees_other_members),
        cmocka_unit_test(a_manager_has_all_accounts_below_the_highest_first),
        cmocka_unit_test(outside_its_awards_an_account_has_nothing_available),
        cmocka_unit_test(only_the_account_factors_that_count_are_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
