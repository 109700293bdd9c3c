/* What the ledger's tests share: a ledger in a folder of its own, and short ways to use it. */
#ifndef TEST_UNIT_LEDGER_FIXTURE_H
#define TEST_UNIT_LEDGER_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "lib/ledger/corrections.h"

#define HOUR INT64_C(3600)
#define JANUARY INT64_C(1798761600) /* 2027, in UTC */
#define FEBRUARY INT64_C(1801440000)
#define MARCH INT64_C(1803859200)

#define LEDGER_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)
#define assert_close(actual, expected) assert_float_equal((actual) - (expected), 0, 1e-6)

struct fixture {
    char *folder, *path;
    struct ledger *ledger;
};

extern const struct period january, february;

int fixture_set_up(void **state);
int fixture_tear_down(void **state);
void reopen(struct fixture *fixture);

/* A run of alice's in physics, on 8 cores, that has gone on for `seconds` without a break. */
struct ledger_entry running(uint32_t job_id, time_t start, int64_t seconds);
struct ledger_entry ended(uint32_t job_id, time_t start, int64_t seconds);

bool try_write(struct ledger *ledger, struct ledger_entry entry, int64_t *added, GError **error);
int64_t write_one(struct ledger *ledger, struct ledger_entry entry);  /* returns what it added */
void write_many(struct ledger *ledger, uint32_t first_id, int count); /* an hour each, in January */

/* The sum over all accounts and users. `when` is a condition as JSON, or NULL for all runs. */
struct ledger_total total_of(struct ledger *ledger, const char *when, struct period period);
double core_hours(struct ledger *ledger, struct period period);

/* Runs SQL on a connection of its own, and returns the first value of the last row. */
int64_t sql(const char *path, const char *script);

GBytes *contents(const char *path);
void assert_contents(const char *path, GBytes *expected);

/* Puts a dump from this folder in the ledger's place, and opens it. */
void load_dump(struct fixture *fixture, const char *name);

/* The built-in units, and a site's. */
#define SU UNITS_BUILT_IN
extern const struct units with_su;
struct ledger_entry in_su(struct ledger_entry entry, double per_hour, int32_t minimum);

struct ledger_total total_of_account(struct ledger *ledger, const char *account,
                                     struct period period);
double hours_of(struct ledger *ledger, const char *account, int unit, struct period period);

/* `expected` has a line for each. */
void assert_corrections(struct ledger *ledger, struct period period, const char *expected);

#endif
