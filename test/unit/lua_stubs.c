/* The type stubs and the reference describe the API that the host has. lua_stubs.lua compares them.
 */
#include "test/unit/lua_fixture.h"

#include "lib/lua/host.h"

static char *read_source(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("srcdir"), name, NULL);
    char *text;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static void the_stubs_and_the_reference_match_the_host(void **state)
{
    struct fixture *fixture = *state;
    g_autofree char *stubs = read_source("lua/types/sitepolicy.lua");
    g_autofree char *reference = read_source("docs/lua.md");
    g_autofree char *comparison = read_source("test/unit/lua_stubs.lua");
    g_autoptr(GString) given = g_string_new(NULL);
    g_string_printf(given, "return {stubs = [==[%s]==], reference = [==[%s]==], job_keys = {",
                    stubs, reference);
    for (int key = 0; job_key_name(key); key++)
        g_string_append_printf(given, "%s = true,", job_key_name(key));
    g_string_append(given, "}}");

    /* Every optional field of a record is set, so that `pairs` finds it. */
    ((struct partition *)cluster_partition(fixture->context.cluster, "gpu"))->default_time = 60;
    fixture->job->account = g_strdup("physics");
    assert_true(fixture_load(fixture,
                             "'lua': {'time_limit_ms': 5000}, "
                             "'gpus': {'h200': {}, 'a100': {'memory': '80G', 'slice_of': 'h200'}}, "
                             "'allocations': [{'name': 'all', 'default': {'core_hours': 1}}]",
                             FILES("given/texts.lua", given->str, "stubs.lua", comparison)));
    assert_string_equal(fixture_submit(fixture), "log stubs: compared\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(the_stubs_and_the_reference_match_the_host)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
