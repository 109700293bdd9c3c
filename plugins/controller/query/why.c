/* The answer to `sitepolicy why`: all that the controller knows of one job. */
#include <math.h>
#include <string.h>

#include "lib/query/statement.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/priority/rating.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/query/obstacle.h"
#include "plugins/controller/query/queue.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/slurm/notes.h"

static job_record_t *find_named_job(const struct job_name *name)
{
    if (name->task != UNSET)
        return find_job_array_rec(name->id, (uint32_t)name->task);
    if (name->component != UNSET)
        return find_het_job_record(name->id, (uint32_t)name->component);
    return find_job_record(name->id);
}

static json_t *split_to_json(const char *text)
{
    json_t *list = json_array();
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", 0);
    for (char **line = lines; *line; line++)
        json_array_append_new(list, json_text(*line));
    return list;
}

static json_t *factors_to_json(const struct priority_policy *policy, const struct score *score)
{
    json_t *list = json_array();
    for (enum factor f = 0; f < FACTORS; f++)
        json_array_append_new(list,
                              json_pack("{s:s, s:f, s:f, s:f}", "name", factor_names[f], "value",
                                        score->factors[f], "weight", policy->weights[f], "points",
                                        policy->weights[f] * score->factors[f]));
    return list;
}

static json_t *priority_to_json(const struct context *context, const job_record_t *record,
                                const struct estimate *estimate, bool usage_hidden)
{
    json_t *object = json_pack("{s:I, s:I, s:b}", "total", (json_int_t)record->priority, "nice",
                               (json_int_t)record->details->nice - NICE_OFFSET, "set_by_admin",
                               record->direct_set_prio && record->priority);
    struct rating rating;
    if (!reload_plugins().priority || usage_hidden || !rate_job(context, record, &rating))
        return object;
    const struct priority_policy *policy = &context->policy->priority;
    const struct candidate *candidate = &rating.candidate;
    const char *hooks = candidate->extra ? strchr(note_get(record, NOTE_POINTS), '\n') : NULL;
    g_autoptr(json_t) ours =
        json_pack("{s:b, s:I, s:i, s:o, s:I, s:o, s:s}", "enforced", !context->policy->audit,
                  "points", (json_int_t)rating.score.points, "base", POINTS_BASE, "factors",
                  factors_to_json(policy, &rating.score), "hook_points",
                  (json_int_t)candidate->extra, "hooks", split_to_json(hooks ? hooks + 1 : NULL),
                  "resets", show_instant(context->policy->zone, rating.period.end).text);
    json_object_update(object, ours);
    json_object_set_new(
        object, "basis",
        json_pack("{s:o, s:o, s:f, s:o, s:o, s:I, s:f, s:I, s:I, s:I, s:I, s:o}", "core_hours",
                  hours_to_json(candidate->usage.used.of[UNIT_CORE_HOURS]), "gpu_hours",
                  hours_to_json(candidate->usage.used.of[UNIT_GPU_HOURS]), "shares",
                  candidate->shares, "usage", hours_to_json(rating.score.usage), "half_usage",
                  hours_to_json(rating.half), "jobs", (json_int_t)candidate->usage.jobs,
                  "half_jobs", policy->half_jobs, "eligible_seconds",
                  (json_int_t)candidate->eligible, "max_age_minutes", (json_int_t)policy->max_age,
                  "cores", (json_int_t)estimate->least.cores, "nodes",
                  (json_int_t)estimate->least.nodes, "time_minutes",
                  candidate->time == UNLIMITED ? json_null() : json_integer(candidate->time)));
    return object;
}

/* What it has cost so far, plus its price for the seconds that it may still run. */
static json_t *at_most(struct amounts cost, const struct amounts *price, double seconds)
{
    for (enum unit c = 0; c < UNIT_COUNT; c++)
        cost.of[c] += price->of[c] > 0 ? price->of[c] * seconds / 3600 : 0;
    return cost_to_json(&cost);
}

/* Whether PrivateData keeps the usage of the job's owner, or of its account, from the asker. */
static bool is_usage_hidden(const struct context *context, const struct job *job,
                            const struct identity *owner, const struct asker *asker)
{
    if (!is_kept_from(asker, PRIVATE_USAGE))
        return false;
    if (!asker->proven || asker->uid != job->uid)
        return true;
    g_autoptr(GPtrArray) own =
        accounts_of_member(context->policy, context->associations, job->uid, owner);
    return !accounts_include(own, job->account);
}

static void describe_pending(const struct context *context, job_record_t *record,
                             const struct identity *owner, const struct asker *asker,
                             bool usage_hidden, json_t *answer)
{
    struct waiting waiting;
    struct obstacle obstacle;
    waiting_read(context, record, owner, &waiting);
    g_autoptr(GPtrArray) partitions = job_partitions(waiting.components->job, context->cluster);
    if (partitions->len) {
        bool blocked = waiting_blocked(context, &waiting, &obstacle);
        const char *only_user = is_kept_from(asker, PRIVATE_DATA_JOBS) ? owner->name : NULL;
        /* Whoever may see the job sees its reason in squeue, but not the account's other figures.
         */
        if (blocked && (obstacle.cap || !usage_hidden))
            json_object_set_new(answer, "waiting_for",
                                obstacle_to_json(context, &waiting, &obstacle, only_user));
        const struct estimate *estimate = &waiting.components->estimate;
        json_object_set_new(answer, "priority",
                            priority_to_json(context, record, estimate, usage_hidden));
        struct amounts price =
            job_price(context->policy, &estimate->facts, estimate, &estimate->most);
        double limit = estimate->facts.time == UNLIMITED ? INFINITY : (double)estimate->facts.time;
        json_object_set_new(answer, "cost",
                            json_pack("{s:o, s:o}", "per_hour", cost_to_json(&price), "at_most",
                                      at_most((struct amounts){0}, &price, limit * 60)));
    }
    waiting_clear(&waiting);
}

static void describe_run(const struct run *run, json_t *answer)
{
    json_t *cost = json_pack("{s:o}", "so_far", cost_to_json(&run->cost));
    if (run->spec) {
        const struct run_progress *progress = &run->progress;
        double left =
            progress->limit == UNLIMITED ? INFINITY : (double)(progress->limit - progress->seconds);
        json_object_set_new(cost, "per_hour", cost_to_json(&run->spec->price));
        json_object_set_new(cost, "at_most", at_most(run->cost, &run->spec->price, fmax(left, 0)));
    }
    json_object_set_new(answer, "cost", cost);
}

static json_t *describe(const struct context *context, job_record_t *record,
                        const struct identity *owner, const struct asker *asker)
{
    GTimeZone *zone = context->policy->zone;
    g_autoptr(job_t) job = waiting_job(context, record, owner);
    bool pending = IS_JOB_PENDING(record);
    json_t *answer = json_pack(
        "{s:I, s:o, s:o, s:o, s:o, s:s, s:s?, s:o, s:s?, s:o, s:o}", "job_id",
        (json_int_t)record->job_id, "name", json_text(job->name), "user", json_text(job->user),
        "account", json_text(job->account), "partition", json_text(job->partition), "state",
        job_state_string(record->job_state & JOB_STATE_BASE), "reason",
        pending ? reason_name(record->state_reason) : NULL, "reason_text",
        json_text(pending ? record->state_desc : NULL), pending ? "expected_start" : "start",
        record->start_time ? show_instant(zone, record->start_time).text : NULL, "rewrites",
        split_to_json(note_get(record, NOTE_REWRITES)), "demoted_from",
        json_text(note_get(record, NOTE_HOME)));

    /* A refusal may quote the account's balance. */
    bool usage_hidden = is_usage_hidden(context, job, owner, asker);
    const struct refused_update *refused = report_refused_update(record->job_id);
    if (!refused && record->array_task_id != NO_VAL)
        refused = report_refused_update(record->array_job_id);
    if (refused && !usage_hidden)
        json_object_set_new(answer, "refused_update",
                            json_pack("{s:s, s:o}", "time", show_instant(zone, refused->at).text,
                                      "lines", split_to_json(refused->text)));
    const struct run *run = pending ? NULL : runs_find(record);
    if (pending)
        describe_pending(context, record, owner, asker, usage_hidden, answer);
    else if (run)
        describe_run(run, answer);
    return answer;
}

json_t *answer_why(const struct query *query, const struct asker *asker)
{
    struct job_name name;
    json_t *answer = refuse_unproven(asker, PRIVATE_DATA_JOBS);
    if (answer || !query->job || !parse_job_name(query->job, &name))
        return answer ? answer : refusal("that is not a job id");

    struct ranked_job queued = {0};
    g_autofree char *partition = NULL;
    struct context context;
    walk_lock(TASK_QUERY, &context);
    job_record_t *record = job_list ? find_named_job(&name) : NULL;
    if (!record || !layout_fits_record(record) || !record->details ||
        (record->user_id != asker->uid && is_kept_from(asker, PRIVATE_DATA_JOBS))) {
        answer = refusal("there is no job %s that you may see. Slurm forgets a job soon after it "
                         "ends: `myusage --jobs` lists what your recent ones cost",
                         query->job);
    } else if (!names_peek(record->user_id) || !state.recovered) {
        answer = json_loads(QUERY_PENDING, 0, NULL);
    } else {
        answer = describe(&context, record, names_peek(record->user_id), asker);
        if (IS_JOB_PENDING(record) && record->priority && record->part_ptr) {
            queued =
                (struct ranked_job){record->job_id, record->priority, record->details->submit_time};
            partition = g_strdup(record->part_ptr->name);
        }
    }
    walk_unlock();

    if (partition) {
        struct queue_position place = queue_position_of(partition, &queued);
        json_object_set_new(answer, "rank",
                            json_pack("{s:o, s:I, s:I}", "partition", json_text(partition), "place",
                                      (json_int_t)place.number, "of", (json_int_t)place.of));
    }
    return answer;
}
