/* What the tests of the gate's decisions share: the example cluster, with a meter and no ledger. */
#ifndef TEST_UNIT_GATE_FIXTURE_H
#define TEST_UNIT_GATE_FIXTURE_H

#include "lib/accounting/meter.h"
#include "lib/gate/queued.h"
#include "test/unit/judging_fixture.h"

#define HOUR INT64_C(3600)
#define JANUARY INT64_C(1798761600) /* of 2027, in UTC */
#define FEBRUARY (JANUARY + HOUR * 24 * 31)

/* At the start of January, with nothing used. `sections` is as for example_policy. */
struct context context_create(const char *sections);
void context_clear(struct context *context);
typedef struct context context_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(context_t, context_clear)
typedef struct queued_job queued_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(queued_t, queued_job_clear)

/* As example_job, but a job that names no account has alice's own. */
struct job *account_job(const struct context *context, const char *words);

/* What such a job is given, in its first partition. */
struct run_spec *spec_of(const struct context *context, uint32_t id, const char *words);

/* Starts it now, and ends it after so many seconds. */
struct run *start_run(const struct context *context, uint32_t id, const char *words);
void end_run(const struct context *context, struct run *run, int64_t seconds);

/* Such a job in the queue, with room for a second component. */
struct queued_job queued_of(const struct context *context, const char *words);

/* The same with an id. The lower that is, the higher the job ranks. */
struct queued_job ranked_of(const struct context *context, uint32_t id, const char *words);

/* Decides on it as the sweep does: it is put in line, and then asked whether it lacks room. */
bool has_to_wait(const struct context *context, struct queued_job *queued,
                 struct obstacle *obstacle);

void assert_obstacle(const struct context *context, const struct obstacle *obstacle,
                     const char *expected);

#endif
