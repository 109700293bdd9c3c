/* Tests reading sacctmgr's dump, ColdFront's form of it, and the table of QOSs. */
#include <string.h>

#include "test/unit/convert_fixture.h"

static struct converted convert(const char *dump, const char *qos)
{
    return convert_texts((struct convert_request){0}, dump, qos, NULL);
}

static void a_dump_reads_alike_however_it_was_saved(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) clean = convert("Cluster - 'c'\nParent - 'root'\n"
                                        "Account - 'a':GrpTRES=cpu=2048,gres/gpu:a100=4:GrpJobs=3\n"
                                        "Parent - 'a'\nUser - 'Al':MaxJobs=2\n",
                                        NULL);
    assert_non_null(clean.text);
    static const char *const variants[] = {
        UTF8_BOM "Cluster - 'c'\r\n\r\nParent - 'root'\r\n"
                 "Account - 'a':GrpTRES=cpu=2K,gres/gpu:a100=4:GrpJobs=3\r\nParent - 'a'\r\n"
                 "User - 'Al':MaxJobs=2",
        "# by hand\r  CLUSTER - C\raccount-A : grpcpus = 2048 : GrpTRES=GRES/gpu:A100=4: \\\r"
        "\tGrpJobs=\"3\" # three\rparent - \"A\":\ruser - Al:maxjobs=2:GrpJobs=-1:\r",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        g_auto(converted_t) other = convert(variants[i], NULL);
        assert_string_equal(other.text ? other.text : other.messages, clean.text);
    }
}

static void descriptions_stay_text(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result =
        convert("Cluster - 'c'\n"
                "Account - 'a':Description='o'neil's \"lab\": #1 %s\nsecond line':GrpJobs=3\n"
                "Account - 'b':Description='caf\xe9':Organization='(null)':Colour=red\n",
                NULL);
    assert_has(result.text, "\"o'neil's \\\"lab\\\": #1 %s second line\"");
    assert_has(result.text, "\"caf\\uFFFD\"");
    assert_has(result.text, "\"a\": {\"jobs\": 3}");
    assert_has(result.messages, "does not know this key. Check its spelling, or keep it in Slurm.\n"
                                "  dump:4: account b: Colour=red");
}

/* It has a colon after every name, all accounts before any user, and keys in no order. */
static void coldfronts_form_is_read(void **state G_GNUC_UNUSED)
{
    g_auto(converted_t) result = convert(
        "# ColdFront Allocation Slurm associations dump 2027-01-05\nCluster - 'hpc':\n"
        "Parent - 'root'\nUser - "
        "'root':DefaultAccount='root':AdminLevel='Administrator':Fairshare=1\n"
        "Account - 'physics':QOS+=debug:GrpTRESMins=billing=600:Fairshare=100:"
        "GrpTRESMins=billing=1200:QOS='+long'\nAccount - 'empty':\n"
        "Parent - 'physics'\nUser - 'alice':Fairshare=Parent\nUser - 'bob':\nParent - 'empty'\n",
        NULL);
    assert_section(&result, "accounts",
                   "{'root': {'users': ['root']}, 'empty': {'parent': 'root'},"
                   " 'physics': {'parent': 'root', 'users': ['alice', 'bob'], 'shares': 100}}");
    assert_section(&result, "allocations",
                   "[{'name': 'budget', 'period': 'year', 'default': {},"
                   "  'accounts': {'physics': {'billing': 20}}}]");
    assert_has(result.messages, "holds.\n  dump:5: account physics: GrpTRESMins=billing=600\n");
    assert_has(result.messages, "dump:5: account physics: QOS+=debug");
    assert_has(result.messages, "dump:8: user alice in physics: Fairshare=Parent");
}

static void a_bad_line_gets_its_number_and_cause(void **state G_GNUC_UNUSED)
{
    static const char *const cases[][2] = {
        {"Acount - 'a'", "dump:2: expected a line such as Account - 'name'"},
        {"Account - 'a", "dump:2: the quote that begins 'a is not closed"},
        {"Account - 'a':Description='x:Organization='y'", "dump:2: the quote that begins 'x"},
        {"Account - 'a':GrpJobs", "dump:2: expected Key=Value, not \"GrpJobs\""},
        {"Account - 'a':GrpJobs=1.500", "dump:2: cannot read GrpJobs=1.500. Give a whole number"},
        {"Account - 'a':GrpTRESMins=cpu=1,000", "dump:2: cannot read \"000\" in GrpTRESMins"},
        {"Account - 'a':GrpTRES+=cpu=1", "dump:2: GrpTRES+= changes a value"},
        {"Account - 'a*'", "dump:2: a policy cannot name the account \"a*\""},
        {"Account - ''", "dump:2: the account has no name."},
        {"Account - a\nAccount - A", "dump:3: the account \"a\" is listed already, at dump:2."},
        {"User - u\nUser - u", "dump:3: the user \"u\" is listed already"},
        {"Parent - 'x'\nUser - 'u'", "dump:2: the parent \"x\" has no Account line"},
        {"Cluster - 'd'", "dump:2: this is a second Cluster line"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *dump = g_strconcat("Cluster - 'c'\n", cases[i][0], NULL);
        g_auto(converted_t) result = convert(dump, NULL);
        assert_null(result.text);
        assert_has(result.messages, cases[i][1]);
    }
    g_auto(converted_t) empty = convert("# nothing\n", NULL);
    assert_has(empty.messages, "dump: there is no Cluster line");
    g_auto(converted_t) aligned = convert("Cluster - c", "  Name  Priority\n------ ---\n");
    assert_has(aligned.messages, "qos:1: expected a header such as Name|Priority");
    g_auto(converted_t) ragged = convert("Cluster - c", "Name|GrpJobs\n\nlong|1|2\n");
    assert_has(ragged.messages, "qos:3: the row has 3 columns, and the header has 2.");
}

static void a_tree_may_be_as_deep_as_a_policys(void **state G_GNUC_UNUSED)
{
    g_autoptr(GString) dump = g_string_new("Cluster - c\n");
    for (int depth = 2; depth <= TREE_DEPTH_MAX; depth++)
        g_string_append_printf(dump, "Account - a%d\nParent - a%d\n", depth, depth);
    g_auto(converted_t) deep = convert(dump->str, NULL);
    assert_non_null(deep.text);
    g_auto(converted_t) deeper = convert(g_string_append(dump, "Account - last\n")->str, NULL);
    assert_has(deeper.messages, "dump:64: the account \"last\" is more than 32 levels deep");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dump_reads_alike_however_it_was_saved),
        cmocka_unit_test(descriptions_stay_text),
        cmocka_unit_test(coldfronts_form_is_read),
        cmocka_unit_test(a_bad_line_gets_its_number_and_cause),
        cmocka_unit_test(a_tree_may_be_as_deep_as_a_policys),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
