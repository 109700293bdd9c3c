/* Tests the policy's tables: what their rows mean, and how spreadsheets save them. */
#include "test/unit/policy_fixture.h"

#define TABLES "'timezone': 'UTC', 'tables': {'accounts': 'a.csv', 'budgets': 'b.csv'}, "
#define UNITS "'units': {'su': {'charge': {'per_hour': 'cores'}}}, "
#define POLICY                                                                                     \
    "{" TABLES UNITS "'allocations': [{'name': 'projects', 'period': 'award'},"                    \
    " {'name': 'monthly', 'default': {'core_hours': 7}}]}"
#define ACCOUNTS "account,users\nphysics,alice bob\n"
#define HEADER "allocation,account,member,start,end,su\n"
#define BUDGETS HEADER "projects,physics,,2027-01-21,2028-01-19,100000\n"
#define UNIT_SU UNITS_BUILT_IN
#define FIRST_DAY 1800489600 /* 2027-01-21 */
#define DAY INT64_C(86400)

static struct policy *load(const char *policy, const char *accounts, const char *budgets,
                           GPtrArray *errors)
{
    g_autofree char *text = requote(policy);
    write_file("sitepolicy.json", text);
    write_file("sitepolicy.d/a.csv", accounts);
    write_file("sitepolicy.d/b.csv", budgets);
    struct sources *sources = sources_read("sitepolicy.json", errors);
    if (!sources)
        return NULL;
    struct policy *loaded = policy_from_sources(sources, errors);
    sources_destroy(sources);
    return loaded;
}

static struct policy *load_good(const char *policy, const char *accounts, const char *budgets)
{
    g_autoptr(GPtrArray) errors = new_lines();
    struct policy *loaded = load(policy, accounts, budgets, errors);
    if (!loaded)
        fail_msg("%s%s%s", accounts, budgets, join_lines(errors));
    return loaded;
}

static void assert_one_mistake(const char *policy, const char *accounts, const char *budgets,
                               const char *expected)
{
    g_autoptr(GPtrArray) errors = new_lines();
    assert_null(load(policy, accounts, budgets, errors));
    g_autofree char *found = join_lines(errors);
    assert_has(found, expected);
    if (errors->len != 1)
        fail_msg("expected one mistake: %s", found);
}

static void assert_names(GStrv names, const char *expected)
{
    g_autofree char *joined = g_strjoinv(" ", names);
    assert_string_equal(joined, expected);
}

static void assert_has_the_award(const struct policy *policy)
{
    const struct budget *budget = allocation_budget(policy->allocations->pdata[0], "physics");
    assert_int_equal(budget->awards->len, 1);
    const struct award *award = &g_array_index(budget->awards, struct award, 0);
    assert_int_equal(award->period.start, FIRST_DAY);
    assert_int_equal(award->period.end, FIRST_DAY + 364 * DAY);
    assert_true(award->figures.of[UNIT_SU] == 100000);
}

static void rows_mean_what_entries_in_the_policy_would(void **state G_GNUC_UNUSED)
{
    g_autoptr(parsed_t) policy = load_good(
        "{" TABLES UNITS "'accounts': {'PHYSICS': {'users': 'erin'}}, 'allocations': [{'name': "
        "'projects', 'period': 'award'}, {'name': 'monthly', 'default': {'core_hours': 7}}]}",
        "email,account,parent,users,groups,managers,shares\n"
        "pi@example.edu,Physics,science,alice;bob,,alice,2.5\n"
        ",physics,Science,\"bob, carol\",phys\n"
        ",science\n",
        BUDGETS "projects,physics,alice,,,5000\nprojects,physics,*,,,25%\nmonthly,physics,,,,9\n");
    const struct account *physics = policy_account(policy, "physics");
    assert_names(physics->users, "erin alice bob carol");
    assert_names(physics->groups, "phys");
    assert_names(physics->managers, "alice");
    assert_string_equal(physics->parent->name, "science");
    assert_string_equal(physics->email, "pi@example.edu");
    assert_true(physics->shares == 2.5);
    assert_has_the_award(policy);
    const struct budget *project = allocation_budget(policy->allocations->pdata[0], "physics");
    assert_true(budget_member(project, "alice")->figures.of[UNIT_SU] == 5000);
    assert_true(budget_member(project, "bob")->figures.of[UNIT_SU] == 0.25);
    assert_true(budget_member(project, "bob")->is_share[UNIT_SU]);
    const struct budget *monthly = allocation_budget(policy->allocations->pdata[1], "physics");
    assert_true(monthly->figures.of[UNIT_SU] == 9 && monthly->figures.of[UNIT_CORE_HOURS] == 7);
    assert_int_equal(policy->warnings->len, 0);
}

static void each_way_of_saving_a_sheet_reads_the_same(void **state G_GNUC_UNUSED)
{
    static const char *const sheets[] = {
        UTF8_BOM
        "allocation,account,start,end,su\r\nprojects,physics,2027-01-21,2028-01-19,1e5\r\n",
        "allocation,account,start,end,su\rprojects,physics,2027/01/21,2028/1/19,100000",
        "sep=;\nAllocation;Account;Start;End;SU\nProjects;Physics;21.01.2027;19.1.2028;100000,00\n",
        "su\tend\tstart\taccount\tallocation\n100 000\t2028-01-19\t2027-01-21\tphysics\tprojects\n",
        "Awards, 2027\n,,,,\n\"allocation\",\"account\",\"start\",\"end\",\"su\",Notes,\n\n"
        "# closed\n,,,,,,\n"
        " projects ,physics\xC2\xA0,2027-01-21 00:00:00,2028-01-19T00:00,100000,\"two\nlines\",\n",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(sheets); i++) {
        g_autoptr(parsed_t) policy = load_good(POLICY, ACCOUNTS, sheets[i]);
        assert_has_the_award(policy);
        assert_int_equal(policy->warnings->len, 0);
    }
}

static void a_bad_account_gets_its_file_line_and_column(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"account,parent\nscience,\nphysics,sceince\n",
         "sitepolicy.d/a.csv:3:2: parent: there is no account \"sceince\". Did you mean "
         "\"science\""},
        {"account,note,parent\na,\"x\ny\",b\nb,,a\n", "a.csv:2:3: parent: makes a loop: a under b"},
        {"account,note,shares\r\na,\"x\r\ny\",\r\n\r\nb,,0\r\n", "a.csv:5:3: shares: must be"},
        {"account,parent\nb\nc\na,b\nA,c\n", "a.csv:5:2: parent: line 4 already gives this"},
        {"account,users\n,alice\n", "a.csv:2:1: account: is empty"},
        {"account,users\na,alice,bob\n", "a.csv:2:3: the row has 3 cells, and the header has 2"},
        {"account,users\na,\"alice\nb,bob\n", "a.csv:2:2: users: a double quote is misplaced"},
        {"account,user\na,alice\n", "a.csv:1:2: unknown column \"user\". Did you mean \"users\"?"},
        {"account,users,Users\na,b,c\n", "a.csv:1:3: column 2 is also \"users\""},
        {"account,email\na,-oQ/tmp\n", "a.csv:2:2: email: must be an address alone"},
        {"account,managers\na,|cat\n", "a.csv:2:2: managers: must be one user's login name"},
        {"account\nphysics\nM\xFCnchen\n", "a.csv:3: the line is not UTF-8"},
        {"physics,alice\n", "a.csv:1: there is no header with the column \"account\""},
        {"", "a.csv:1: there is no header"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_one_mistake(POLICY, cases[i][0], BUDGETS, cases[i][1]);
    assert_one_mistake("{'tables': {'accounts': 'a.csv'}, 'accounts': {'a': {'shares': 1}}}",
                       "account,shares\na,2\n", "", "sitepolicy.json already gives this");
    assert_one_mistake("{'tables': {'accounts': 'c.csv'}}", "", "", "c.csv: cannot read it");
    assert_one_mistake("{'tables': {'accounts': '../a.csv'}}", "", "", "without a folder");
}

static void a_bad_budget_gets_its_file_line_and_column(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"projets,physics,,,,1", "b.csv:3:1: allocation: the policy has no allocation \"projets\". "
                                 "Did you mean \"projects\"?"},
        {"projects,physics,,2027-01-21,2028-01-19,5", "b.csv:3:6: su: line 2 already gives this"},
        {"projects,physics,,2028-01-19,2029-01-01,5", "b.csv:3:4: start: this award overlaps"},
        {"projects,bio,,2027-02-30,2028-01-01,5", "b.csv:3:4: start: must be a date"},
        {"projects,bio,,2027-02-01,2027-01-01,5", "b.csv:3:5: end: is before the award's start"},
        {"projects,bio,,01/02/2027,2028-01-01,5", "b.csv:3:4: start: \"01/02/2027\" is in a form"},
        {"projects,bio,,2027-02-01,,5", "b.csv:3:5: end: is empty"},
        {"projects,bio,alice,,,5", "b.csv:3:2: account: \"bio\" has no award"},
        {"monthly,bio,,,,\"100,000\"", "b.csv:3:6: su: in \"100,000\", a comma or a point may be"},
        {"monthly,bio,,,,100.000", "b.csv:3:6: su: in \"100.000\""},
        {"monthly,bio,,,,-5", "b.csv:3:6: su: must be"},
        {"monthly,bio,,,,25%", "b.csv:3:6: su: must be"},
        {"monthly,bio,,,,#N/A", "b.csv:3:6: su: must be a plain number"},
        {"monthly,bio,,2027-01-01,2027-01-31,5",
         "b.csv:3:4: start: the allocation \"monthly\" goes"},
        {"projects,physics,alice,2027-01-21,,5",
         "b.csv:3:4: start: a member's limit holds in each"},
        {"projects,physics,alice,,,", "b.csv:3:3: member: the row gives this member no figure"},
        {"projects,physics,alice bob,,,5", "b.csv:3:3: member: must be one user or glob"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *budgets = g_strconcat(BUDGETS, cases[i][0], NULL);
        assert_one_mistake(POLICY, ACCOUNTS, budgets, cases[i][1]);
    }
    assert_one_mistake(POLICY, ACCOUNTS, "account,su\nphysics,1\n", "no column \"allocation\"");
}

static void what_is_not_read_or_sets_no_limit_is_a_warning(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][3] = {
        {"account,title\nphysics,Quarks\n", BUDGETS, "a.csv:1:2: the column \"title\" is not read"},
        {ACCOUNTS,
         "allocation,account,start,end,su,gpu_hours,core_hours\n"
         "projects,a,2027-01-01,2027-12-31,1\nprojects,a,2027-01-01,2027-12-31,,0\n"
         "projects,b,2027-01-01,2027-12-31,1,\nmonthly,a,,,,,5\nmonthly,b\n",
         "b.csv:4:2: account: gpu_hours is empty, so \"b\" has no limit in that unit"},
        {"account\n", BUDGETS, "a.csv: the table has a header, and no rows"},
        {ACCOUNTS, HEADER "monthly,physics,,,,1\n", "no row is for the allocation \"projects\""},
        {ACCOUNTS, HEADER "projects,physics,,2027-01-01,2027-12-31,\n",
         "b.csv:2:2: account: the row has no figure, so it puts no limit on \"physics\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(parsed_t) policy = load_good(POLICY, cases[i][0], cases[i][1]);
        assert_int_equal(policy->warnings->len, 1);
        assert_has(policy->warnings->pdata[0], cases[i][2]);
    }
    g_autoptr(parsed_t) policy = load_good(
        "{" TABLES UNITS "'allocations': [{'name': 'p', 'period': 'award', 'default': {'awards': "
        "[{'start': '2027-01-01', 'end': '2027-12-31', 'su': 1}]}}]}",
        ACCOUNTS, HEADER "p,physics,,2027-01-01,2027-12-31,\np,biology,,,,\n");
    assert_int_equal(policy->warnings->len, 1);
    assert_has(policy->warnings->pdata[0], "puts no limit on \"physics\"");
}

static void a_table_past_the_limits_is_refused(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) rows = g_string_new("account\n");
    for (int i = 0; i <= 200000; i++)
        g_string_append(rows, "a\n");
    assert_one_mistake(POLICY, rows->str, BUDGETS, "a table may have 200000 rows");
    g_autofree char *commas = g_strnfill(256, ',');
    g_autofree char *wide = g_strconcat("account", commas, NULL);
    assert_one_mistake(POLICY, wide, BUDGETS, "256 columns");
    g_autofree char *huge = g_strnfill((16 << 20) + 1, '\n');
    assert_one_mistake(POLICY, huge, BUDGETS, "a.csv: the file is larger than 16 MB");
}

static void the_last_good_policy_keeps_its_own_tables(void **state G_GNUC_UNUSED)
{
    policy_unref(load_good(POLICY, ACCOUNTS, BUDGETS));
    g_autoptr(GPtrArray) errors = new_lines();
    struct sources *good = sources_read("sitepolicy.json", errors);
    assert_true(sources_save(good, "saved", errors));
    write_file("sitepolicy.d/b.csv", "broken");
    struct sources *changed = sources_read("sitepolicy.json", errors);
    struct sources *restored = sources_restore("saved", errors);
    assert_false(sources_equal(good, changed));
    assert_true(sources_equal(good, restored));
    g_autoptr(parsed_t) policy = policy_from_sources(restored, errors);
    assert_has_the_award(policy);
    sources_destroy(good);
    sources_destroy(changed);
    sources_destroy(restored);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(rows_mean_what_entries_in_the_policy_would),
        scratch_test(each_way_of_saving_a_sheet_reads_the_same),
        scratch_test(a_bad_account_gets_its_file_line_and_column),
        scratch_test(a_bad_budget_gets_its_file_line_and_column),
        scratch_test(what_is_not_read_or_sets_no_limit_is_a_warning),
        scratch_test(a_table_past_the_limits_is_refused),
        scratch_test(the_last_good_policy_keeps_its_own_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
