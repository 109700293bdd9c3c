/* Gives a job an upper node count, where Slurm could otherwise spread it past a cap or a `max`. */
#include <inttypes.h>

#include "lib/rules/caps.h"
#include "lib/rules/judging.h"
#include "lib/util/text.h"

/* Whether Slurm, by spreading the job over more nodes, could take it past one of the maxima. */
static bool could_outgrow(const struct context *context, const struct rule *rule,
                          const struct estimate *estimate)
{
    for (guint i = 0; i < rule->maxima->len; i++) {
        const struct bound *bound = &g_array_index(rule->maxima, struct bound, i);
        if (bound->field != FIELD_NODES && bound->field != FIELD_GPUS && bound->field != FIELD_CPUS)
            continue;
        struct job spread = *estimate->job;
        spread.max_nodes = estimate->ceiling;
        struct estimate widest;
        context_estimate(context, &spread, estimate->partition, &widest);
        if (field_measure(&widest, &widest.most, bound->field) > bound->limit)
            return true;
    }
    return false;
}

/* Keeps a job that sets no upper node count to the nodes that it was judged on. */
static void rules_bound(struct judging *judging)
{
    const GPtrArray *rules = judging->context->policy->rules;
    const struct estimate *estimates = judging_estimates(judging);
    const struct rule *cause = NULL;
    int64_t nodes = 0;
    for (guint at = 0; at < judging->estimates.count; at++) {
        const struct estimate *estimate = &estimates[at];
        if (estimate->misfit.what)
            continue;
        nodes = MAX(nodes, estimate->most.nodes);
        for (guint i = 0; !cause && !estimate->bounded && i < rules->len; i++) {
            const struct rule *rule = rules->pdata[i];
            if (!rule->audit && rule->maxima->len &&
                selector_matches(&rule->selector, &estimate->facts) &&
                could_outgrow(judging->context, rule, estimate))
                cause = rule;
        }
    }
    if (!cause)
        return;
    judging->job->max_nodes = nodes;
    judging->estimates.fresh = false;
    verdict_add(judging->verdict, FINDING_REWRITE, cause->name, false,
                "Kept the job to %" PRId64 " node%s.", nodes, plural((double)nodes));
}

void sizes_bound(struct judging *judging)
{
    const struct estimate *estimates = judging_estimates(judging);
    bool settled = true;
    for (guint i = 0; i < judging->estimates.count; i++)
        settled =
            settled && estimates[i].bounded && estimates[i].least.nodes == estimates[i].most.nodes;
    if (settled)
        return;
    caps_bound(judging->context, judging->job, &judging->estimates, judging->verdict);
    rules_bound(judging);
}
