/* The answer to `sitepolicy why`: all that the controller knows of one job. */
#include "lib/query/why.h"
#include "lib/query/statement.h"
#include "lib/query/wait.h"
#include "lib/util/text.h"
#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/gate/sweep.h"
#include "plugins/controller/policy/reload.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/priority/points.h"
#include "plugins/controller/priority/rating.h"
#include "plugins/controller/query/membership.h"
#include "plugins/controller/query/queue.h"
#include "plugins/controller/query/server.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/slurm/notes.h"

static job_record_t *find_named_job(const struct job_name *name)
{
    if (!job_list)
        return NULL;
    if (name->task != UNSET)
        return find_job_array_rec(name->id, (uint32_t)name->task);
    if (name->component != UNSET)
        return find_het_job_record(name->id, (uint32_t)name->component);
    return find_job_record(name->id);
}

/* Whether PrivateData keeps the usage of the job's owner, or of its account, from the caller. */
static bool is_usage_hidden(const struct context *context, const struct job *job,
                            const struct identity *owner, const struct caller *caller)
{
    if (!is_kept_from(caller, PRIVATE_USAGE))
        return false;
    if (!caller->proven || caller->uid != job->uid)
        return true;
    g_autoptr(GPtrArray) own =
        accounts_of_member(context->policy, context->associations, job->uid, owner);
    return !accounts_include(own, job->account);
}

static json_t *priority_to_json(const struct context *context, const job_record_t *record,
                                const struct estimate *estimate, bool usage_hidden)
{
    json_t *object = json_pack("{s:I, s:I, s:b}", "total", (json_int_t)record->priority, "nice",
                               (json_int_t)record->details->nice - NICE_OFFSET, "set_by_admin",
                               record->direct_set_prio && record->priority);
    if (!reload_in_force()->plugins.priority || usage_hidden)
        return object;
    const struct priority_inputs *inputs = rating_inputs(context, record);
    if (!inputs)
        return object;
    struct rating rating = priority_rate(context, inputs, record->details->begin_time);
    const char *hook_lines = NULL;
    if (inputs->extra)
        hook_lines = points_remarks(record);
    g_autoptr(json_t) ours = rating_to_json(context, &rating, estimate, hook_lines);
    json_object_update(object, ours);
    return object;
}

static int64_t tasks_queued(uint32_t array)
{
    const job_record_t *record = find_job_record(array);
    if (!record || !record->priority)
        return 0;
    return record_queued_tasks(record);
}

/* How many of its array's tasks go before the one that was asked about, which may be UNSET. */
static int64_t tasks_ahead_of(const job_record_t *record, int64_t task)
{
    if (task == UNSET || !record->array_recs || !record->array_recs->task_id_bitmap)
        return 0;
    bitstr_t *tasks = record->array_recs->task_id_bitmap;
    return bit_set_count_range(tasks, 0, (int32_t)MIN(task, bit_size(tasks)));
}

/* Whoever may see the job sees its reason in squeue, but not the account's other figures. */
static void describe_wait(const struct context *context, job_record_t *record,
                          struct queued_job *queued, struct wait_facts *facts, json_t *answer)
{
    struct obstacle obstacle;
    bool barred = queued_job_is_barred(context, queued, &obstacle);
    facts->deferred = !eligible_reason_is_turn(eligible_real_reason(record, context->now));
    if (barred && !facts->deferred) {
        g_autofree char *words = obstacle_describe(&obstacle, context->policy);
        json_object_set_new(answer, "barred", json_text(words));
        facts->deferred = true;
    }
    if (!pending_job_lacks_room(context, record, queued, &obstacle))
        return;
    facts->parked = sweep_parked();
    facts->tasks_queued = tasks_queued;
    facts->own_tasks = MAX(record_queued_tasks(record), (int64_t)queued->count);
    if (is_parked(record))
        facts->reason = record->state_desc;
    json_t *wait = waiting_to_json(context, queued, facts);
    if (wait)
        json_object_set_new(answer, facts->deferred ? "would_wait_for" : "waiting_for", wait);
}

static void describe_pending(const struct context *context, job_record_t *record,
                             const struct identity *owner, struct wait_facts facts, json_t *answer)
{
    bool usage_hidden = facts.hides_balance;
    struct queued_job queued;
    pending_job_read(context, record, owner, &queued);
    if (job_first_partition(queued.components->job, context->cluster)) {
        describe_wait(context, record, &queued, &facts, answer);
        const struct estimate *estimate = &queued.components->estimate;
        json_object_set_new(answer, "priority",
                            priority_to_json(context, record, estimate, usage_hidden));
        json_object_set_new(answer, "cost", queued_cost_to_json(context, estimate));
    }
    pending_job_finish(record, &queued);
}

static json_t *summary_to_json(const struct context *context, const job_record_t *record,
                               const struct job *job)
{
    GTimeZone *zone = context->policy->zone;
    const char *reason = NULL;
    const char *reason_text = NULL;
    const char *start_key = "start";
    if (IS_JOB_PENDING(record)) {
        uint32_t code = eligible_real_reason(record, context->now);
        reason = reason_name(code);
        if (code == record->state_reason)
            reason_text = record->state_desc;
        start_key = "expected_start";
    }
    return json_pack("{s:I, s:o, s:o, s:o, s:o, s:s, s:s?, s:o, s:s?, s:o, s:o}", "job_id",
                     (json_int_t)record->job_id, "name", json_text(job->name), "user",
                     json_text(job->user), "account", json_text(job->account), "partition",
                     json_text(job->partition), "state",
                     job_state_string(record->job_state & JOB_STATE_BASE), "reason", reason,
                     "reason_text", json_text(reason_text), start_key,
                     record->start_time ? show_instant(zone, record->start_time).text : NULL,
                     "rewrites", split_to_json(note_get(record, NOTE_REWRITES)), "demoted_from",
                     json_text(note_get(record, NOTE_HOME)));
}

/* `task` is the one of its array that was asked about, or UNSET. */
static json_t *describe(const struct context *context, job_record_t *record, int64_t task,
                        const struct identity *owner, const struct caller *caller)
{
    GTimeZone *zone = context->policy->zone;
    g_autoptr(job_t) job = pending_plain_job(context, record, owner);
    json_t *answer = summary_to_json(context, record, job);

    /* A refusal may quote the account's balance. */
    bool usage_hidden = is_usage_hidden(context, job, owner, caller);
    const struct refused_update *refused = verdict_log_refused_update(record->job_id);
    if (!refused && record->array_task_id != NO_VAL)
        refused = verdict_log_refused_update(record->array_job_id);
    if (refused && !usage_hidden)
        json_object_set_new(answer, "refused_update",
                            json_pack("{s:s, s:o}", "time", show_instant(zone, refused->at).text,
                                      "lines", split_to_json(refused->text)));
    json_object_set_new(answer, "labels", labels_to_json(&context->policy->units));
    if (IS_JOB_PENDING(record)) {
        struct wait_facts facts = {.tasks_ahead = tasks_ahead_of(record, task),
                                   .hides_jobs = is_kept_from(caller, PRIVATE_DATA_JOBS),
                                   .hides_balance = usage_hidden};
        describe_pending(context, record, owner, facts, answer);
        return answer;
    }
    const struct run *run = runs_find(context, record);
    if (run)
        json_object_set_new(answer, "cost", run_cost_to_json(&context->policy->units, run));
    return answer;
}

json_t *answer_why(const struct query *query, const struct caller *caller)
{
    NEEDS_NO_LOCK();
    struct job_name name;
    json_t *answer = refuse_unproven(caller, PRIVATE_DATA_JOBS);
    if (answer)
        return answer;
    if (!query->job || !parse_job_name(query->job, &name))
        return refusal("that is not a job id");

    struct ranked_job queued = {0};
    g_autofree char *partition = NULL;
    struct context context;
    walk_lock(TASK_QUERY, &context);
    job_record_t *record = find_named_job(&name);
    if (!record || !layout_fits_record(record) || !record->details ||
        (record->user_id != caller->uid && is_kept_from(caller, PRIVATE_DATA_JOBS))) {
        answer = refusal("there is no job %s that you may see. Slurm forgets a job soon after it "
                         "ends: `myusage --jobs` lists what your recent ones cost",
                         query->job);
    } else if (!names_peek(record->user_id) || !metering_has_recovered()) {
        answer = json_loads(QUERY_PENDING, 0, NULL);
    } else {
        answer = describe(&context, record, name.task, names_peek(record->user_id), caller);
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
