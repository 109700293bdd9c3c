/* An update to a job: Slurm sends only what changes, so the job is judged with that merged in. */
#include <errno.h>

#include "lib/rules/judge.h"
#include "plugins/controller/budget.h"
#include "plugins/controller/carried.h"
#include "plugins/controller/controller.h"
#include "plugins/controller/notes.h"
#include "plugins/controller/recheck.h"
#include "plugins/controller/record.h"
#include "plugins/controller/state.h"
#include "plugins/controller/submit/association.h"
#include "plugins/controller/submit/request.h"
#include "plugins/controller/submit/ruling.h"
#include "plugins/controller/updates.h"

/* Slurm keeps the old CPU count unless the update gives one. */
static void keep_min_cpus(const job_desc_msg_t *request, const job_record_t *record,
                          struct job *job)
{
    if (request->min_cpus == NO_VAL && record->details)
        job_take_min_cpus(job, record->details->orig_min_cpus);
}

/* Slurm changes a job's account only to one of its own associations. */
static void change_account(const struct setting *setting, job_record_t *record, const char *account)
{
    if (account_needs_note(setting)) {
        note_set(record, NOTE_ACCOUNT, account);
    } else if (!setting->associations) {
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

/* Finds or makes the ruling. Like jobs share it, so it must follow from `previous` and `asked`
 * alone. Takes `unreadable`, which may be NULL. */
static struct ruling *rule_on(const struct setting *setting, const struct update *update,
                              const struct job *previous, const struct job *asked,
                              struct verdict *unreadable)
{
    struct ruling *ruling = ruling_find(previous, asked, setting->now);
    if (ruling) {
        g_clear_pointer(&unreadable, verdict_destroy);
        return ruling;
    }
    if (!unreadable && !update->by_operator && !budget_left(EXPENSE_JUDGING)) {
        ruling = ruling_on_overflow(asked);
        if (ruling->verdict)
            return ruling;
        ruling->verdict = verdict_out_of_time(setting->policy);
    } else {
        ruling = ruling_add(previous, asked);
        budget_start_work(EXPENSE_JUDGING, setting);
        if (unreadable)
            ruling->verdict = unreadable;
        else if (update->by_operator)
            ruling->verdict = judge_operator_update(setting, previous, ruling->job);
        else
            ruling->verdict = judge_update(setting, previous, ruling->job);
        budget_end_work(EXPENSE_JUDGING, setting);
    }
    state_report(setting, ruling->asked, ruling->job, ruling->verdict);
    return ruling;
}

/* `why` finds the refusal of any task under its array's id. */
static void report_for_array(const struct setting *setting, const job_record_t *record,
                             const struct ruling *ruling)
{
    if (!record->array_job_id || record->array_job_id == ruling->job->id)
        return;
    struct job array = *ruling->job;
    array.id = record->array_job_id;
    state_report(setting, NULL, &array, ruling->verdict);
}

static void order_recheck(const struct setting *setting, job_record_t *record,
                          struct ruling *ruling)
{
    if (recheck_is_due(record))
        return;
    if (ruling->recheck) {
        note_set(record, NOTE_RECHECK, ruling->recheck);
        return;
    }
    recheck_order(setting, record, ruling->previous);
    ruling->recheck = g_strdup(note_get(record, NOTE_RECHECK));
}

/* Does what each job needs, whether or not its ruling is shared. It has to be quick. */
static int apply(const struct setting *setting, const struct update *update, struct ruling *ruling,
                 char **message)
{
    job_record_t *record = update->record;
    const struct job *job = ruling->job;
    int code = answer_verdict(ruling->verdict, setting->policy, job, message);
    ruling->jobs++;
    if (code != SLURM_SUCCESS && ruling->jobs == 2)
        report_for_array(setting, record, ruling);
    /* Only an audit accepts a job that was not judged. */
    if (code != SLURM_SUCCESS || !ruling->previous)
        return code;
    request_write(update->request, ruling->asked, job);
    if (update->by_operator)
        recheck_waive(record);
    else if (!job->started)
        order_recheck(setting, record, ruling);
    if (update->request->account && !job->started)
        change_account(setting, record, job->account);
    return SLURM_SUCCESS;
}

static int judge(const struct setting *setting, const struct update *update, char **message)
{
    const job_desc_msg_t *request = update->request;
    g_autoptr(job_t) previous = job_from_record(setting, update->record, update->owner);
    g_autoptr(job_t) asked = job_copy(previous);
    g_autoptr(verdict_t) unreadable = request_read(request, asked, setting->policy);
    keep_min_cpus(request, update->record, asked);
    if (request->qos && !*request->qos) {
        g_free(asked->implied_qos);
        asked->implied_qos = g_strdup(update->default_qos);
    }
    g_autoptr(verdict_t) no_room =
        update->by_operator || !setting->policy
            ? NULL
            : update_check_resize(setting, update->record, request, asked);
    if (no_room) {
        state_report(setting, NULL, asked, no_room);
        return answer_verdict(no_room, setting->policy, asked, message);
    }
    /* A hold or a release, say, changes nothing that the policy can see. */
    if (!unreadable && job_equal(previous, asked))
        return SLURM_SUCCESS;
    if (update->by_operator && (!setting->policy || unreadable))
        return SLURM_SUCCESS;
    if (!setting->policy)
        return answer_no_policy(message);
    if (update->owner_is_stale && !update->by_operator && needs_fresh_groups(setting))
        return answer_no_name(message);
    struct ruling *ruling = rule_on(setting, update, previous, asked, g_steal_pointer(&unreadable));
    return apply(setting, update, ruling, message);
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
    if (rulings_open(request)) {
        budget_begin();
        if (update.by_operator)
            info("sitepolicy: the update of job %u by operator uid %u skips the rules",
                 record->job_id, caller);
    }
    carried_by_record(record);
    update.owner = names_await(record->user_id);
    if (!update.owner) {
        update.owner = names_peek(record->user_id);
        update.owner_is_stale = true;
    }
    if (!update.owner)
        return update.by_operator ? SLURM_SUCCESS : answer_no_name(message);

    g_auto(association_t) association = {0};
    if (request->account || request->qos) {
        char *account = request->account ? request->account : record->account;
        char *partition =
            request->partition || !record->part_ptr ? request->partition : record->part_ptr->name;
        association =
            association_find(record->user_id, account && *account ? account : NULL, partition);
    }
    /* As Slurm would, but before a message of ours can show that account's balance. */
    if (request->account && association.refused && !update.by_operator)
        return ESLURM_INVALID_ACCOUNT;
    update.default_qos = association.qos;

    struct setting setting;
    state_enter(&setting);
    int code = judge(&setting, &update, message);
    if (code == SLURM_SUCCESS)
        update_note(record, request, update.by_operator);
    state_leave();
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
