/* Times the core's gate decision, with few and with many running jobs. Prints a line for each
 * number of jobs: that number, then the median nanoseconds of CPU for a decision. */
#include <stdio.h>

#include "lib/accounting/meter.h"
#include "lib/gate/gate.h"
#include "lib/gate/node_limit.h"
#include "lib/rules/site.h"
#include "tools/common/command.h"
#include "tools/formats/slurm_conf.h"

#define USERS 5000
#define CANDIDATES 256
#define DECISIONS 100000
#define ROUNDS 21

static const struct command command = {
    .name = "gate",
    .arguments = "POLICY SLURM.CONF",
    .least = 2,
    .most = 2,
    .summary = "Times the gate's decision with 1,000 and with 100,000 running jobs.",
    .example = "gate sitepolicy.json slurm.conf",
    .failure = "a file has a mistake, or the policy makes a job wait",
};

static int accounts = 1000;

static const GOptionEntry options[] = {
    {"accounts", 0, 0, G_OPTION_ARG_INT, &accounts, "Jobs are in this many accounts (1000)", "N"},
    {0},
};

struct timed_meter {
    int running;
    struct meter *meter;
    double nanoseconds[ROUNDS];
};

static struct job *generate(GRand *random)
{
    int user = g_rand_int_range(random, 0, MAX(USERS, accounts));
    g_autofree char *name = g_strdup_printf("user%d", user);
    struct job *job = job_create();
    job->user = g_intern_string(name);
    job->account = g_strdup_printf("account%d", user % accounts);
    job->time = g_rand_int_range(random, 10, 4320);
    job->min_nodes = job->max_nodes = 1;
    job->cpus_per_task = g_rand_int_range(random, 1, 17);
    job->memory_per_node = job->cpus_per_task * 4096;
    gpu_list_add(&job->gpus[GPUS_PER_NODE], "", g_rand_int_range(random, 1, 5));
    return job;
}

static struct meter *meter_with_runs(const struct context *context, int count, GRand *random)
{
    struct meter *meter = meter_create(context->policy);
    g_autoptr(GPtrArray) tables = usage_totals_wanted(meter->totals, context->now, true);
    meter_install(meter, tables);
    for (int i = 0; i < count; i++) {
        g_autoptr(job_t) job = generate(random);
        struct estimate estimate;
        context_estimate(context, job, context->cluster->default_partition, &estimate);
        struct run_spec model = {.job_id = (uint32_t)i + 1,
                                 .start = context->now - 60,
                                 .facts = estimate.facts,
                                 .size = estimate.most,
                                 .nodes = g_new0(char *, 2)};
        model.nodes[0] = g_strdup_printf("node%d", i / 8);
        struct run_progress progress = {
            .seconds = 60, .until = context->now, .limit = job->time * 60};
        meter_advance(meter, meter_begin(meter, run_spec_create(context->policy, &model)), progress,
                      context->now);
    }
    return meter;
}

/* All that the gate asks of the core, from the plain job on. */
static bool must_wait(const struct context *context, const struct meter *meter,
                      const struct job *job)
{
    struct estimate estimate;
    struct obstacle obstacle;
    const struct cap *tightest;
    context_estimate(context, job, context->cluster->default_partition, &estimate);
    struct claim claim = {.facts = &estimate.facts, .estimate = &estimate, .size = &estimate.most};
    return caps_node_limit(context, &estimate, false, &tightest) != UNSET ||
           gate_blocks(context, meter->holdings, &claim, 1, false, &obstacle);
}

static double cpu_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Only a job that may start is put to every cap and allocation, so one that waits spoils it. */
static bool time_round(struct context context, struct job **candidates, struct timed_meter *timed,
                       int round)
{
    context.usage_source = &timed->meter->usage_source;
    double start = cpu_ns();
    for (int i = 0; i < DECISIONS; i++)
        if (must_wait(&context, timed->meter, candidates[i % CANDIDATES]))
            return false;
    timed->nanoseconds[round] = (cpu_ns() - start) / DECISIONS;
    return true;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int measure(const struct context *context)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GPtrArray) candidates = g_ptr_array_new_with_free_func((GDestroyNotify)job_destroy);
    while (candidates->len < CANDIDATES)
        g_ptr_array_add(candidates, generate(random));
    struct timed_meter meters[] = {{.running = 1000}, {.running = 100000}};
    const struct timed_meter *end = meters + G_N_ELEMENTS(meters);
    for (struct timed_meter *timed = meters; timed < end; timed++)
        timed->meter = meter_with_runs(context, timed->running, random);
    bool started = true;
    for (int round = 0; round < ROUNDS; round++)
        for (struct timed_meter *timed = meters; timed < end; timed++)
            started &= time_round(*context, (struct job **)candidates->pdata, timed, round);
    for (struct timed_meter *timed = meters; timed < end; timed++) {
        qsort(timed->nanoseconds, ROUNDS, sizeof(double), by_value);
        printf("%d %.0f\n", timed->running, timed->nanoseconds[ROUNDS / 2]);
        meter_destroy(timed->meter);
    }
    return started ? EXIT_SUCCESS : fail("a job had to wait. Raise the policy's limits.");
}

int main(int argc, char **argv)
{
    command_start(command.name);
    char **paths = command_parse(&command, options, argc, argv);
    if (accounts < 1)
        return fail_usage("--accounts must be positive.");
    g_autoptr(GPtrArray) errors = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(conf_t) conf = slurm_conf_load(paths[1], errors);
    struct sources *sources = sources_read(paths[0], errors);
    struct site *site = sources ? site_create(sources, errors) : NULL;
    int status = site && conf
                     ? measure(&(struct context){
                           .policy = site->policy, .cluster = conf->cluster, .now = time(NULL)})
                     : fail_lines(errors);
    site_destroy(site);
    sources_destroy(sources);
    return status;
}
