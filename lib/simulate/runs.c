/* A simulated job's submission, start and end, through the controller's own rules and meter. */
#include "lib/gate/queued.h"
#include "lib/gate/running.h"
#include "lib/rules/judge.h"
#include "lib/simulate/state.h"

void runs_open(struct simulation *sim)
{
    const struct site *site = sim->input->site;
    struct meter *meter = meter_create(site->policy);
    /* Unlike the totals of a replay, these keep only the sum of the charges. */
    g_autoptr(GPtrArray) tables = usage_totals_wanted(meter->totals, sim->input->workload->first, true);
    usage_totals_install(meter->totals, tables);
    for (guint i = 0; i < meter->totals->tables->len; i++)
        usage_table_keep_all_periods(meter->totals->tables->pdata[i]);
    sim->context = (struct context){.policy = site->policy,
                                    .hooks = site->hooks,
                                    .cluster = sim->machine->cluster,
                                    .usage_source = &meter->usage_source,
                                    .meter = meter,
                                    .associations = sim->input->associations};
}

void runs_close(struct simulation *sim)
{
    meter_destroy(sim->context.meter);
}

void runs_note_shortage(struct simulation *sim, const struct allocation *allocation,
                        const char *account)
{
    const struct context *context = &sim->context;
    struct balance balance;
    if (allocation_balance(context->usage_source, allocation, account, context->now, &balance))
        results_add_shortage(sim->results, allocation->name, account, context->now,
                             balance.period.end);
}

void runs_note_demotion(struct simulation *sim, const char *home, const char *account)
{
    const GPtrArray *allocations = sim->context.policy->allocations;
    g_auto(GStrv) partitions = g_strsplit(home, ",", -1);
    for (guint i = 0; i < allocations->len; i++) {
        const struct allocation *allocation = allocations->pdata[i];
        for (GStrv name = partitions; *name && !allocation->audit; name++) {
            if (g_hash_table_contains(allocation->demote_to, *name)) {
                runs_note_shortage(sim, allocation, account);
                return;
            }
        }
    }
}

static void note_refusal(struct simulation *sim, const struct waiting_job *job,
                         const struct finding *fault)
{
    results_add_setback(sim->results, FATE_REFUSED, fault->rule, fault->text, job->next, job->end);
    if (!fault->over_limit || !fault->rule)
        return;
    const struct allocation *allocation = policy_allocation(sim->context.policy, fault->rule);
    if (allocation && allocation->exhausted == EXHAUSTED_REJECT)
        runs_note_shortage(sim, allocation, job->job->account);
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
        runs_note_demotion(sim, job->home, job->job->account);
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
    gating_note_run(sim, &spec->facts, false);
    return true;
}

static void advance(const struct context *context, struct run *run, bool ended)
{
    struct run_progress progress = run->progress;
    progress.seconds = context->now - run->start;
    progress.until = context->now;
    progress.ended = ended;
    meter_advance(context->meter, run, progress, context->now);
}

void runs_end(struct simulation *sim, const struct running_job *running)
{
    struct meter *meter = sim->context.meter;
    struct run *run = meter_run(meter, running->index + 1);
    gating_note_run(sim, &run->spec->facts, true);
    advance(&sim->context, run, true);
    /* There is no ledger to hand it to, and no need to remember it. */
    g_ptr_array_set_size(meter->segments, 0);
    meter_revoke(meter, run);
}

void runs_meter(struct simulation *sim)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, sim->context.meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        advance(&sim->context, run, false);
}
