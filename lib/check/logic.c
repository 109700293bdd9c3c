/* Finds conditions that no job can meet, and rules that contradict each other. */
#include <string.h>

#include "lib/check/parts.h"
#include "lib/job/wording.h"

static void check_condition(struct check *check, const char *path, const char *key,
                            const GArray *clauses)
{
    for (guint i = 0; i < clauses->len; i++) {
        const struct clause *clause = &g_array_index(clauses, struct clause, i);
        enum field field = clause->field;
        if (clause->min > clause->max)
            check_add(check, check->errors, "%s.%s.%s: can never match: its min is above its max.",
                      path, key, fields[field].name);
        else if (!clause->max && (field == FIELD_NODES || field == FIELD_CPUS))
            check_add(check, check->errors, "%s.%s.%s: can never match: each job has at least 1.",
                      path, key, fields[field].name);
    }
    const struct clause *gpus = condition_clause(clauses, FIELD_GPUS);
    const struct clause *mig = condition_clause(clauses, FIELD_MIG);
    if (gpus && !gpus->max && ((mig && mig->min) || condition_clause(clauses, FIELD_GPU_TYPE)))
        check_add(check, check->errors,
                  "%s.%s: can never match: a job with no GPUs has no slice and no GPU type.", path,
                  key);
}

static void check_selector(struct check *check, const char *path, const struct selector *selector)
{
    for (guint i = 0; selector->when && i < selector->when->len; i++)
        check_condition(check, path, "when", selector->when->pdata[i]);
    for (guint i = 0; selector->unless && i < selector->unless->len; i++)
        check_condition(check, path, "unless", selector->unless->pdata[i]);
    if (conditions_cover(check, selector->unless, selector->when))
        check_add(check, check->errors,
                  "%s: can never match: \"unless\" exempts every job that it would apply to.",
                  path);
}

static const struct bound *find_bound(const GArray *bounds, enum field field)
{
    for (guint i = 0; i < bounds->len; i++)
        if (g_array_index(bounds, struct bound, i).field == field)
            return &g_array_index(bounds, struct bound, i);
    return NULL;
}

static bool gives(const GArray *values, enum field field)
{
    for (guint i = 0; i < values->len; i++)
        if (g_array_index(values, struct field_value, i).field == field)
            return true;
    return false;
}

/* A number that a rule's `default` or `set` gives. */
struct given {
    const struct rule *rule;
    const char *place;
    enum field field;
    double number;
    bool alone; /* no other rule gives the field a value, so every job that matches gets this */
};

/* Whether the rule may take a job out of these conditions, by setting a field that they look at. */
static bool moves_out_of(const struct rule *rule, const GPtrArray *conditions)
{
    for (guint i = 0; conditions && i < conditions->len; i++) {
        const GArray *clauses = conditions->pdata[i];
        for (guint j = 0; j < clauses->len; j++) {
            enum field field = g_array_index(clauses, struct clause, j).field;
            if (gives(rule->sets, field) || (field == FIELD_PARTITION && rule->override))
                return true;
        }
    }
    return false;
}

static void check_against_rule(struct check *check, const struct given *given,
                               const struct rule *other)
{
    const struct bound *min = find_bound(other->minima, given->field);
    const struct bound *max = find_bound(other->maxima, given->field);
    const struct bound *broken = NULL;
    if (max && given->number > max->limit)
        broken = max;
    else if (min && given->number < min->limit)
        broken = min;
    const struct selector *own = &given->rule->selector;
    const struct selector *theirs = &other->selector;
    if (!broken || conditions_cover(check, theirs->unless, own->when) ||
        (own->when && moves_out_of(given->rule, theirs->when)))
        return;
    if (check->effort < 0) /* the exemptions above may have been missed */
        return;
    bool always =
        selector_covers(check, theirs, own) ||
        (given->alone && (!theirs->when || conditions_cover(check, theirs->when, own->when)));
    if (always || (given->alone && !own->when && !own->unless))
        check_add(check, check_lines(check, always && !other->audit && !given->rule->audit),
                  "%s: %s is %s of %s in the rule \"%s\", which would refuse the job.",
                  given->place, show_figure(given->field, given->number).text,
                  broken == max ? "above the maximum" : "below the minimum",
                  show_figure(given->field, broken->limit).text, other->name);
}

static bool may_apply_in(const struct selector *selector, const char *partition)
{
    bool applies = !selector->when;
    for (guint i = 0; !applies && i < selector->when->len; i++) {
        const struct clause *clause = condition_clause(selector->when->pdata[i], FIELD_PARTITION);
        applies = clause && globs_match(clause->globs, partition, false);
    }
    return applies && !selector->unless;
}

static void check_against_partitions(struct check *check, const struct given *given)
{
    const GPtrArray *partitions = check->facts->cluster->partitions;
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (partition->max_time != UNSET && given->number > (double)partition->max_time &&
            may_apply_in(&given->rule->selector, partition->name))
            check_add(check, check->warnings, "%s: %s is above the partition %s's MaxTime of %s.",
                      given->place, show_figure(FIELD_TIME, given->number).text, partition->name,
                      show_time(partition->max_time).text);
    }
}

static void check_values(struct check *check, guint index, bool defaults)
{
    const GPtrArray *rules = check->policy->rules;
    const struct rule *rule = rules->pdata[index];
    const GArray *values = rule->sets;
    const char *key = "set";
    if (defaults) {
        values = rule->defaults;
        key = "default";
    }
    for (guint v = 0; v < values->len; v++) {
        const struct field_value *value = &g_array_index(values, struct field_value, v);
        g_autofree char *place =
            g_strdup_printf("rules[%u].%s.%s", index, key, fields[value->field].name);
        struct given given = {rule, place, value->field, (double)value->number, true};
        for (guint i = 0; i < rules->len; i++) {
            const struct rule *other = rules->pdata[i];
            if (i == index || other->audit != rule->audit)
                continue;
            bool earlier = i < index && gives(other->defaults, value->field);
            given.alone = given.alone && !earlier && !gives(other->sets, value->field);
            if (defaults && earlier && selector_covers(check, &other->selector, &rule->selector))
                check_add(check, check->warnings,
                          "%s: is never used, as the rule \"%s\" gives its default first. Put "
                          "the narrower rule above the wider one.",
                          place, other->name);
        }
        if (value->field == FIELD_MEMORY && !value->number) /* all of a node's */
            continue;
        for (guint i = 0; i < rules->len; i++)
            check_against_rule(check, &given, rules->pdata[i]);
        if (value->field == FIELD_TIME && given.alone && check->facts->cluster && !rule->override &&
            !gives(rule->sets, FIELD_PARTITION))
            check_against_partitions(check, &given);
    }
}

/* This costs far more than comparing two limits, so ask it last. */
static bool one_covers_other(struct check *check, const struct rule *a, const struct rule *b)
{
    return selector_covers(check, &a->selector, &b->selector) ||
           selector_covers(check, &b->selector, &a->selector);
}

static void check_requirements(struct check *check, guint index)
{
    const GPtrArray *rules = check->policy->rules;
    const struct rule *rule = rules->pdata[index];
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *other = rules->pdata[i];
        GPtrArray *lines = check_lines(check, rule->audit == other->audit);
        for (guint b = 0; b < rule->minima->len; b++) {
            const struct bound *min = &g_array_index(rule->minima, struct bound, b);
            const struct bound *max = find_bound(other->maxima, min->field);
            if (max && min->limit > max->limit && one_covers_other(check, rule, other))
                check_add(check, lines,
                          "rules[%u].min.%s: %s is above the maximum of %s in the rule \"%s\", "
                          "so no job can meet both.",
                          index, fields[min->field].name, show_figure(min->field, min->limit).text,
                          show_figure(min->field, max->limit).text, other->name);
        }
        for (guint r = 0; r < rule->required->len; r++)
            for (guint f = 0; f < other->forbidden->len; f++)
                if (g_array_index(rule->required, enum field, r) ==
                        g_array_index(other->forbidden, enum field, f) &&
                    one_covers_other(check, rule, other))
                    check_add(check, lines,
                              "rules[%u].require: the rule \"%s\" forbids %s, so no job can "
                              "meet both.",
                              index, other->name,
                              fields[g_array_index(rule->required, enum field, r)].name);
    }
}

static void check_route(struct check *check, guint index)
{
    const GPtrArray *rules = check->policy->rules;
    const struct rule *rule = rules->pdata[index];
    for (guint i = 0; rule->route && !rule->override && i < index; i++) {
        const struct rule *other = rules->pdata[i];
        /* A route to slices passes over some jobs, so only equal conditions are sure to clash. */
        if (other->route && other->audit == rule->audit &&
            !strcmp(other->selector.key, rule->selector.key)) {
            check_add(check, check->warnings,
                      "rules[%u].route: the rule \"%s\" routes the same jobs first.", index,
                      other->name);
            return;
        }
    }
}

static void check_rates(struct check *check)
{
    const GPtrArray *rates = check->policy->rates;
    for (guint i = 1; i < rates->len; i++) {
        const struct rate *rate = rates->pdata[i];
        guint first = 0;
        while (!selector_covers(check, &((struct rate *)rates->pdata[first])->selector,
                                &rate->selector))
            first++;
        if (first < i)
            check_add(check, check->warnings,
                      "rates[%u]: is never used, as rates[%u] matches its jobs first.", i, first);
    }
}

void check_logic(struct check *check)
{
    const struct policy *policy = check->policy;
    check_each_selector(check, check_selector);
    for (guint i = 0; i < policy->rules->len; i++) {
        check_values(check, i, true);
        check_values(check, i, false);
        check_requirements(check, i);
        check_route(check, i);
    }
    check_rates(check);
    if (policy->priority.weights[FACTOR_ALLOCATION] > 0 && !policy->allocations->len)
        check_add(check, check->warnings,
                  "priority.weights.allocation: has no effect, as there are no allocations.");
    if (policy->priority.weights[FACTOR_PACE] > 0 && !policy->allocations->len)
        check_add(check, check->warnings,
                  "priority.weights.pace: has no effect, as there are no allocations.");
    if (g_hash_table_size(policy->priority.shares) &&
        policy->priority.weights[FACTOR_FAIRSHARE] <= 0)
        check_add(check, check->warnings,
                  "priority.shares: has no effect, as fairshare has no weight.");
}
