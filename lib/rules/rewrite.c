/* The first pass: each rule's `default`, `set`, `append` and `route`, in file order. In an update,
 * only what the update has undone or newly called for is rewritten. */
#include <string.h>

#include "lib/job/wording.h"
#include "lib/rules/judging.h"

static bool matches_everywhere(struct judging *judging, const struct rule *rule)
{
    const struct estimate *estimates = judging_estimates(judging);
    for (guint i = 0; i < judging->partitions; i++)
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
    bool typed = job_gpu_type(judging->job) != NULL;
    if (!job_asks_gpus(judging->job) || (typed ? facts->mig : facts->gpus == 1))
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
    if (value->field == FIELD_PARTITION ? is_open(judging, value->text)
                                        : !field_given(judging->job, value->field))
        apply(judging, rule, value);
}

/* `rule` is NULL if it is a hook that sets the constraint. */
void refuse_preference(struct judging *judging, const struct rule *rule)
{
    verdict_add(judging->verdict, FINDING_FAULT, rule ? rule->name : NULL, rule && rule->audit,
                "The site's policy gives this job a constraint, which --prefer would replace. "
                "Remove --prefer.")
        ->subject = FIELD_CONSTRAINT;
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
    struct finding *fault =
        rule->message ? verdict_add(judging->verdict, FINDING_FAULT, rule->name, rule->audit, "%s",
                                    rule->message)
                      : verdict_add(judging->verdict, FINDING_FAULT, rule->name, rule->audit,
                                    "The site's policy sets this job's %s. Leave it as it is.",
                                    fields[value->field].noun);
    fault->subject = value->field;
}

static bool has_feature(const char *constraint, const char *feature)
{
    size_t length = strlen(feature);
    /* Slurm reads from left to right, so only what follows the last alternative must hold. */
    const char *choice = strrchr(constraint, '|');
    if (g_str_has_suffix(constraint, feature) && strchr(feature, '|'))
        choice = NULL;
    for (const char *at = choice ? choice : constraint; (at = strstr(at, feature)); at++)
        if ((at == constraint || strchr("&,", at[-1])) && strchr("&,", at[length]))
            return true;
    return false;
}

static bool has_license(const char *licenses, const char *license)
{
    size_t length = strcspn(license, ":");
    int64_t wanted = license[length] ? g_ascii_strtoll(license + length + 1, NULL, 10) : 1;
    for (const char *at = licenses; at; at = strchr(at, ',')) {
        at += *at == ',';
        if (!strncmp(at, license, length) && strchr(":,", at[length]) &&
            (at[length] == ':' ? g_ascii_strtoll(at + length + 1, NULL, 10) : 1) >= wanted)
            return true;
    }
    return false;
}

/* The field with `value` added; NULL if the job has that already. */
static char *appended(const struct job *job, const struct field_value *value)
{
    if (value->field == FIELD_LICENSES) {
        if (!job->licenses)
            return g_strdup(value->text);
        GString *all = g_string_new(job->licenses);
        g_auto(GStrv) each = g_strsplit(value->text, ",", -1);
        for (char **license = each; *license; license++)
            if (!has_license(job->licenses, *license))
                g_string_append_printf(all, ",%s", *license);
        return g_string_free(all, all->len == strlen(job->licenses));
    }
    if (!job->constraint)
        return g_strdup(value->text);
    g_autofree char *added = strchr(value->text, '|') && !strpbrk(value->text, "([")
                                 ? g_strdup_printf("(%s)", value->text)
                                 : g_strdup(value->text);
    if (!strcmp(job->constraint, value->text) || has_feature(job->constraint, added))
        return NULL;
    bool bare = strchr(job->constraint, '|') && !strpbrk(job->constraint, "([");
    return g_strdup_printf("%s%s%s&%s", bare ? "(" : "", job->constraint, bare ? ")" : "", added);
}

static void apply_append(struct judging *judging, const struct rule *rule,
                         const struct field_value *value, const struct job *earlier)
{
    guard_constraint(judging, rule, value, earlier);
    g_autofree char *lacked = earlier ? appended(earlier, value) : NULL;
    g_autofree char *text = lacked ? NULL : appended(judging->job, value);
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
    for (int gpus = 1; gpus >= 0; gpus--) {
        for (guint i = 0; i < values->len; i++) {
            const struct field_value *value = &g_array_index(values, struct field_value, i);
            if ((value->field == FIELD_GPUS) == gpus)
                act(judging, rule, value, earlier);
        }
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
        const struct job *earlier = judging->before && matches_everywhere(judging->before, rule)
                                        ? judging->before->job
                                        : NULL;
        apply_each(judging, rule, rule->defaults, apply_default, earlier);
        apply_each(judging, rule, rule->sets, apply_set, earlier);
        apply_each(judging, rule, rule->appends, apply_append, earlier);
        if (rule->route)
            apply_route(judging, rule, earlier);
        gpus_respell(judging);
    }
}
