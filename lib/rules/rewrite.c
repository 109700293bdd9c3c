/* The pass that applies each rule's `default`, `set`, `append` and `route`, in file order. In an
 * update, only what the update has undone or newly called for is rewritten. */
#include "lib/job/wording.h"
#include "lib/rules/append.h"
#include "lib/rules/judging.h"

static bool matches_everywhere(struct judging *judging, const struct rule *rule)
{
    const struct estimate *estimates = judging_estimates(judging);
    for (guint i = 0; i < judging->estimates.count; i++)
        if (!selector_matches(&rule->selector, &estimates[i].facts))
            return false;
    return true;
}

static void apply(struct judging *judging, const struct rule *rule, const struct field_value *value)
{
    if (field_holds(judging->job, value)) {
        if (value->field == FIELD_ACCOUNT && !rule->audit)
            judging->job->account_implied = false;
    } else {
        g_autofree char *text = describe_rewrite(value);
        verdict_add(judging->verdict, FINDING_REWRITE, rule->name, rule->audit, "%s", text);
        if (!rule->audit)
            judging_set(judging, value);
    }
    if (value->field == FIELD_PARTITION && !rule->audit)
        judging->placement = PLACED_BY_RULE;
}

static bool suits_any(const struct judging *judging, const char *partitions)
{
    struct job probe = *judging->job;
    probe.partition = (char *)partitions;
    g_autoptr(GPtrArray) named = job_partitions(&probe, judging->context->cluster);
    for (guint i = 0; i < named->len; i++)
        if (placement_suits(judging->context, &probe, named->pdata[i]))
            return true;
    return false;
}

/* Whether going to `partitions` would put whole-GPU or multi-GPU work on MIG slices. */
static bool misuses_slices(struct judging *judging, const char *partitions)
{
    const struct job_facts *facts = &judging_estimates(judging)->facts;
    if (!job_asks_gpus(judging->job))
        return false;
    bool slice_will_do = facts->gpus == 1;
    if (job_gpu_type(judging->job))
        slice_will_do = facts->mig;
    if (slice_will_do)
        return false;
    struct job probe = *judging->job;
    probe.partition = (char *)partitions;
    g_autoptr(GPtrArray) named = job_partitions(&probe, judging->context->cluster);
    for (guint i = 0; i < named->len; i++)
        if (partition_has_only_slices(named->pdata[i], judging->context->policy->gpu_types))
            return true;
    return false;
}

static bool is_open(struct judging *judging, const char *partitions)
{
    return judging->placement == PLACED_BY_NOBODY ||
           (judging->placement == PLACED_BY_OPTION && suits_any(judging, partitions));
}

/* `earlier` is the job before an update, if the rule applied to that too; else NULL. */
static void apply_default(struct judging *judging, const struct rule *rule,
                          const struct field_value *value, const struct job *earlier)
{
    if (earlier && !field_given(earlier, value->field))
        return;
    bool wanted;
    if (value->field == FIELD_PARTITION)
        wanted = is_open(judging, value->text);
    else
        wanted = !field_given(judging->job, value->field);
    if (wanted)
        apply(judging, rule, value);
}

/* `rule` is NULL if it is a hook that sets the constraint. */
void refuse_preference(struct judging *judging, const struct rule *rule)
{
    const char *name = NULL;
    if (rule)
        name = rule->name;
    struct finding *fault =
        verdict_add(judging->verdict, FINDING_FAULT, name, rule && rule->audit,
                    "The site's policy gives this job a constraint, which --prefer would replace. "
                    "Remove --prefer.");
    fault->subject = FIELD_CONSTRAINT;
}

static void guard_constraint(struct judging *judging, const struct rule *rule,
                             const struct field_value *value, const struct job *earlier)
{
    const char *prefer = judging->job->prefer;
    if (value->field == FIELD_CONSTRAINT && prefer &&
        !(earlier && !g_strcmp0(earlier->prefer, prefer)))
        refuse_preference(judging, rule);
}

static void apply_set(struct judging *judging, const struct rule *rule,
                      const struct field_value *value, const struct job *earlier)
{
    guard_constraint(judging, rule, value, earlier);
    if (!earlier) {
        apply(judging, rule, value);
        return;
    }
    /* To undo an update silently would be worse than to refuse it. */
    if (field_holds(judging->job, value) || !field_holds(earlier, value))
        return;
    struct finding *fault;
    if (rule->message)
        fault = verdict_add(judging->verdict, FINDING_FAULT, rule->name, rule->audit, "%s",
                            rule->message);
    else
        fault = verdict_add(judging->verdict, FINDING_FAULT, rule->name, rule->audit,
                            "The site's policy sets this job's %s. Leave it as it is.",
                            fields[value->field].noun);
    fault->subject = value->field;
}

/* The field with `value` added; NULL if the job has that already. */
static char *appended(const struct job *job, const struct field_value *value)
{
    if (value->field == FIELD_LICENSES)
        return licenses_with(job->licenses, value->text);
    return constraint_with(job->constraint, value->text);
}

static void apply_append(struct judging *judging, const struct rule *rule,
                         const struct field_value *value, const struct job *earlier)
{
    guard_constraint(judging, rule, value, earlier);
    if (earlier) {
        /* What the job lacked before the update is not added now. */
        g_autofree char *lacked = appended(earlier, value);
        if (lacked)
            return;
    }
    g_autofree char *text = appended(judging->job, value);
    if (text)
        apply(judging, rule, &(struct field_value){value->field, text, UNSET});
}

static void apply_route(struct judging *judging, const struct rule *rule, const struct job *earlier)
{
    struct field_value value = {FIELD_PARTITION, rule->route, UNSET};
    if (misuses_slices(judging, rule->route))
        return;
    if (rule->override)
        apply_set(judging, rule, &value, earlier);
    else if (is_open(judging, rule->route))
        apply(judging, rule, &value);
    else if (!judging->route && !rule->audit && suits_any(judging, rule->route))
        judging->route = rule;
}

typedef void action(struct judging *judging, const struct rule *rule,
                    const struct field_value *value, const struct job *earlier);

static void apply_each(struct judging *judging, const struct rule *rule, const GArray *values,
                       action *act, const struct job *earlier)
{
    /* GPUs come first, as their type and what goes with each of them depend on there being any. */
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        if (value->field == FIELD_GPUS)
            act(judging, rule, value, earlier);
    }
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        if (value->field != FIELD_GPUS)
            act(judging, rule, value, earlier);
    }
}

void rules_rewrite(struct judging *judging)
{
    const GPtrArray *rules = judging->context->policy->rules;
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *rule = rules->pdata[i];
        if (!(rule->defaults->len || rule->sets->len || rule->appends->len || rule->route) ||
            !matches_everywhere(judging, rule))
            continue;
        if (judging->job->options.explain)
            verdict_add(judging->verdict, FINDING_MATCH, rule->name, rule->audit, "%s", "");
        const struct job *earlier = NULL;
        if (judging->before && matches_everywhere(judging->before, rule))
            earlier = judging->before->job;
        apply_each(judging, rule, rule->defaults, apply_default, earlier);
        apply_each(judging, rule, rule->sets, apply_set, earlier);
        apply_each(judging, rule, rule->appends, apply_append, earlier);
        if (rule->route)
            apply_route(judging, rule, earlier);
        gpus_respell(judging);
    }
}
