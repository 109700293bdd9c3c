/* Finds conditions that no job can meet, and rules that contradict each other. */
#include <string.h>

#include "lib/rules/wording.h"
#include "lib/util/text.h"
#include "tools/offline/review.h"

static void visit_list(struct review *review, const char *key, const GPtrArray *list, size_t offset,
                       void (*visit)(struct review *, const char *, const struct selector *))
{
    for (guint i = 0; i < list->len; i++) {
        g_autofree char *path = g_strdup_printf("%s[%u]", key, i);
        visit(review, path, G_STRUCT_MEMBER_P(list->pdata[i], offset));
    }
}

void review_selectors(struct review *review,
                      void (*visit)(struct review *, const char *path, const struct selector *))
{
    const struct policy *policy = review->site->policy;
    visit_list(review, "rules", policy->rules, offsetof(struct rule, selector), visit);
    visit_list(review, "caps", policy->caps, offsetof(struct cap, selector), visit);
    visit_list(review, "allocations", policy->allocations, offsetof(struct allocation, selector),
               visit);
    visit_list(review, "rates", policy->rates, offsetof(struct rate, selector), visit);
}

/* Whether each job that meets `narrow` is sure to meet `wide`. */
static bool clause_covers(const struct clause *wide, const struct clause *narrow)
{
    if (!wide->globs)
        return wide->min <= narrow->min && wide->max >= narrow->max;
    for (GStrv glob = narrow->globs; *glob; glob++)
        if (!(glob_is_literal(*glob) ? globs_match(wide->globs, *glob, false)
                                     : g_strv_contains((const char *const *)wide->globs, *glob)))
            return false;
    return true;
}

static bool condition_covers(const GArray *wide, const GArray *narrow)
{
    for (guint i = 0; i < wide->len; i++) {
        const struct clause *clause = &g_array_index(wide, struct clause, i);
        const struct clause *other = condition_clause(narrow, clause->field);
        if (!other || !clause_covers(clause, other))
            return false;
    }
    return true;
}

/* A NULL `narrow` is all jobs. */
static bool conditions_cover(const GPtrArray *wide, const GPtrArray *narrow)
{
    for (guint i = 0; i < (narrow ? narrow->len : 1); i++) {
        bool covered = false;
        for (guint j = 0; wide && !covered && j < wide->len; j++)
            covered = condition_covers(wide->pdata[j], narrow ? narrow->pdata[i] : NULL);
        if (!covered)
            return false;
    }
    return true;
}

static bool selector_covers(const struct selector *wide, const struct selector *narrow)
{
    return !strcmp(wide->key, narrow->key) ||
           (!wide->unless && (!wide->when || conditions_cover(wide->when, narrow->when)));
}

static void review_condition(struct review *review, const char *path, const char *key,
                             const GArray *clauses)
{
    for (guint i = 0; i < clauses->len; i++) {
        const struct clause *clause = &g_array_index(clauses, struct clause, i);
        enum field field = clause->field;
        if (clause->min > clause->max)
            add_line(review->errors, "%s: %s.%s.%s: can never match: its min is above its max.",
                     review->file, path, key, fields[field].name);
        else if (!clause->max && (field == FIELD_NODES || field == FIELD_CPUS))
            add_line(review->errors, "%s: %s.%s.%s: can never match: each job has at least 1.",
                     review->file, path, key, fields[field].name);
    }
    const struct clause *gpus = condition_clause(clauses, FIELD_GPUS);
    const struct clause *mig = condition_clause(clauses, FIELD_MIG);
    if (gpus && !gpus->max && ((mig && mig->min) || condition_clause(clauses, FIELD_GPU_TYPE)))
        add_line(review->errors,
                 "%s: %s.%s: can never match: a job with no GPUs has no slice and no GPU type.",
                 review->file, path, key);
}

static void review_selector(struct review *review, const char *path,
                            const struct selector *selector)
{
    for (guint i = 0; selector->when && i < selector->when->len; i++)
        review_condition(review, path, "when", selector->when->pdata[i]);
    for (guint i = 0; selector->unless && i < selector->unless->len; i++)
        review_condition(review, path, "unless", selector->unless->pdata[i]);
    if (conditions_cover(selector->unless, selector->when))
        add_line(review->errors,
                 "%s: %s: can never match: \"unless\" exempts every job that it would apply to.",
                 review->file, path);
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

static void review_against_rule(struct review *review, const struct given *given,
                                const struct rule *other)
{
    const struct bound *min = find_bound(other->minima, given->field);
    const struct bound *max = find_bound(other->maxima, given->field);
    const struct bound *broken = max && given->number > max->limit   ? max
                                 : min && given->number < min->limit ? min
                                                                     : NULL;
    const struct selector *own = &given->rule->selector;
    const struct selector *theirs = &other->selector;
    if (!broken || conditions_cover(theirs->unless, own->when) ||
        (own->when && moves_out_of(given->rule, theirs->when)))
        return;
    bool always = selector_covers(theirs, own) ||
                  (given->alone && (!theirs->when || conditions_cover(theirs->when, own->when)));
    if (always || (given->alone && !own->when && !own->unless))
        add_line(always && !other->audit && !given->rule->audit ? review->errors : review->warnings,
                 "%s: %s: %s is %s of %s in the rule \"%s\", which would refuse the job.",
                 review->file, given->place, show_figure(given->field, given->number).text,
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

static void review_against_partitions(struct review *review, const struct given *given)
{
    const GPtrArray *partitions = review->conf->cluster->partitions;
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (partition->max_time != UNSET && given->number > (double)partition->max_time &&
            may_apply_in(&given->rule->selector, partition->name))
            add_line(review->warnings, "%s: %s: %s is above the partition %s's MaxTime of %s.",
                     review->file, given->place, show_figure(FIELD_TIME, given->number).text,
                     partition->name, show_time(partition->max_time).text);
    }
}

static void review_values(struct review *review, guint index, bool defaults)
{
    const GPtrArray *rules = review->site->policy->rules;
    const struct rule *rule = rules->pdata[index];
    const GArray *values = defaults ? rule->defaults : rule->sets;
    for (guint v = 0; v < values->len; v++) {
        const struct field_value *value = &g_array_index(values, struct field_value, v);
        g_autofree char *place = g_strdup_printf(
            "rules[%u].%s.%s", index, defaults ? "default" : "set", fields[value->field].name);
        struct given given = {rule, place, value->field, (double)value->number, true};
        for (guint i = 0; i < rules->len; i++) {
            const struct rule *other = rules->pdata[i];
            if (i == index || other->audit != rule->audit)
                continue;
            bool earlier = i < index && gives(other->defaults, value->field);
            given.alone = given.alone && !earlier && !gives(other->sets, value->field);
            if (defaults && earlier && selector_covers(&other->selector, &rule->selector))
                add_line(review->warnings,
                         "%s: %s: is never used, as the rule \"%s\" gives its default first. Put "
                         "the narrower rule above the wider one.",
                         review->file, place, other->name);
        }
        if (value->field == FIELD_MEMORY && !value->number) /* all of a node's */
            continue;
        for (guint i = 0; i < rules->len; i++)
            review_against_rule(review, &given, rules->pdata[i]);
        if (value->field == FIELD_TIME && given.alone && review->conf && !rule->override &&
            !gives(rule->sets, FIELD_PARTITION))
            review_against_partitions(review, &given);
    }
}

static void review_checks(struct review *review, guint index)
{
    const GPtrArray *rules = review->site->policy->rules;
    const struct rule *rule = rules->pdata[index];
    for (guint i = 0; i < rules->len; i++) {
        const struct rule *other = rules->pdata[i];
        if (!selector_covers(&other->selector, &rule->selector) &&
            !selector_covers(&rule->selector, &other->selector))
            continue;
        GPtrArray *lines = rule->audit == other->audit ? review->errors : review->warnings;
        for (guint b = 0; b < rule->minima->len; b++) {
            const struct bound *min = &g_array_index(rule->minima, struct bound, b);
            const struct bound *max = find_bound(other->maxima, min->field);
            if (max && min->limit > max->limit)
                add_line(lines,
                         "%s: rules[%u].min.%s: %s is above the maximum of %s in the rule \"%s\", "
                         "so no job can meet both.",
                         review->file, index, fields[min->field].name,
                         show_figure(min->field, min->limit).text,
                         show_figure(min->field, max->limit).text, other->name);
        }
        for (guint r = 0; r < rule->required->len; r++)
            for (guint f = 0; f < other->forbidden->len; f++)
                if (g_array_index(rule->required, enum field, r) ==
                    g_array_index(other->forbidden, enum field, f))
                    add_line(lines,
                             "%s: rules[%u].require: the rule \"%s\" forbids %s, so no job can "
                             "meet both.",
                             review->file, index, other->name,
                             fields[g_array_index(rule->required, enum field, r)].name);
    }
}

static void review_rates(struct review *review)
{
    const GPtrArray *rates = review->site->policy->rates;
    for (guint i = 1; i < rates->len; i++) {
        const struct rate *rate = rates->pdata[i];
        guint first = 0;
        while (!selector_covers(&((struct rate *)rates->pdata[first])->selector, &rate->selector))
            first++;
        if (first < i)
            add_line(review->warnings,
                     "%s: rates[%u]: is never used, as rates[%u] matches its jobs first.",
                     review->file, i, first);
    }
}

void review_logic(struct review *review)
{
    const struct policy *policy = review->site->policy;
    review_selectors(review, review_selector);
    for (guint i = 0; i < policy->rules->len; i++) {
        review_values(review, i, true);
        review_values(review, i, false);
        review_checks(review, i);
    }
    review_rates(review);
    if (policy->priority.weights[FACTOR_ALLOCATION] > 0 && !policy->allocations->len)
        add_line(review->warnings,
                 "%s: priority.weights.allocation: has no effect, as there are no allocations.",
                 review->file);
}
