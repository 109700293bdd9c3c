/* What the tests of the gate's decisions share. */
#include "test/unit/gate_fixture.h"

#include "lib/gate/census.h"
#include "lib/gate/order.h"

struct context context_create(const char *sections)
{
    struct policy *policy = example_policy(sections);
    struct meter *meter = meter_create(policy);
    g_autoptr(GPtrArray) tables = usage_totals_wanted(meter->totals, JANUARY, true);
    meter_install(meter, tables);
    return (struct context){.policy = policy,
                            .cluster = example_cluster(),
                            .usage_source = &meter->usage_source,
                            .meter = meter,
                            .order = order_create(policy),
                            .census = census_create(policy, NULL),
                            .now = JANUARY};
}

void context_clear(struct context *context)
{
    order_destroy(context->order);
    census_destroy(context->census);
    meter_destroy(context->meter);
    policy_unref((struct policy *)context->policy);
    cluster_destroy((struct cluster *)context->cluster);
}

struct job *account_job(const struct context *context, const char *words)
{
    struct job *job = example_job(words);
    job->account_implied = !job->account;
    job_ensure_account(context->policy, job);
    return job;
}

struct run_spec *spec_of(const struct context *context, uint32_t id, const char *words)
{
    g_autoptr(job_t) job = account_job(context, words);
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    struct estimate estimate;
    context_estimate(context, job, partitions->pdata[0], &estimate);
    struct run_spec model = {.job_id = id,
                             .start = context->now,
                             .facts = estimate.facts,
                             .size = estimate.most,
                             .nodes = g_strdupv(job->nodelist)};
    return run_spec_create(context->policy, &model);
}

struct run *start_run(const struct context *context, uint32_t id, const char *words)
{
    struct run *run = meter_begin(context->meter, spec_of(context, id, words));
    struct run_progress progress = {.until = context->now, .limit = UNLIMITED};
    if (run->spec->facts.time != UNLIMITED)
        progress.limit = run->spec->facts.time * 60;
    meter_advance(context->meter, run, progress, context->now);
    return run;
}

void end_run(const struct context *context, struct run *run, int64_t seconds)
{
    struct run_progress progress = {.seconds = seconds,
                                    .until = run->start + seconds,
                                    .limit = run->progress.limit,
                                    .ended = true};
    meter_advance(context->meter, run, progress, progress.until);
}

struct queued_job queued_of(const struct context *context, const char *words)
{
    struct queued_job queued;
    queued_job_init(&queued, account_job(context, words), true, 2);
    return queued;
}

struct queued_job ranked_of(const struct context *context, uint32_t id, const char *words)
{
    struct queued_job queued = queued_of(context, words);
    queued.id = id;
    queued.rank = (struct rank){.priority = 1, .id = id};
    return queued;
}

static GPtrArray *one_choice(const char *name)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(names, g_strdup(name));
    return names;
}

bool has_to_wait(const struct context *context, struct queued_job *queued,
                 struct obstacle *obstacle)
{
    g_autoptr(GPtrArray) qos = one_choice(queued->components->job->qos);
    g_autoptr(GPtrArray) reservations = one_choice(NULL);
    struct choices choices = {qos, reservations};
    order_consider(context, queued, &choices, NULL);
    return queued_job_lacks_room(context, queued, &choices, obstacle);
}

void assert_obstacle(const struct context *context, const struct obstacle *obstacle,
                     const char *expected)
{
    g_autofree char *reason = obstacle_describe(obstacle, context->policy);
    assert_string_equal(reason, expected);
}
