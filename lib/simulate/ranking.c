/* Jobs' priorities: our points, from the real formula and hooks, plus what priority/multifactor
 * gives for age, size and partition. */
#include <math.h>

#include "lib/lua/hooks.h"
#include "lib/priority/inputs.h"
#include "lib/simulate/state.h"

/* Unless the simulation is exact, refreshes visit about this many jobs in all, or this many for
 * each job of the workload if that is more. But they come at least every six hours. */
#define VISITS_IN_ALL 1000000
#define VISITS_PER_JOB 10
#define LONGEST_INTERVAL (6 * 3600)

#define STALE_INPUTS_MAX 4096

struct ranking {
    struct priority_cache cache;
    unsigned passes;
    int64_t interval; /* as the site has it; 0 if priorities never change */
    time_t refreshed;
    int64_t highest_job_factor;
};

static bool points_change(const struct policy *policy)
{
    for (enum factor factor = 0; factor < FACTORS; factor++)
        if (factor != FACTOR_SIZE && factor != FACTOR_TIME && policy->priority.weights[factor] > 0)
            return !policy->audit;
    return false;
}

struct ranking *ranking_create(const struct simulation *sim)
{
    const struct machine *machine = sim->machine;
    const struct policy *policy = sim->context.policy;
    struct ranking *ranking = g_new0(struct ranking, 1);
    /* A refresh also brings up to date the usage that hooks may ask for. */
    if (points_change(policy) || sim->context.hooks)
        ranking->interval = policy->priority.interval;
    else if (machine->multifactor.weight_age)
        ranking->interval = machine->multifactor.calc_period;
    ranking->highest_job_factor = 1;
    for (guint i = 0; i < machine->cluster->partitions->len; i++)
        ranking->highest_job_factor =
            MAX(ranking->highest_job_factor, machine->partitions[i].job_factor);
    return ranking;
}

void ranking_destroy(struct ranking *ranking)
{
    priority_cache_clear(&ranking->cache);
    g_free(ranking);
}

/* The formula takes a time of 0 for a job that is not eligible. */
static time_t eligible_since(const struct waiting_job *job)
{
    return MAX(job->eligible, 1);
}

/* Drops the inputs of the jobs that have left the queue. */
static void prune(struct simulation *sim)
{
    struct ranking *ranking = sim->ranking;
    struct priority_pass pass = {.number = ++ranking->passes};
    for (const GList *each = sim->waiting.head; each; each = each->next) {
        const struct waiting_job *job = each->data;
        if (job->inputs)
            priority_pass_see(&pass, job->inputs);
    }
    for (int part = 0; part < PRIORITY_CACHE_PARTS; part++)
        priority_cache_prune(&ranking->cache, &pass, part);
}

void ranking_score(struct simulation *sim, struct waiting_job *job)
{
    const struct context *context = &sim->context;
    struct priority_cache *cache = &sim->ranking->cache;
    if (cache->count > 2 * (size_t)sim->waiting.length + STALE_INPUTS_MAX)
        prune(sim);
    job->inputs = priority_cache_add(cache, context, job->job, job->owner);
    if (context->hooks && hooks_names(context->hooks, true)->len) {
        g_autoptr(verdict_t) verdict = verdict_create();
        job->inputs->extra = hooks_on_priority(context, job->job, verdict);
    }
    job->points = priority_rate(context, job->inputs, eligible_since(job)).score.points;
}

static double multifactor_size(const struct machine *machine, const struct shape *shape)
{
    double nodes = (double)shape->nodes / (double)machine->node_count;
    double cpus = (double)shape->cpus / (double)machine->cpus;
    double size = (nodes + cpus) / 2;
    if (machine->multifactor.size_relative_to_time)
        size = fmax(nodes, cpus) * 60 / (double)shape->limit;
    if (machine->multifactor.favour_small)
        size = 1 - size;
    return CLAMP(size, 0, 1);
}

int64_t ranking_priority(const struct simulation *sim, const struct queue_entry *entry)
{
    const struct multifactor_parameters *multifactor = &sim->machine->multifactor;
    double age = (double)(sim->context.now - entry->job->eligible) / (double)multifactor->max_age;
    double partition = (double)entry->shape.partition->job_factor;
    if (!multifactor->raw_partition_factor)
        partition /= (double)sim->ranking->highest_job_factor;
    double priority = (double)multifactor->weight_age * MIN(age, 1) +
                      (double)multifactor->weight_partition * partition;
    if (multifactor->weight_size)
        priority +=
            (double)multifactor->weight_size * multifactor_size(sim->machine, &entry->shape);
    /* Under an audit, the points are only reported. */
    if (!sim->context.policy->audit)
        priority += (double)entry->job->points;
    return (int64_t)CLAMP(priority - (double)entry->job->job->nice, 1, UINT32_MAX);
}

static int64_t affordable_interval(const struct simulation *sim)
{
    const struct workload *workload = sim->input->workload;
    int64_t interval = sim->ranking->interval;
    if (sim->input->exact)
        return interval;
    int64_t visits = MAX(VISITS_IN_ALL, (int64_t)workload->jobs->len * VISITS_PER_JOB);
    int64_t jobs = (int64_t)sim->waiting.length + sim->nodes->tenancies->len;
    int64_t span = MAX(workload->last, sim->context.now) - workload->first;
    return MAX(interval, MIN(jobs * span / visits, LONGEST_INTERVAL));
}

time_t ranking_due(const struct simulation *sim)
{
    /* With nothing running, every waiting job is parked, or waits for a closure to end. */
    if (!sim->ranking->interval || !sim->waiting.length || !sim->nodes->tenancies->len)
        return NEVER;
    return sim->ranking->refreshed + affordable_interval(sim);
}

void ranking_refresh(struct simulation *sim)
{
    struct ranking *ranking = sim->ranking;
    if (!ranking->interval)
        return;
    int64_t interval = affordable_interval(sim);
    if (interval > ranking->interval)
        sim->results->shortcuts.longest_refresh =
            MAX(sim->results->shortcuts.longest_refresh, interval);
    ranking->refreshed = sim->context.now;
    runs_meter(sim);
    struct priority_pass pass = {.number = ++ranking->passes};
    for (const GList *each = sim->waiting.head; each; each = each->next) {
        struct waiting_job *job = each->data;
        job->points = priority_pass_points(&sim->context, &pass, job->inputs, eligible_since(job));
        for (guint i = 0; i < job->entry_count; i++)
            job->entries[i].priority = ranking_priority(sim, &job->entries[i]);
        gating_rerank(sim, job);
        /* This keeps the time lost to a cap right for jobs that no scheduler reaches. */
        gating_catch_up(sim, job);
    }
    if (queue_sort(sim))
        sim->changed = true;
}
