/* What the tests of the policy and of the offline tools share. */
#include "test/unit/policy_fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

GPtrArray *new_lines(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

char *join_lines(const GPtrArray *lines)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n", (char *)lines->pdata[i]);
    return g_string_free(text, FALSE);
}

char *requote(const char *text)
{
    return g_strdelimit(g_strdup(text), "'", '"');
}

void assert_has(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        fail_msg("expected to find: %s\nin: %s", part, text ? text : "nothing");
}

struct policy *parse_good(const char *text)
{
    g_autofree char *json = requote(text);
    g_autoptr(GPtrArray) errors = new_lines();
    struct policy *policy = policy_parse("p.json", json, strlen(json), errors);
    if (!policy)
        fail_msg("%s", join_lines(errors));
    return policy;
}

char *mistakes_in(const char *text)
{
    g_autoptr(GPtrArray) errors = new_lines();
    g_autoptr(parsed_t) policy = policy_parse("p.json", text, strlen(text), errors);
    assert_int_equal(policy == NULL, errors->len > 0);
    return join_lines(errors);
}

char *read_source(const char *name)
{
    const char *top = g_getenv("srcdir");
    g_autofree char *path = g_build_filename(top ? top : ".", name, NULL);
    char *text = NULL;
    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

int enter_scratch(void **state)
{
    *state = g_get_current_dir();
    g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
    return chdir(folder);
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int kind G_GNUC_UNUSED, struct FTW *walk G_GNUC_UNUSED)
{
    return remove(path);
}

int leave_scratch(void **state)
{
    g_autofree char *folder = g_get_current_dir();
    g_autofree char *home = *state;
    return chdir(home) || nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void write_file(const char *path, const char *text)
{
    g_autofree char *folder = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    assert_true(g_file_set_contents(path, text, -1, NULL));
}
