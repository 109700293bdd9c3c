/* What the tests of the policy and of the offline tools share. JSON is written with ' for ". */
#ifndef TEST_UNIT_POLICY_FIXTURE_H
#define TEST_UNIT_POLICY_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/rules/site.h"
#include "lib/util/text.h"

typedef struct policy parsed_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_t, policy_unref)

GPtrArray *new_lines(void);
char *join_lines(const GPtrArray *lines);
char *requote(const char *text);
void assert_has(const char *text, const char *part);

/* Fails the test on a mistake. */
struct policy *parse_good(const char *text);

/* The lines that report the mistakes in `text`, taken as it is; "" if there are none. */
char *mistakes_in(const char *text);

/* The text of a file in the source tree. */
char *read_source(const char *name);

/* A test's setup and teardown: it runs in an empty folder. */
int enter_scratch(void **state);
int leave_scratch(void **state);
#define scratch_test(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

/* Makes the folders too. */
void write_file(const char *path, const char *text);

#endif
