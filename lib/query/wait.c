/* Which cap or allocation a job waits for, until when, and what its owner can do. */
#include "lib/query/wait.h"

#include <string.h>

#include "lib/gate/in_the_way.h"
#include "lib/gate/order.h"
#include "lib/gate/outlook.h"
#include "lib/gate/reason.h"
#include "lib/query/statement.h"
#include "lib/query/why.h"
#include "lib/util/text.h"

#define LISTED_MAX 20

struct wait {
    const struct context *context;
    const struct queued_job *queued;
    const struct wait_facts *facts;
    const char *owner;
    struct line_standing standing;
};

static json_t *runs_to_json(const struct wait *wait, const struct obstacle *obstacle,
                            const GPtrArray *runs)
{
    const struct context *context = wait->context;
    json_t *list = json_array();
    for (guint i = 0; i < runs->len && json_array_size(list) < LISTED_MAX; i++) {
        const struct run *run = runs->pdata[i];
        const struct run_spec *spec = run->spec;
        if (wait->facts->hides_jobs && strcmp(spec->facts.user, wait->owner) != 0)
            continue;
        g_autofree char *id = job_label(run->job_id, spec->array_job_id, spec->array_task_id);
        json_array_append_new(list,
                              json_pack("{s:s, s:o, s:o, s:b, s:o}", "job", id, "user",
                                        json_text(spec->facts.user), "amount",
                                        hours_to_json(obstacle_share_of(context, obstacle, run)),
                                        "suspended", run->progress.suspended, "ends_by",
                                        instant_to_json(context, run_latest_end(run))));
    }
    return list;
}

static const char *whose_figure(const struct figure_holder *holder)
{
    if (holder->member)
        return "member";
    if (strcmp(holder->account, holder->charged) != 0)
        return "parent";
    return "account";
}

static json_t *shortfall_to_json(const struct context *context, const struct obstacle *obstacle)
{
    const struct shortfall *lack = &obstacle->shortfall;
    if (lack->cover == COVER_NO_AWARD)
        return json_pack("{s:b}", "no_award", true);
    if (lack->cover != COVER_SHORT)
        return json_object();
    const struct balance *balance = &lack->balance;
    const struct unit *unit = &obstacle->allocation->units->of[lack->unit];
    return json_pack(
        "{s:s, s:o, s:s, s:o, s:o, s:o, s:b, s:o, s:o, s:o, s:o, s:o}", "resource", unit->key,
        "label", json_text(unit->label), "figure_of", whose_figure(&lack->holder), "member",
        json_text(lack->holder.member), "period_start",
        instant_to_json(context, balance->period.start), "period_end",
        instant_to_json(context, balance->period.end), "later_period", lack->later, "granted",
        hours_to_json(balance->granted.of[lack->unit]), "used",
        hours_to_json(balance->used.of[lack->unit]), "committed",
        hours_to_json(balance->committed.of[lack->unit]), "available",
        hours_to_json(balance->available.of[lack->unit]), "needed", hours_to_json(lack->needed));
}

static json_t *figures_to_json(const struct context *context, const struct obstacle *obstacle)
{
    if (!obstacle->cap)
        return shortfall_to_json(context, obstacle);
    return json_pack("{s:s, s:o, s:o, s:o}", "resource", cap_resources[obstacle->resource].key,
                     "limit",
                     hours_to_json(cap_max(obstacle->cap, obstacle->holder)[obstacle->resource]),
                     "held", hours_to_json(obstacle->held), "needed",
                     hours_to_json(obstacle->needed));
}

static bool is_ordered(const struct obstacle *obstacle)
{
    if (obstacle->cap)
        return obstacle->cap->ordered;
    return allocation_keeps_hours(obstacle->allocation);
}

static json_t *id_to_json(uint32_t id)
{
    if (!id)
        return json_null();
    return json_integer(id);
}

static json_t *cause_to_json(const struct wait *wait, struct obstacle obstacle)
{
    if (wait->facts->hides_jobs)
        obstacle.other_job = 0;
    g_autofree char *words = obstacle_describe(&obstacle, wait->context->policy);
    json_t *object = json_pack(
        "{s:s, s:o, s:o, s:o, s:o, s:b, s:b, s:b, s:o}", "kind",
        obstacle.cap ? "cap" : "allocation", "name", json_text(obstacle.name), "holder",
        json_text(obstacle.holder), "text", json_text(words + strlen(obstacle.name) + strlen(": ")),
        "message", json_text(obstacle.message), "never", obstacle.never, "ordered",
        is_ordered(&obstacle), "kept", obstacle.kept, "kept_for", id_to_json(obstacle.other_job));
    if (!obstacle.kept) {
        g_autoptr(json_t) figures = figures_to_json(wait->context, &obstacle);
        json_object_update(object, figures);
    }
    return object;
}

/* Selects the parked jobs that wait for the same room. */
static struct parked_key same_room(const struct obstacle *obstacle)
{
    if (!obstacle->cap)
        return (struct parked_key){obstacle->name, obstacle->shortfall.holder.member,
                                   obstacle->holder, obstacle->allocation};
    struct parked_key key = {.name = obstacle->name};
    if (obstacle->cap->per == PER_ACCOUNT)
        key.account = obstacle->holder;
    else if (obstacle->cap->per == PER_USER)
        key.user = obstacle->holder;
    return key;
}

/* An array of the owner's, other than the job's own, whose tasks may take the room first. */
static uint32_t rival_array(const struct wait *wait, const struct obstacle *obstacle,
                            const GPtrArray *runs)
{
    uint32_t own = wait->queued->rank.id;
    struct parked_key key = same_room(obstacle);
    key.user = wait->owner;
    uint32_t parked = parked_count(wait->facts->parked, &key).array;
    if (is_ordered(obstacle)) {
        if (parked == wait->standing.first && parked != own)
            return parked;
        return 0;
    }
    for (guint i = 0; i < runs->len; i++) {
        const struct run_spec *spec = ((const struct run *)runs->pdata[i])->spec;
        if (spec->array_job_id && spec->array_job_id != own &&
            !strcmp(spec->facts.user, wait->owner) && wait->facts->tasks_queued(spec->array_job_id))
            return spec->array_job_id;
    }
    if (parked != own)
        return parked;
    return 0;
}

/* How many queued jobs and tasks may take the room before this job does. */
static int64_t count_rivals(const struct wait *wait, const struct obstacle *obstacle)
{
    const struct wait_facts *facts = wait->facts;
    if (is_ordered(obstacle))
        return facts->tasks_ahead + wait->standing.ahead;
    struct parked_key key = same_room(obstacle);
    int64_t parked = parked_count(facts->parked, &key).tasks;
    const struct policy *policy = wait->context->policy;
    if (!g_strcmp0(reason_name_in(facts->reason, policy), obstacle->name) ||
        !g_strcmp0(reason_second_name_in(facts->reason, policy), obstacle->name))
        parked -= facts->own_tasks;
    return facts->tasks_ahead + MAX(parked, 0);
}

/* Whether no job that is in the queue now can make the job wait past the end of its hindrances. */
static bool is_next_everywhere(const struct wait *wait, const GArray *hindrances)
{
    for (guint i = 0; i < hindrances->len; i++) {
        const struct obstacle *obstacle = &g_array_index(hindrances, struct hindrance, i).obstacle;
        if (obstacle->kept || count_rivals(wait, obstacle) ||
            (is_ordered(obstacle) && !wait->standing.is_keeper))
            return false;
    }
    return true;
}

static void add_outlook(const struct wait *wait, const GArray *hindrances, json_t *object)
{
    const struct hindrance *first = &g_array_index(hindrances, struct hindrance, 0);
    const struct obstacle *obstacle = &first->obstacle;
    g_autoptr(GPtrArray) runs = NULL;
    if (obstacle->kept)
        runs = g_ptr_array_new();
    else
        runs = obstacle_runs(wait->context, obstacle);
    uint32_t array = rival_array(wait, obstacle, runs);
    int64_t rivals = count_rivals(wait, obstacle);
    if (array && !is_ordered(obstacle))
        rivals = MAX(rivals, wait->facts->tasks_queued(array));
    time_t promised = UNLIMITED;
    if (!rivals && is_next_everywhere(wait, hindrances))
        promised = first->passes_by;
    g_autoptr(json_t) outlook = json_pack(
        "{s:o, s:I, s:o, s:o, s:I, s:o}", "jobs", runs_to_json(wait, obstacle, runs), "job_count",
        (json_int_t)runs->len, "room_by", instant_to_json(wait->context, promised), "blocked_until",
        instant_to_json(wait->context, first->passes_by), "rivals", (json_int_t)rivals,
        "array_to_hold", id_to_json(array));
    json_object_update(object, outlook);
}

static void add_whole_nodes(const struct wait *wait, const struct obstacle *obstacle,
                            json_t *object)
{
    double asked = outlook_unless_exclusive(wait->context, wait->queued, obstacle);
    if (asked < 0)
        return;
    bool by_partition = wait->queued->components->estimate.partition->exclusive;
    json_object_set_new(
        object, "whole_nodes",
        json_pack("{s:o, s:b}", "asked", hours_to_json(asked), "by_partition", by_partition));
}

static void drop_allocations(GArray *hindrances)
{
    for (guint i = hindrances->len; i-- > 0;)
        if (!g_array_index(hindrances, struct hindrance, i).obstacle.cap)
            g_array_remove_index(hindrances, i);
}

json_t *waiting_to_json(const struct context *context, struct queued_job *queued,
                        const struct wait_facts *facts)
{
    /* The time limit that an account can pay for would tell its balance. */
    int64_t minutes = 0;
    if (!facts->deferred && !facts->hides_balance)
        minutes = outlook_time_that_fits(context, queued);
    g_autoptr(GArray) hindrances = outlook_hindrances(context, queued);
    guint all = hindrances->len;
    if (facts->hides_balance)
        drop_allocations(hindrances);
    if (!hindrances->len)
        return NULL;

    struct wait wait = {context, queued, facts, queued->components->job->user,
                        order_standing(context->order, queued->id)};
    const struct obstacle *first = &g_array_index(hindrances, struct hindrance, 0).obstacle;
    json_t *object = cause_to_json(&wait, *first);
    if (facts->deferred)
        return object;
    add_outlook(&wait, hindrances, object);
    if (hindrances->len < all)
        json_object_set_new(object, "room_by", json_null());
    json_t *also = json_array();
    for (guint i = 1; i < hindrances->len; i++)
        json_array_append_new(
            also, cause_to_json(&wait, g_array_index(hindrances, struct hindrance, i).obstacle));
    json_object_set_new(object, "also", also);
    if (minutes)
        json_object_set_new(object, "time_limit_that_fits", json_string(show_time(minutes).text));
    add_whole_nodes(&wait, first, object);
    return object;
}
