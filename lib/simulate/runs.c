/* A simulated job's submission, start and end, through the controller's own rules and meter. */
#include "lib/gate/census.h"
#include "lib/gate/order.h"
#include "lib/gate/running.h"
#include "lib/rules/judge.h"
#include "lib/simulate/state.h"

void runs_open(struct simulation *sim)
{
    const struct site *site = sim->input->site;
    struct meter *meter = meter_create(site->policy);
    /* Unlike the totals of a replay, these keep only the sum of the charges. */
    g_autoptr(GPtrArray) tables =
        usage_totals_wanted(meter->totals, sim->input->workload->first, true);
    usage_totals_install(meter->totals, tables);
    for (guint i = 0; i < meter->totals->tables->len; i++)
        usage_table_keep_all_periods(meter->totals->tables->pdata[i]);
    sim->context = (struct context){.policy = site->policy,
                                    .hooks = site->hooks,
                                    .cluster = sim->machine->cluster,
                                    .usage_source = &meter->usage_source,
                                    .meter = meter,
                                    .associations = sim->input->associations};
    if (policy_is_ordered(site->policy))
        sim->context.order = order_create(site->policy);
    if (census_is_needed(site->policy))
        sim->context.census = census_create(site->policy, NULL);
}

void runs_close(struct simulation *sim)
{
    g_clear_pointer(&sim->context.order, order_destroy);
    g_clear_pointer(&sim->context.census, census_destroy);
    meter_destroy(sim->context.meter);
}

void runs_note_shortage(struct simulation *sim, const struct allocation *allocation,
                        const struct shortfall *shortfall)
{
    if (shortfall->cover != COVER_SHORT)
        return;
    results_add_shortage(sim->results,
                         &(struct shortage){allocation->name, shortfall->holder.account,
                                            shortfall->holder.member, sim->context.now,
                                            shortfall->balance.period.end});
}

/* Neither a refusal nor a move says whose figure is short, so this asks again. */
static void find_shortages(struct simulation *sim, const struct job *job, enum exhausted action)
{
    const struct context *context = &sim->context;
    const GPtrArray *allocations = context->policy->allocations;
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    for (guint p = 0; p < partitions->len && job->account; p++) {
        struct estimate estimate;
        context_estimate(context, job, partitions->pdata[p], &estimate);
        struct spending spending = spending_of(context, &estimate);
        for (guint i = 0; i < allocations->len; i++) {
            const struct allocation *allocation = allocations->pdata[i];
            if (allocation->audit || allocation->exhausted != action ||
                !allocation_applies(allocation, &estimate.facts))
                continue;
            struct shortfall shortfall =
                allocation_shortfall(context, allocation, &spending, 1, context->now);
            runs_note_shortage(sim, allocation, &shortfall);
        }
    }
}

void runs_note_demotion(struct simulation *sim, const struct waiting_job *job)
{
    struct job at_home = *job->job;
    at_home.partition = job->home;
    find_shortages(sim, &at_home, EXHAUSTED_DEMOTE);
}

static void note_refusal(struct simulation *sim, const struct waiting_job *job,
                         const struct finding *fault)
{
    results_add_setback(sim->results, FATE_REFUSED, fault->rule, fault->text, job->next, job->end);
    if (fault->over_limit && fault->rule && policy_allocation(sim->context.policy, fault->rule))
        find_shortages(sim, job->job, EXHAUSTED_REJECT);
}

bool runs_judge(struct simulation *sim, struct waiting_job *job, const struct past_request *request)
{
    struct submission submission = {.default_account = request->default_account,
                                    .default_qos = request->default_qos};
    g_autoptr(verdict_t) verdict = judge_submission(&sim->context, &submission, job->job);
    const struct finding *fault = verdict_refusal(verdict);
    if (fault) {
        note_refusal(sim, job, fault);
        return false;
    }
    job->job->id = job->first + 1;
    job_ensure_account(sim->context.policy, job->job);
    /* Slurm's record names the default partition, and so a job can be demoted from it. */
    const struct partition *usual = sim->context.cluster->default_partition;
    if (!job->job->partition && usual)
        job->job->partition = g_strdup(usual->name);
    job->home = g_steal_pointer(&verdict->demoted_from);
    if (job->home)
        runs_note_demotion(sim, job);
    return true;
}

static GStrv node_names(const struct machine *machine, const struct tenancy *tenancy)
{
    GStrv names = g_new0(char *, tenancy->count + 1);
    for (size_t i = 0; i < tenancy->count; i++)
        names[i] = g_strdup(machine->nodes[tenancy->parts[i].node].name);
    return names;
}

bool runs_begin(struct simulation *sim, struct waiting_job *job, const struct estimate *estimate,
                const struct job_size *size, const struct tenancy *tenancy)
{
    const struct context *context = &sim->context;
    struct run_spec model = {.job_id = job->next + 1,
                             .start = context->now,
                             .facts = estimate->facts,
                             .size = *size,
                             .nodes = node_names(sim->machine, tenancy)};
    facts_set_size(&model.facts, size, context->policy->gpu_types);
    struct run_spec *spec = run_spec_create(context->policy, &model);
    struct claim claim = run_spec_claim(spec);
    struct start_decision decision = gate_decide_start(context, &claim);
    if (decision.blocked) {
        gating_park(sim, job, &decision.obstacle);
        run_spec_unref(spec);
        return false;
    }
    struct run_progress progress = {.until = context->now, .limit = UNLIMITED};
    if (decision.minutes != UNLIMITED)
        progress.limit = decision.minutes * 60;
    meter_advance(context->meter, meter_begin(context->meter, spec), progress, context->now);
    holders_note_run(sim, &spec->facts, false);
    return true;
}

static struct run_progress progress_of(const struct run *run, time_t now)
{
    struct run_progress progress = run->progress;
    progress.seconds = now - run->start;
    progress.until = now;
    return progress;
}

/* The controller learns of a refund from the ledger. There is none here, so the run's cost is
 * charged once more, with the other sign. */
static void refund(struct meter *meter, const struct run *run, struct run_progress progress)
{
    struct price back = run->spec->price;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        back.per_hour.of[unit] = -back.per_hour.of[unit];
    progress.ended = false;
    struct charged_run charged = {&run->spec->facts, &back, run->start};
    meter_charge_past(meter, &charged, progress, progress.seconds, false);
    if (!end_state_ran(progress.state, progress.seconds))
        return;
    for (guint i = 0; i < meter->totals->tables->len; i++)
        usage_table_top_up(meter->totals->tables->pdata[i], &charged, progress.seconds);
}

void runs_end(struct simulation *sim, const struct running_job *running)
{
    struct meter *meter = sim->context.meter;
    struct run *run = meter_run(meter, running->index + 1);
    holders_note_run(sim, &run->spec->facts, true);
    struct run_progress progress = progress_of(run, sim->context.now);
    progress.ended = true;
    progress.state = workload_job(sim->input->workload, running->index)->state;
    if (sim->context.policy->refunds[progress.state])
        refund(meter, run, progress);
    meter_advance(meter, run, progress, sim->context.now);
    /* There is no ledger to hand it to, and no need to remember it. */
    g_ptr_array_set_size(meter->segments, 0);
    meter_revoke(meter, run);
}

void runs_meter(struct simulation *sim)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, sim->context.meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        meter_advance(sim->context.meter, run, progress_of(run, sim->context.now),
                      sim->context.now);
}
