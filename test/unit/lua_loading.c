/* Loading a site's Lua files: their order, `require`, and what makes a load fail. */
#include "test/unit/lua_fixture.h"

#include <string.h>

static void top_level_files_run_once_in_order_even_if_required(void **state)
{
    struct fixture *fixture = *state;
    assert_true(fixture_load(
        fixture, "",
        FILES("10-a.lua", "ran = 'a' local c = require 'c' ran = ran .. c .. require('lib/x')",
              "20.b.LUA", "ran = ran .. 'b' .. require('lib.x') .. require('lib')", "c.lua",
              "ran = ran .. 'c' return 'C'", "lib/init.lua", "return 'I'", "lib/unused.lua",
              "error('ran')", "lib/x.lua", "count = (count or 0) + 1 return count", "z.lua",
              HOOK("print(ran)"))));
    assert_string_equal(fixture_submit(fixture), "log h: acC1b1I\n");
}

static void every_syntax_error_is_reported_even_in_an_unused_module(void **state)
{
    struct fixture *fixture = *state;
    assert_false(fixture_load(fixture, "",
                              FILES("a.lua", "\nif then", "b.lua", "\33LuaT", "lib/c.lua", "x =")));
    assert_string_equal(fixture->report,
                        "sitepolicy.d/a.lua:2: unexpected symbol near 'then'\n"
                        "sitepolicy.d/b.lua: this is compiled Lua. Put its source here instead.\n"
                        "sitepolicy.d/lib/c.lua:1: unexpected symbol near <eof>");
}

static void a_first_line_for_the_shell_and_any_line_ending_keep_the_line_numbers(void **state)
{
    struct fixture *fixture = *state;
    const char *texts[] = {"#!/usr/bin/lua\n\nerror('x')", "#!/usr/bin/lua\r\n\r\nerror('x')\r\n",
                           "-- a\r\rerror('x')"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        assert_false(fixture_load(fixture, "", FILES("a.lua", texts[i])));
        assert_contains(fixture->report, "sitepolicy.d/a.lua:3: x");
    }
}

static void each_mistake_in_loading_names_its_fix(void **state)
{
    struct fixture *fixture = *state;
    static const char *const mistakes[][2] = {
        {"require 'lib.nothing'", "there is no sitepolicy.d/lib/nothing.lua."},
        {"x = “pasted”", "such as a curly quote"},
        {"require 'r'", "r.lua is required in a circle"},
        {"policy.on_submit(function() end)", "the first argument must be the hook's name"},
        {"policy.on_submit('a b', print)", "the first argument must be the hook's name"},
        {"policy.on_submit(('a'):rep(65), print)", "up to 64 letters"},
        {"policy.on_submit('a')", "function expected, got no value"},
        {"policy.on_submit('taken', print)", "the policy already uses the name \"taken\"."},
        {"for _ = 1, 2 do policy.on_submit('a', function() end) end",
         "there is already a hook named \"a\", at sitepolicy.d/r.lua:1."},
        {"policy.on_submit('a', print, {mode = 'adit'})", "only option is mode = \"audit\""},
        {"policy.on_submit('a', print, {audit = true})", "only option is mode = \"audit\""},
        {"for i = 1, 101 do policy.on_submit('h' .. i, print) end", "more than 100 hooks"},
        {"policy.reject('No.')", "there is no job yet. Call this inside a hook."},
        {"policy.date()", "there is no job yet."},
        {"policy.partitions()", "there is no job yet."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        g_autofree char *text = g_strconcat(PRELUDE, mistakes[i][0], NULL);
        assert_false(fixture_load(fixture, "'rules': [{'name': 'taken', 'require': ['time']}]",
                                  FILES("r.lua", text)));
        assert_true(g_str_has_prefix(fixture->report, "sitepolicy.d/r.lua:1: "));
        assert_contains(fixture->report, mistakes[i][1]);
    }
}

static void a_script_for_the_stock_plugin_is_not_silently_ignored(void **state)
{
    struct fixture *fixture = *state;
    assert_false(fixture_load(fixture, "", FILES("old.lua", "function slurm_job_submit() end")));
    assert_contains(fixture->report, "sitepolicy.d/old.lua defines slurm_job_submit");
}

static void two_files_cannot_be_one_module(void **state)
{
    struct fixture *fixture = *state;
    assert_false(fixture_load(fixture, "", FILES("a.LUA", "", "a.lua", "")));
    assert_contains(fixture->report, "two files are named a.lua");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(top_level_files_run_once_in_order_even_if_required),
        TEST(every_syntax_error_is_reported_even_in_an_unused_module),
        TEST(a_first_line_for_the_shell_and_any_line_ending_keep_the_line_numbers),
        TEST(each_mistake_in_loading_names_its_fix),
        TEST(a_script_for_the_stock_plugin_is_not_silently_ignored),
        TEST(two_files_cannot_be_one_module),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
