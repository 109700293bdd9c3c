/* The commands' aligned tables. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "tools/common/table.h"

static void assert_prints(const char *alignment, const char *const *cells, const char *expected)
{
    struct table *table = table_create(alignment);
    for (; *cells; cells++)
        table_add(table, "%s", *cells);
    g_autofree char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    table_print(table, " ", out);
    fclose(out);
    table_destroy(table);
    assert_string_equal(text, expected);
}

static void columns_align_and_no_line_ends_in_spaces(G_GNUC_UNUSED void **state)
{
    assert_prints("lrl", (const char *[]){"USER", "N", "NOTE", "al", "100", "", "", "2", "x", NULL},
                  " USER    N  NOTE\n al    100\n         2  x\n");
}

static void text_is_measured_as_a_terminal_shows_it(G_GNUC_UNUSED void **state)
{
    assert_prints("ll", (const char *[]){"日本", "a", "é", "b", "\033[\n\xff", "c", NULL},
                  " 日本  a\n é     b\n ?[?\xef\xbf\xbd  c\n");
}

static void invisible_characters_are_replaced(G_GNUC_UNUSED void **state)
{
    /* A right-to-left override and its end, a zero-width space, a line separator and a tag. */
    assert_prints("l", (const char *[]){"a\u202Eb\u202Cc\u200Bd\u2028e\U000E0041f", NULL},
                  " a?b?c?d?e?f\n");
}

static void the_joiners_that_a_script_needs_are_kept(G_GNUC_UNUSED void **state)
{
    assert_prints("l", (const char *[]){"a\u200Cb\u200Dc", NULL}, " a\u200Cb\u200Dc\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_align_and_no_line_ends_in_spaces),
        cmocka_unit_test(text_is_measured_as_a_terminal_shows_it),
        cmocka_unit_test(invisible_characters_are_replaced),
        cmocka_unit_test(the_joiners_that_a_script_needs_are_kept),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
