/* A meter on a real ledger, for the tests of balances. */
#ifndef TEST_UNIT_METER_FIXTURE_H
#define TEST_UNIT_METER_FIXTURE_H

#include <math.h>

#include "test/unit/judging_fixture.h"

#include "lib/accounting/meter.h"
#include "lib/accounting/shortfall.h"

#define HOUR INT64_C(3600)
#define DAY (24 * HOUR)
#define JANUARY INT64_C(1798761600) /* of 2027, in UTC */
#define FEBRUARY (JANUARY + 31 * DAY)
#define MARCH (FEBRUARY + 28 * DAY)
#define APRIL (MARCH + 31 * DAY)

#define assert_hours(actual, expected)                                                             \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) < 1e-6))                                                 \
            fail_msg("%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected));       \
    } while (0)

struct scene {
    struct policy *policy;
    struct meter *meter;
    struct ledger *ledger;
    char *folder, *path;
};

/* `sections` is as for example_policy. The ledger is empty, and is first read at `now`. */
struct scene *scene_create(const char *sections, time_t now);
void scene_destroy(struct scene *scene);

typedef struct scene scene_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(scene_t, scene_destroy)

/* Replaces the policy, as a reload does. */
void scene_reload(struct scene *scene, const char *sections, time_t now);

/* Records the policy's figures, and reads the grants and totals again, as the controller does. */
void read_totals(struct scene *scene, time_t now);

/* Writes what the meter has queued. True if the totals must then be read again. */
bool write_ledger(struct scene *scene);

/* Starts a run on one node. `limit` is in seconds. */
struct run *begin_run(struct scene *scene, uint32_t id, struct job_facts facts, int64_t cores,
                      time_t start, int64_t limit);

/* `state` is END_UNKNOWN for a run that goes on. */
void advance_run(struct scene *scene, struct run *run, time_t until, enum end_state state);

struct context scene_context(const struct scene *scene, time_t now);

#endif
