/* Checks a job against each rule's `require`, `forbid`, `min`, `max` and `warn`. */
#include "lib/policy/rule_check.h"

#include <math.h>

#include "lib/job/wording.h"

static struct finding *add_fault(struct verdict *verdict, const struct rule *rule,
                                 enum field subject, const char *text)
{
    if (rule->message)
        text = rule->message;
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, rule->name, rule->audit, "%s", text);
    fault->subject = subject;
    return fault;
}

static void check_required(const struct rule *rule, const struct estimate *estimate,
                           enum field field, struct verdict *verdict)
{
    if (field_stated(estimate, field) || (field == FIELD_EXCLUSIVE && estimate->facts.exclusive))
        return;
    const char *text = fields[field].missing;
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
    if (fields[field].type != TYPE_COUNT && !field_given(estimate->job, field))
        return " (by default)";
    bool grows = field == FIELD_CPUS || field == FIELD_GPUS || field == FIELD_CPUS_PER_GPU;
    if (grows && estimate->facts.exclusive)
        return " (as it takes whole nodes)";
    return "";
}

static char *describe_excess(const struct estimate *estimate, const struct bound *bound, bool upper,
                             double figure)
{
    enum field field = bound->field;
    struct shown limit = show_figure(field, bound->limit);
    if (isinf(figure))
        return g_strdup_printf(
            "This job has no time limit, and the most allowed is %s. Add --time, "
            "for example --time=%s.",
            limit.text, limit.text);
    return g_strdup_printf("This job's %s is %s%s, and the %s allowed is %s. %s %s.",
                           fields[field].noun, show_figure(field, figure).text,
                           cause_of(estimate, field), upper ? "most" : "least", limit.text,
                           upper ? "Lower" : "Raise", fields[field].option);
}

static void check_bound(const struct rule *rule, const struct estimate *estimate,
                        const struct bound *bound, bool upper, struct verdict *verdict)
{
    enum field field = bound->field;
    double figure;
    double excess;
    if (upper) {
        figure = field_measure(estimate, &estimate->most, field);
        excess = figure - bound->limit;
    } else {
        figure = field_measure(estimate, &estimate->least, field);
        excess = bound->limit - figure;
    }
    /* Only an array has array tasks to count. */
    if (!(excess > 0) || (field == FIELD_ARRAY_TASKS && !estimate->facts.array))
        return;
    g_autofree char *text = describe_excess(estimate, bound, upper, figure);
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
            add_fault(verdict, rule, field, fields[field].present);
    }
    for (guint i = 0; i < rule->minima->len; i++)
        check_bound(rule, estimate, &g_array_index(rule->minima, struct bound, i), false, verdict);
    for (guint i = 0; i < rule->maxima->len; i++)
        check_bound(rule, estimate, &g_array_index(rule->maxima, struct bound, i), true, verdict);
    if (rule->warn)
        verdict_add(verdict, FINDING_WARNING, rule->name, rule->audit, "%s", rule->warn);
}

void rules_check(const struct policy *policy, const struct estimate *estimate,
                 struct verdict *verdict)
{
    const GPtrArray *rules = policy->rules;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = rules->pdata[i];
        if (!(rule->forbid_all || rule->required->len || rule->forbidden->len ||
              rule->minima->len || rule->maxima->len || rule->warn) ||
            !selector_matches(&rule->selector, &estimate->facts))
            continue;
        if (estimate->job->options.explain)
            verdict_add(verdict, FINDING_MATCH, rule->name, rule->audit, "%s", "");
        check_rule(rule, estimate, verdict);
    }
}
