/* Tests reading a site's files, and keeping the last good ones. */
#include <sys/stat.h>
#include <unistd.h>

#include "lib/policy/document.h"
#include "test/unit/policy_fixture.h"

typedef struct sources sources_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sources_t, sources_destroy)

static struct sources *read_good(void)
{
    g_autoptr(GPtrArray) errors = new_lines();
    struct sources *sources = sources_read(POLICY_FILE, errors);
    assert_int_equal(errors->len, 0);
    return sources;
}

static void assert_unreadable(const char *reason)
{
    g_autoptr(GPtrArray) errors = new_lines();
    assert_null(sources_read(POLICY_FILE, errors));
    g_autofree char *text = join_lines(errors);
    assert_has(text, reason);
}

static void lua_files_come_in_name_order_without_editors_leavings(void **state G_GNUC_UNUSED)
{
    write_file(POLICY_FILE, "{}");
    for (const char *const *name = NAMES("b.lua", "lib/util.lua", "a.lua", "C.LUA", "a.lua~",
                                         "#a.lua", ".#a.lua", ".git/x.lua", "a.lua.bak", "README");
         *name; name++) {
        g_autofree char *path = g_build_filename(POLICY_FOLDER, *name, NULL);
        write_file(path, "\xEF\xBB\xBF-- rule");
    }
    g_autoptr(sources_t) sources = read_good();
    const char *const *expected = NAMES("C.LUA", "a.lua", "b.lua", "lib/util.lua");
    assert_int_equal(sources->lua->len, 4);
    for (guint i = 0; i < sources->lua->len; i++) {
        const struct source *source = sources->lua->pdata[i];
        assert_string_equal(source->name, expected[i]);
        assert_string_equal(source->text, "-- rule");
    }
}

static void any_change_of_text_or_name_is_seen(void **state G_GNUC_UNUSED)
{
    write_file(POLICY_FILE, "{}");
    write_file(POLICY_FOLDER "/a.lua", "x = 1");
    g_autoptr(sources_t) first = read_good();
    g_autoptr(sources_t) same = read_good();
    assert_true(sources_equal(first, same));
    assert_false(sources_equal(first, NULL));
    write_file(POLICY_FOLDER "/a.lua", "x = 2");
    g_autoptr(sources_t) edited = read_good();
    assert_false(sources_equal(first, edited));
    assert_int_equal(rename(POLICY_FOLDER "/a.lua", POLICY_FOLDER "/b.lua"), 0);
    g_autoptr(sources_t) renamed = read_good();
    assert_false(sources_equal(edited, renamed));
}

static void saved_sources_come_back_byte_for_byte(void **state G_GNUC_UNUSED)
{
    write_file(POLICY_FILE, "{}");
    write_file(POLICY_FOLDER "/latin.lua", "-- caf\xE9\r\n");
    write_file(POLICY_FOLDER "/empty.lua", "");
    g_autoptr(sources_t) sources = read_good();
    g_autoptr(GPtrArray) errors = new_lines();
    assert_true(sources_save(sources, "saved", errors));
    g_autoptr(sources_t) restored = sources_restore("saved", errors);
    assert_true(sources_equal(sources, restored));
    assert_string_equal(restored->policy.path, POLICY_FILE);

    assert_int_equal(truncate("saved", 40), 0);
    assert_null(sources_restore("saved", errors));
    write_file("saved", "{}");
    assert_null(sources_restore("saved", errors));
    assert_false(sources_save(sources, "nowhere/saved", errors));
    assert_int_equal(errors->len, 3);
}

static void what_cannot_be_read_is_an_error_and_never_a_wait(void **state G_GNUC_UNUSED)
{
    assert_unreadable("sitepolicy.json: cannot read it: No such file");
    assert_int_equal(mkfifo(POLICY_FILE, 0600), 0);
    assert_unreadable("not a regular file");
    write_file(POLICY_FILE, "{}");
    write_file(POLICY_FOLDER "/a.lua", "");
    assert_int_equal(symlink("gone", POLICY_FOLDER "/b.lua"), 0);
    assert_unreadable("b.lua: cannot read it");
    assert_int_equal(unlink(POLICY_FOLDER "/b.lua"), 0);
    assert_int_equal(symlink(".", POLICY_FOLDER "/loop"), 0);
    assert_unreadable("nested 8 deep at most");
}

static void files_past_the_limits_are_refused(void **state G_GNUC_UNUSED)
{
    write_file(POLICY_FILE, "");
    assert_int_equal(truncate(POLICY_FILE, DOCUMENT_SIZE_MAX + 1), 0);
    assert_unreadable("larger than 4 MB");
    write_file(POLICY_FILE, "{}");
    for (int i = 0; i <= 256; i++) {
        g_autofree char *path = g_strdup_printf(POLICY_FOLDER "/%d.lua", i);
        write_file(path, "");
    }
    assert_unreadable("more than 256 Lua files");
    assert_int_equal(unlink(POLICY_FOLDER "/0.lua"), 0);
    assert_int_equal(truncate(POLICY_FOLDER "/1.lua", 3 << 20), 0);
    assert_int_equal(truncate(POLICY_FOLDER "/2.lua", 3 << 20), 0);
    assert_unreadable("larger than 4 MB in all");
}

static void a_site_with_a_broken_lua_file_does_not_load(void **state G_GNUC_UNUSED)
{
    write_file(POLICY_FILE, "{}");
    write_file(POLICY_FOLDER "/a.lua", "if");
    g_autoptr(sources_t) sources = read_good();
    g_autoptr(GPtrArray) errors = new_lines();
    assert_null(site_create(sources, errors));
    assert_has(errors->pdata[0], "a.lua:1:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(lua_files_come_in_name_order_without_editors_leavings),
        scratch_test(any_change_of_text_or_name_is_seen),
        scratch_test(saved_sources_come_back_byte_for_byte),
        scratch_test(what_cannot_be_read_is_an_error_and_never_a_wait),
        scratch_test(files_past_the_limits_are_refused),
        scratch_test(a_site_with_a_broken_lua_file_does_not_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
