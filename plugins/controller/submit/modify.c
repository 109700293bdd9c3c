/* An update to a job: Slurm sends only what changes, so the job is judged with that merged in. */
#include <errno.h>

#include "lib/gate/recheck.h"
#include "lib/rules/judge.h"
#include "plugins/controller/controller.h"
#include "plugins/controller/gate/updates.h"
#include "plugins/controller/policy/tree_wait.h"
#include "plugins/controller/policy/verdict_log.h"
#include "plugins/controller/runtime/budget.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/runtime/state.h"
#include "plugins/controller/slurm/association.h"
#include "plugins/controller/slurm/client_identity.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"
#include "plugins/controller/submit/request.h"
#include "plugins/controller/submit/shared_verdict.h"

/* Slurm keeps the old CPU count unless the update gives one. */
static void keep_min_cpus(const job_desc_msg_t *request, const job_record_t *record,
                          struct job *job)
{
    if (request->min_cpus == NO_VAL && record->details)
        job_take_min_cpus(job, record->details->orig_min_cpus);
}

/* Slurm changes a job's account only to one of its own associations. */
static void change_account(const struct context *context, job_record_t *record, const char *account)
{
    if (account_needs_note(context)) {
        note_set(record, NOTE_ACCOUNT, account);
    } else if (!context->associations) {
        xfree(record->account);
        record->account = xstrdup(account);
    }
}

/* An update of one job. The request may name many. */
struct update {
    job_desc_msg_t *request;
    job_record_t *record;
    const struct identity *owner;
    bool owner_is_stale; /* the directory has yet to confirm it */
    const char *default_qos;
    bool by_operator;
};

/* Finds or makes the verdict. Jobs that are alike share it, so it must follow from `previous` and
 * `asked` alone. Takes `unreadable`, which may be NULL. */
static struct shared_verdict *find_or_judge(const struct context *context,
                                            const struct update *update, const struct job *previous,
                                            const struct job *asked, struct verdict *unreadable)
{
    struct shared_verdict *shared = shared_verdict_find(previous, asked, context->now);
    if (shared) {
        g_clear_pointer(&unreadable, verdict_destroy);
        return shared;
    }
    if (!unreadable && !update->by_operator && !budget_left(EXPENSE_JUDGING)) {
        shared = shared_verdict_on_overflow(asked);
        if (shared->verdict)
            return shared;
        shared->verdict = verdict_out_of_time(context->policy);
    } else {
        shared = shared_verdict_add(previous, asked);
        budget_start_work(EXPENSE_JUDGING, context);
        if (unreadable)
            shared->verdict = unreadable;
        else if (update->by_operator)
            shared->verdict = judge_operator_update(context, previous, shared->job);
        else
            shared->verdict = judge_update(context, previous, shared->job);
        budget_end_work(EXPENSE_JUDGING, context);
    }
    verdict_log_request(context, shared->asked, shared->job, shared->verdict);
    return shared;
}

/* `why` finds the refusal of any task under its array's id. */
static void report_for_array(const struct context *context, const job_record_t *record,
                             const struct shared_verdict *shared)
{
    if (!record->array_job_id || record->array_job_id == shared->job->id)
        return;
    struct job array = *shared->job;
    array.id = record->array_job_id;
    verdict_log_request(context, NULL, &array, shared->verdict);
}

/* See lib/gate/recheck.h. A check that is due already keeps what it had forgiven. */
static void order_recheck(const struct context *context, job_record_t *record,
                          struct shared_verdict *shared)
{
    if (note_get(record, NOTE_RECHECK))
        return;
    if (!shared->forgiven)
        shared->forgiven = recheck_forgive(context, shared->previous);
    note_set(record, NOTE_RECHECK, shared->forgiven);
}

/* Does what each job needs, whether or not its verdict is shared. It has to be quick. */
static int apply(const struct context *context, const struct update *update,
                 struct shared_verdict *shared, char **message)
{
    job_record_t *record = update->record;
    const struct job *job = shared->job;
    int code = answer_verdict(shared->verdict, context->policy, job, message);
    shared->jobs++;
    if (code != SLURM_SUCCESS) {
        unsigned refusals = shared_verdicts_count_refusal();
        /* A refusal is the array's once it has hit a second task, alike or not. */
        if (refusals == 2 || shared->jobs == 2)
            report_for_array(context, record, shared);
        return code;
    }
    /* Only an audit accepts a job that was not judged. */
    if (!shared->previous)
        return SLURM_SUCCESS;
    g_autoptr(verdict_t) queue_full = NULL;
    if (!update->by_operator)
        queue_full = update_check_queued(context, record, shared->previous, job);
    if (queue_full) {
        struct job refused = *job;
        refused.id = record->job_id;
        /* One request may name thousands of jobs. */
        if (shared_verdicts_count_refusal() == 1)
            verdict_log_request(context, NULL, &refused, queue_full);
        return answer_verdict(queue_full, context->policy, job, message);
    }
    request_write(update->request, shared->asked, job);
    if (update->by_operator)
        note_set(record, NOTE_RECHECK, NULL);
    else if (!job->started)
        order_recheck(context, record, shared);
    if (update->request->account && !job->started)
        change_account(context, record, job->account);
    return SLURM_SUCCESS;
}

static int judge(const struct context *context, const struct update *update, char **message)
{
    const job_desc_msg_t *request = update->request;
    g_autoptr(job_t) previous = job_from_record(context, update->record, update->owner);
    g_autoptr(job_t) asked = job_copy(previous);
    g_autoptr(verdict_t) unreadable = request_read(request, asked, context->policy);
    keep_min_cpus(request, update->record, asked);
    if (request->qos && !*request->qos) {
        g_free(asked->implied_qos);
        asked->implied_qos = g_strdup(update->default_qos);
    }
    g_autoptr(verdict_t) no_room = NULL;
    if (!update->by_operator && context->policy)
        no_room = update_check_resize(context, update->record, request, asked);
    if (no_room) {
        verdict_log_request(context, NULL, asked, no_room);
        return answer_verdict(no_room, context->policy, asked, message);
    }
    /* A hold or a release, say, changes nothing that the policy can see. */
    if (!unreadable && job_equal(previous, asked))
        return SLURM_SUCCESS;
    if (update->by_operator && (!context->policy || unreadable))
        return SLURM_SUCCESS;
    if (!context->policy)
        return answer_no_policy(message);
    if (update->owner_is_stale && !update->by_operator && needs_fresh_groups(context))
        return answer_no_name(message);
    struct shared_verdict *shared =
        find_or_judge(context, update, previous, asked, g_steal_pointer(&unreadable));
    return apply(context, update, shared, message);
}

static association_t association_after_update(const job_desc_msg_t *request,
                                              const job_record_t *record)
{
    char *account = request->account;
    if (!account)
        account = record->account;
    if (account && !*account)
        account = NULL;
    char *partition = request->partition;
    if (!partition && record->part_ptr)
        partition = record->part_ptr->name;
    return association_find(record->user_id, account, partition);
}

static int modify(job_desc_msg_t *request, job_record_t *record, uint32_t caller, char **message)
{
    if (!layout_fits_request(request) || !layout_fits_record(record))
        return SLURM_SUCCESS;
    /* Slurm asks us first, and only then refuses a caller who has no right to the job. */
    struct update update = {request, record, .by_operator = validate_operator(caller)};
    if (!update.by_operator && caller != record->user_id &&
        !IS_COORDINATOR(caller, record->account))
        return SLURM_SUCCESS;
    if (shared_verdicts_open(request)) {
        budget_begin();
        if (update.by_operator)
            info("sitepolicy: the update of job %u by operator uid %u skips the rules",
                 record->job_id, caller);
    }
    client_identity_from_record(record);
    update.owner = names_await(record->user_id);
    if (!update.owner) {
        update.owner = names_peek(record->user_id);
        update.owner_is_stale = true;
    }
    if (!update.owner && update.by_operator)
        return SLURM_SUCCESS;
    if (!update.owner)
        return answer_no_name(message);

    g_auto(association_t) association = {0};
    if (request->account || request->qos)
        association = association_after_update(request, record);
    /* Slurm would refuse it too, but by then our message could show the account's balance. */
    if (request->account && association.refused && !update.by_operator)
        return ESLURM_INVALID_ACCOUNT;
    if (association.exists && !tree_wait_for_account(association.account) && !update.by_operator)
        return answer_new_account(message);
    update.default_qos = association.qos;

    struct context context;
    state_lock_for_request(&context);
    int code = judge(&context, &update, message);
    if (code == SLURM_SUCCESS)
        update_note(record, request, update.by_operator);
    state_unlock();
    return code;
}

int sitepolicy_modify(job_desc_msg_t *request, job_record_t *record, uint32_t caller,
                      char **message)
{
    int code = modify(request, record, caller, message);
    /* Without slurmdbd, Slurm fails a change of partition or account with whatever errno holds. */
    errno = 0;
    return code;
}
