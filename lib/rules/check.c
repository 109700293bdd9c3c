/* The last pass: each rule's `require`, `forbid`, `min`, `max` and `warn`, on the final job. */
#include <inttypes.h>
#include <math.h>

#include "lib/job/wording.h"
#include "lib/rules/judging.h"
#include "lib/util/text.h"

static struct finding *add_fault(struct verdict *verdict, const struct rule *rule,
                                 enum field subject, const char *text)
{
    struct finding *fault = verdict_add(verdict, FINDING_FAULT, rule->name, rule->audit, "%s",
                                        rule->message ? rule->message : text);
    fault->subject = subject;
    return fault;
}

static void check_required(const struct rule *rule, const struct estimate *estimate,
                           enum field field, struct verdict *verdict)
{
    if (field_stated(estimate, field) || (field == FIELD_EXCLUSIVE && estimate->facts.exclusive))
        return;
    const char *text = wordings[field].missing;
    if (field == FIELD_MEMORY && field_stated(estimate, FIELD_ALL_MEMORY))
        text = "--mem=0 takes all of a node's memory. Give what the job needs, for example "
               "--mem=16G, or use --exclusive-node.";
    add_fault(verdict, rule, field, text)->too_little = true;
}

/* Why the figure is not simply one that the user typed. */
static const char *cause_of(const struct estimate *estimate, enum field field)
{
    if (fields[field].type == TYPE_SIZE && field_stated(estimate, FIELD_ALL_MEMORY))
        return " (--mem=0 is all of a node's)";
    if (fields[field].type != TYPE_COUNT)
        return field_given(estimate->job, field) ? "" : " (by default)";
    bool grows = field == FIELD_CPUS || field == FIELD_GPUS || field == FIELD_CPUS_PER_GPU;
    return grows && estimate->facts.exclusive ? " (as it takes whole nodes)" : "";
}

static void check_bound(const struct rule *rule, const struct estimate *estimate,
                        const struct bound *bound, bool upper, struct verdict *verdict)
{
    enum field field = bound->field;
    double figure = field_measure(estimate, upper ? &estimate->most : &estimate->least, field);
    double excess = upper ? figure - bound->limit : bound->limit - figure;
    /* Only an array has array tasks to count. */
    if (!(excess > 0) || (field == FIELD_ARRAY_TASKS && !estimate->facts.array))
        return;
    const struct wording *wording = &wordings[field];
    struct shown limit = show_figure(field, bound->limit);
    g_autofree char *text =
        isinf(figure)
            ? g_strdup_printf("This job has no time limit, and the most allowed is %s. Add --time, "
                              "for example --time=%s.",
                              limit.text, limit.text)
            : g_strdup_printf("This job's %s is %s%s, and the %s allowed is %s. %s %s.",
                              wording->noun, show_figure(field, figure).text,
                              cause_of(estimate, field), upper ? "most" : "least", limit.text,
                              upper ? "Lower" : "Raise", wording->option);
    struct finding *fault = add_fault(verdict, rule, field, text);
    fault->excess = excess;
    fault->too_little = !upper;
}

static void check_rule(const struct rule *rule, const struct estimate *estimate,
                       struct verdict *verdict)
{
    if (rule->forbid_all)
        add_fault(verdict, rule, FIELD_COUNT, "The site's policy does not allow this job.");
    for (guint i = 0; i < rule->required->len; i++)
        check_required(rule, estimate, g_array_index(rule->required, enum field, i), verdict);
    for (guint i = 0; i < rule->forbidden->len; i++) {
        enum field field = g_array_index(rule->forbidden, enum field, i);
        if (field_stated(estimate, field) || (field == FIELD_CONSTRAINT && estimate->job->prefer))
            add_fault(verdict, rule, field, wordings[field].present);
    }
    for (guint i = 0; i < rule->minima->len; i++)
        check_bound(rule, estimate, &g_array_index(rule->minima, struct bound, i), false, verdict);
    for (guint i = 0; i < rule->maxima->len; i++)
        check_bound(rule, estimate, &g_array_index(rule->maxima, struct bound, i), true, verdict);
    if (rule->warn)
        verdict_add(verdict, FINDING_WARNING, rule->name, rule->audit, "%s", rule->warn);
}

void rules_check(const struct judging *judging, const struct estimate *estimate,
                 struct verdict *verdict)
{
    const GPtrArray *rules = judging->context->policy->rules;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = rules->pdata[i];
        if (!(rule->forbid_all || rule->required->len || rule->forbidden->len ||
              rule->minima->len || rule->maxima->len || rule->warn) ||
            !selector_matches(&rule->selector, &estimate->facts))
            continue;
        if (judging->job->options.explain)
            verdict_add(verdict, FINDING_MATCH, rule->name, rule->audit, "%s", "");
        check_rule(rule, estimate, verdict);
    }
}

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
        job_estimate(&spread, context->cluster, estimate->partition, context->policy, &widest);
        if (field_measure(&widest, &widest.most, bound->field) > bound->limit)
            return true;
    }
    return false;
}

/* Keeps a job that sets no upper node count to the nodes that it was judged on. */
void rules_bound(struct judging *judging)
{
    const GPtrArray *rules = judging->context->policy->rules;
    const struct estimate *estimates = judging_estimates(judging);
    const struct rule *cause = NULL;
    int64_t nodes = 0;
    for (guint at = 0; at < judging->partitions; at++) {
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
    judging->fresh = false;
    verdict_add(judging->verdict, FINDING_REWRITE, cause->name, false,
                "Kept the job to %" PRId64 " node%s.", nodes, plural((double)nodes));
}
