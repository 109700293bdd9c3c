/* The decisions on a job that holds its nodes. */
#include "lib/gate/running.h"

#include <math.h>

struct start_decision gate_decide_start(const struct context *context, const struct claim *claim)
{
    const struct holdings *holdings = context->meter->holdings;
    struct start_decision decision = {0};
    decision.blocked = gate_blocks(context, holdings, claim, 1, false, &decision.obstacle);
    if (decision.blocked) {
        decision.obstacle.never = false; /* other nodes may do */
        return decision;
    }
    decision.audited = gate_blocks(context, holdings, claim, 1, true, &decision.obstacle);
    decision.minutes = gate_longest_time(context, claim);
    return decision;
}

/* Slurm has yet to pick the nodes that stay, so each is taken to hold an even share. */
static struct job_size shrunk(const struct job_size *whole, int64_t nodes)
{
    double kept = (double)nodes / (double)whole->nodes;
    struct job_size size = *whole;
    size.nodes = nodes;
    size.cpus = (int64_t)ceil((double)whole->cpus * kept);
    size.total_memory = (int64_t)ceil((double)whole->total_memory * kept);
    size.cores = (int64_t)ceil((double)whole->cores * kept);
    for (size_t i = 0; i < size.gpus.length; i++) {
        size.gpus.of[i].count = (int64_t)ceil((double)whole->gpus.of[i].count * kept);
        size.gpus.of[i].part *= kept;
    }
    return size;
}

struct verdict *gate_decide_resize(const struct context *context, struct run *run, int64_t nodes)
{
    if (!run->spec || nodes < 1 || nodes >= run->spec->size.nodes)
        return NULL;
    const struct policy *policy = context->policy;
    const struct job_facts *before = &run->spec->facts;
    struct run_spec after = {.facts = *before, .size = shrunk(&run->spec->size, nodes)};
    facts_set_size(&after.facts, &after.size, policy->gpu_types);
    struct claim claim = {.facts = &after.facts, .size = &after.size, .under_way = true};
    if (run->progress.limit != UNLIMITED)
        claim.minutes = MAX((run->progress.limit - run->progress.seconds) / 60, 1);

    struct obstacle obstacle;
    if (!gate_blocks_change(context, context->meter->holdings, before, &claim, &obstacle)) {
        /* No hook tells of a resize, and the room must not be given away before the next sweep. */
        if (!gate_treats_alike(policy, before, &after.facts))
            meter_foresee(context->meter, run, run_spec_create(policy, &after));
        return NULL;
    }
    g_autofree char *reason = obstacle_describe(&obstacle, policy);
    struct verdict *verdict = verdict_create();
    struct finding *fault = verdict_add(
        verdict, FINDING_FAULT, obstacle.name, false,
        "On fewer nodes, this job would come under a limit that has no room for it (%s). "
        "Keep its nodes, or try again later.",
        reason);
    fault->over_limit = true;
    return verdict;
}
