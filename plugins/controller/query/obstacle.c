/* For `sitepolicy why`: what a job waits for, who is in its way, and until when at the latest. */
#include "plugins/controller/query/obstacle.h"

#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/runtime/state.h"

#define LISTED_MAX 20

static const char *const resource_keys[CAP_RESOURCES] = {"gpus", "nodes", "cpus", "jobs"};

/* UNLIMITED if nothing says when it will end. */
static time_t latest_end(const struct run *run)
{
    return run->progress.suspended || run->progress.limit == UNLIMITED ? UNLIMITED : run->ahead.end;
}

static int by_end(const void *left, const void *right)
{
    const struct run *a = *(const struct run *const *)left;
    const struct run *b = *(const struct run *const *)right;
    if (latest_end(a) != latest_end(b))
        return latest_end(a) < latest_end(b) ? -1 : 1;
    return a->job_id < b->job_id ? -1 : 1;
}

/* What a run takes of the resource, or has yet to spend of the currency, that the job lacks. */
static double share_of(const struct context *context, const struct obstacle *obstacle,
                       const struct run *run)
{
    const struct run_spec *spec = run->spec;
    if (obstacle->cap)
        return g_strcmp0(cap_holder(obstacle->cap, &spec->facts), obstacle->holder)
                   ? 0
                   : cap_load(context->policy, obstacle->cap, NULL, &spec->size)
                         .of[obstacle->resource];
    if (strcmp(spec->facts.account, obstacle->holder) != 0 ||
        !selector_matches(&obstacle->allocation->selector, &spec->facts))
        return 0;
    struct period period = obstacle->shortfall.balance.period;
    time_t seconds = MIN(run->ahead.end, period.end) - MAX(run->ahead.start, period.start);
    return spec->price.of[obstacle->shortfall.unit] * (double)MAX(seconds, 0) / 3600;
}

/* The first to end come first. */
static GPtrArray *runs_in_the_way(const struct context *context, const struct obstacle *obstacle)
{
    GPtrArray *runs = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, state.meter->runs);
    for (struct run *run; (run = meter_next_running(&each));)
        if (share_of(context, obstacle, run) > 0)
            g_ptr_array_add(runs, run);
    g_ptr_array_sort(runs, by_end);
    return runs;
}

static json_t *instant(const struct context *context, time_t at)
{
    return at == UNLIMITED ? json_null()
                           : json_string(show_instant(context->policy->zone, at).text);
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
        json_array_append_new(list, json_pack("{s:s, s:o, s:o, s:b, s:o}", "job", id, "user",
                                              json_text(spec->facts.user), "amount",
                                              hours_to_json(share_of(context, obstacle, run)),
                                              "suspended", run->progress.suspended, "ends_by",
                                              instant(context, latest_end(run))));
    }
    return list;
}

/* Puts the holder's runs back, the last to end first, until the job no longer fits. */
static time_t room_under_cap(const struct context *context, const struct waiting *waiting,
                             const struct obstacle *obstacle)
{
    guint cap = 0;
    g_ptr_array_find(context->policy->caps, obstacle->cap, &cap);
    struct obstacle any = *obstacle;
    any.resource = CAP_JOBS;
    g_autoptr(GPtrArray) runs = runs_in_the_way(context, &any);
    struct holdings *holdings = holdings_create(context->policy);
    time_t room = context->now;
    for (guint i = runs->len; i-- > 0;) {
        const struct run *run = runs->pdata[i];
        struct claim claim = run_spec_claim(run->spec);
        holdings_count(holdings, &claim, 1);
        if (gate_cap_blocks(context->policy, holdings, cap, waiting->claims, waiting->count,
                            &any)) {
            room = latest_end(run);
            break;
        }
    }
    holdings_destroy(holdings);
    return room;
}

/* The start of the first period in which the job could be paid for, as things stand. */
static time_t room_in_allocation(const struct context *context, const struct waiting *waiting,
                                 const struct obstacle *obstacle)
{
    struct context later = *context;
    for (int tries = 0; tries < VIEW_PERIODS / 2; tries++) {
        later.now = period_at(context->policy->zone, obstacle->allocation->period, later.now).end;
        struct obstacle then;
        if (!gate_allocation_blocks(&later, obstacle->allocation, waiting->claims, waiting->count,
                                    &then))
            return later.now;
    }
    return UNLIMITED;
}

static json_t *figures_to_json(const struct obstacle *obstacle)
{
    if (obstacle->cap)
        return json_pack("{s:s, s:o, s:o, s:o}", "resource", resource_keys[obstacle->resource],
                         "limit", hours_to_json(obstacle->cap->max[obstacle->resource]), "held",
                         hours_to_json(obstacle->held), "needed", hours_to_json(obstacle->needed));
    const struct shortfall *lack = &obstacle->shortfall;
    if (lack->cover != COVER_SHORT)
        return json_object();
    enum unit c = lack->unit;
    return json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:o}", "resource", currency_keys[c], "granted",
        hours_to_json(lack->balance.granted.of[c]), "used", hours_to_json(lack->balance.used.of[c]),
        "committed", hours_to_json(lack->balance.committed.of[c]), "available",
        hours_to_json(lack->balance.available.of[c]), "needed", hours_to_json(lack->needed));
}

json_t *obstacle_to_json(const struct context *context, const struct waiting *waiting,
                         const struct obstacle *obstacle, const char *only_user)
{
    g_autofree char *reason = obstacle_describe(obstacle, context->policy);
    json_t *object =
        json_pack("{s:s, s:o, s:o, s:o, s:o, s:b}", "kind", obstacle->cap ? "cap" : "allocation",
                  "name", json_text(obstacle->name), "holder", json_text(obstacle->holder), "text",
                  json_text(reason + strlen(obstacle->name) + strlen(": ")), "message",
                  json_text(obstacle->cap ? obstacle->cap->message : obstacle->allocation->message),
                  "never", obstacle->never);
    g_autoptr(json_t) figures = figures_to_json(obstacle);
    json_object_update(object, figures);

    bool passes = obstacle->cap ? !obstacle->never : obstacle->shortfall.cover == COVER_SHORT;
    g_autoptr(GPtrArray) runs = passes ? runs_in_the_way(context, obstacle) : g_ptr_array_new();
    json_object_set_new(object, "jobs", runs_to_json(context, obstacle, runs, only_user));
    json_object_set_new(object, "job_count", json_integer(runs->len));
    time_t room =
        !passes ? UNLIMITED
                : (obstacle->cap ? room_under_cap : room_in_allocation)(context, waiting, obstacle);
    json_object_set_new(object, "room_by", instant(context, room));
    return object;
}
