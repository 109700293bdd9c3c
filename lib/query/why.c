/* The parts of the answer to `sitepolicy why`. */
#include "lib/query/why.h"

#include <math.h>
#include <string.h>

#include "lib/gate/in_the_way.h"
#include "lib/query/statement.h"
#include "lib/util/text.h"

#define LISTED_MAX 20

static json_t *instant(const struct context *context, time_t at)
{
    if (at == UNLIMITED)
        return json_null();
    return json_string(show_instant(context->policy->zone, at).text);
}

static json_t *runs_to_json(const struct context *context, const struct obstacle *obstacle,
                            const GPtrArray *runs, const char *only_user)
{
    json_t *list = json_array();
    for (guint i = 0; i < runs->len && json_array_size(list) < LISTED_MAX; i++) {
        const struct run *run = runs->pdata[i];
        const struct run_spec *spec = run->spec;
        if (only_user && strcmp(spec->facts.user, only_user) != 0)
            continue;
        g_autofree char *id = job_label(run->job_id, spec->array_job_id, spec->array_task_id);
        json_array_append_new(list,
                              json_pack("{s:s, s:o, s:o, s:b, s:o}", "job", id, "user",
                                        json_text(spec->facts.user), "amount",
                                        hours_to_json(obstacle_share_of(context, obstacle, run)),
                                        "suspended", run->progress.suspended, "ends_by",
                                        instant(context, run_latest_end(run))));
    }
    return list;
}

static json_t *figures_to_json(const struct obstacle *obstacle)
{
    if (obstacle->cap)
        return json_pack("{s:s, s:o, s:o, s:o}", "resource", cap_resources[obstacle->resource].key,
                         "limit", hours_to_json(obstacle->cap->max[obstacle->resource]), "held",
                         hours_to_json(obstacle->held), "needed", hours_to_json(obstacle->needed));
    const struct shortfall *lack = &obstacle->shortfall;
    if (lack->cover != COVER_SHORT)
        return json_object();
    int unit = lack->unit;
    return json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "resource",
        obstacle->allocation->units->of[unit].key, "member", json_text(lack->holder.member),
        "granted", hours_to_json(lack->balance.granted.of[unit]), "used",
        hours_to_json(lack->balance.used.of[unit]), "committed",
        hours_to_json(lack->balance.committed.of[unit]), "available",
        hours_to_json(lack->balance.available.of[unit]), "needed", hours_to_json(lack->needed));
}

json_t *obstacle_to_json(const struct context *context, const struct queued_job *queued,
                         const struct obstacle *obstacle, const char *only_user)
{
    g_autofree char *reason = obstacle_describe(obstacle, context->policy);

    json_t *object =
        json_pack("{s:s, s:o, s:o, s:o, s:o, s:b}", "kind", obstacle->cap ? "cap" : "allocation",
                  "name", json_text(obstacle->name), "holder", json_text(obstacle->holder), "text",
                  json_text(reason + strlen(obstacle->name) + strlen(": ")), "message",
                  json_text(obstacle->message), "never", obstacle->never);
    g_autoptr(json_t) figures = figures_to_json(obstacle);
    json_object_update(object, figures);

    g_autoptr(GPtrArray) runs = obstacle_runs(context, obstacle);
    json_object_set_new(object, "jobs", runs_to_json(context, obstacle, runs, only_user));
    json_object_set_new(object, "job_count", json_integer(runs->len));
    json_object_set_new(object, "room_by",
                        instant(context, obstacle_passes_by(context, queued, obstacle)));
    return object;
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
                     "resets", instant(context, rating->period.end), "basis",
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
