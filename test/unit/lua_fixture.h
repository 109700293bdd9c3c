/* What the tests of the Lua host share: a small site, and its findings as text. */
#ifndef TEST_UNIT_LUA_FIXTURE_H
#define TEST_UNIT_LUA_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/lua/hooks.h"

#define PRELUDE "local policy = require 'sitepolicy' "
#define HOOK(body) (PRELUDE "policy.on_submit('h', function(job) " body " end)")
#define PRIORITY_HOOK(body) PRELUDE "policy.on_priority('h', function(job) " body " end)"
#define FILES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The cluster has `cpu` (the default: 16 cores), `big` (64) and `gpu` (8 a100). The job is alice's,
 * and states nothing. The time is Friday 2027-01-15, 15:30 UTC. */
struct fixture {
    struct context context;
    struct job *job, *previous;
    int64_t points;
    char *report; /* the errors in loading, or the findings of the last run: a line for each */
};

int fixture_create(void **state);
int fixture_destroy(void **state);
#define TEST(name) cmocka_unit_test_setup_teardown(name, fixture_create, fixture_destroy)

/* `sections` is the policy but for its braces and version; `files` has names and texts in turn. */
bool fixture_load(struct fixture *fixture, const char *sections, const char *const *files);

/* Each returns the report: "fault h: text", with "audit " before it where that applies. */
const char *fixture_submit(struct fixture *fixture);
const char *fixture_prioritise(struct fixture *fixture);

/* Loads one file, which must be sound, and submits the job. */
const char *fixture_run(struct fixture *fixture, const char *sections, const char *text);

#define assert_contains(text, part) assert_contains_at(text, part, __FILE__, __LINE__)
void assert_contains_at(const char *text, const char *part, const char *file, int line);

#endif
