/* The parts of the answer to `sitepolicy why`. */
#include "lib/query/why.h"

#include <math.h>

#include "lib/accounting/price.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"

json_t *instant_to_json(const struct context *context, time_t at)
{
    if (at == UNLIMITED)
        return json_null();
    return json_string(show_instant(context->policy->zone, at).text);
}

json_t *split_to_json(const char *text)
{
    json_t *list = json_array();
    g_auto(GStrv) lines = g_strsplit(or_empty(text), "\n", 0);
    for (char **line = lines; *line; line++)
        json_array_append_new(list, json_text(*line));
    return list;
}

static json_t *factors_to_json(const struct priority_policy *policy, const struct score *score)
{
    json_t *list = json_array();
    for (enum factor f = 0; f < FACTORS; f++) {
        /* These are not worked out unless they count. */
        if ((f == FACTOR_ACCOUNT_FAIRSHARE || f == FACTOR_PACE) && policy->weights[f] == 0)
            continue;
        json_array_append_new(list,
                              json_pack("{s:s, s:f, s:f, s:f}", "name", factor_names[f], "value",
                                        score->factors[f], "weight", policy->weights[f], "points",
                                        policy->weights[f] * score->factors[f]));
    }
    return list;
}

/* The figures that went into the factors. */
static json_t *basis_to_json(const struct units *units, const struct priority_policy *policy,
                             const struct rating *rating, const struct estimate *estimate)
{
    const struct candidate *candidate = &rating->candidate;
    json_t *time = json_null();
    if (candidate->time != UNLIMITED)
        time = json_integer(candidate->time);
    g_autoptr(json_t) rest = json_pack(
        "{s:f, s:o, s:o, s:I, s:f, s:I, s:I, s:I, s:I, s:o}", "shares", candidate->shares, "usage",
        hours_to_json(rating->score.usage), "half_usage", hours_to_json(rating->half), "jobs",
        (json_int_t)candidate->usage.jobs, "half_jobs", policy->half_jobs, "eligible_seconds",
        (json_int_t)candidate->eligible, "max_age_minutes", (json_int_t)policy->max_age, "cores",
        (json_int_t)estimate->least.cores, "nodes", (json_int_t)estimate->least.nodes,
        "time_minutes", time);
    json_t *basis = cost_to_json(units, &candidate->usage.used);
    json_object_update(basis, rest);
    json_object_set_new(basis, "unit", json_string(units->of[policy->unit].key));
    if (policy->weights[FACTOR_ACCOUNT_FAIRSHARE] != 0) {
        json_object_set_new(basis, "account_usage", hours_to_json(rating->score.account_usage));
        json_object_set_new(basis, "account_shares", json_real(candidate->standing.shares));
    }
    return basis;
}

json_t *rating_to_json(const struct context *context, const struct rating *rating,
                       const struct estimate *estimate, const char *hook_lines)
{
    const struct priority_policy *policy = &context->policy->priority;
    return json_pack("{s:b, s:I, s:i, s:o, s:I, s:o, s:o, s:o}", "enforced",
                     !context->policy->audit, "points", (json_int_t)rating->score.points, "base",
                     POINTS_BASE, "factors", factors_to_json(policy, &rating->score), "hook_points",
                     (json_int_t)rating->candidate.extra, "hooks", split_to_json(hook_lines),
                     "resets", instant_to_json(context, rating->period.end), "basis",
                     basis_to_json(&context->policy->units, policy, rating, estimate));
}

json_t *queued_cost_to_json(const struct context *context, const struct estimate *estimate)
{
    const struct units *units = &context->policy->units;
    struct price price = estimate_price(context->policy, estimate);
    struct amounts most =
        price_cost(&price, field_measure(estimate, &estimate->most, FIELD_TIME) * 60);
    return json_pack("{s:o, s:o}", "per_hour", cost_to_json(units, &price.per_hour), "at_most",
                     cost_to_json(units, &most));
}

/* What it has cost so far, plus its price for the seconds that it may still run or must pay for. */
static struct amounts most_of_run(const struct run *run)
{
    const struct price *price = &run->spec->price;
    double last_second = INFINITY;
    if (run->progress.limit != UNLIMITED)
        last_second = (double)run->progress.limit;
    struct amounts cost = run->cost;
    for (int unit = 0; unit < UNITS_MAX; unit++) {
        double seconds = fmax(last_second, price->minimum[unit]) - (double)run->progress.seconds;
        if (price->per_hour.of[unit] > 0 && seconds > 0)
            cost.of[unit] += price->per_hour.of[unit] * seconds / 3600;
    }
    return cost;
}

json_t *run_cost_to_json(const struct units *units, const struct run *run)
{
    json_t *cost = json_pack("{s:o}", "so_far", cost_to_json(units, &run->cost));
    if (!run->spec)
        return cost;
    struct amounts most = most_of_run(run);
    json_object_set_new(cost, "per_hour", cost_to_json(units, &run->spec->price.per_hour));
    json_object_set_new(cost, "at_most", cost_to_json(units, &most));
    return cost;
}
