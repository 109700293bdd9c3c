/* An update to a job: Slurm sends only what changes, so the job is judged with that merged in. */
#include <errno.h>

#include "lib/rules/judge.h"
#include "plugins/controller/controller.h"
#include "plugins/controller/notes.h"
#include "plugins/controller/recheck.h"
#include "plugins/controller/record.h"
#include "plugins/controller/state.h"
#include "plugins/controller/submit/association.h"
#include "plugins/controller/submit/request.h"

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

static int judge(const struct setting *setting, job_desc_msg_t *request, job_record_t *record,
                 const struct job *previous, const char *default_qos, bool by_operator,
                 char **message)
{
    g_autoptr(job_t) job = job_copy(previous);
    g_autoptr(verdict_t) verdict = request_read(request, job, setting->policy);
    keep_min_cpus(request, record, job);
    if (request->qos && !*request->qos) {
        g_free(job->implied_qos);
        job->implied_qos = g_strdup(default_qos);
    }
    /* A hold or a release, say, changes nothing that the policy can see. */
    if (!verdict && job_equal(previous, job))
        return SLURM_SUCCESS;
    if (!setting->policy || (verdict && by_operator))
        return by_operator ? SLURM_SUCCESS : answer_no_policy(message);

    g_autoptr(job_t) asked = job_copy(job);
    if (!verdict)
        verdict = (by_operator ? judge_operator_update : judge_update)(setting, previous, job);
    state_report(setting, asked, job, verdict);
    int code = answer_verdict(verdict, setting->policy, job, message);
    if (code != SLURM_SUCCESS)
        return code;
    request_write(request, asked, job);
    if (by_operator)
        recheck_waive(record);
    else if (!job->started)
        recheck_order(setting, record, previous);
    if (request->account && !job->started)
        change_account(setting, record, job->account);
    return SLURM_SUCCESS;
}

static int modify(job_desc_msg_t *request, job_record_t *record, uint32_t caller, char **message)
{
    if (!layout_fits_request(request) || !layout_fits_record(record))
        return SLURM_SUCCESS;
    /* Slurm asks us first, and only then refuses a caller who has no right to the job. */
    bool by_operator = validate_operator(caller);
    if (!by_operator && caller != record->user_id && !IS_COORDINATOR(caller, record->account))
        return SLURM_SUCCESS;
    if (by_operator)
        info("sitepolicy: the update of job %u by operator uid %u skips the rules", record->job_id,
             caller);
    const struct identity *owner = names_await(record->user_id);
    if (!owner)
        return by_operator ? SLURM_SUCCESS : answer_no_name(message);

    char *account = request->account ? request->account : record->account;
    char *partition =
        request->partition || !record->part_ptr ? request->partition : record->part_ptr->name;
    g_auto(association_t) association =
        association_find(record->user_id, account && *account ? account : NULL, partition);
    /* As Slurm would, but before a message of ours can show that account's balance. */
    if (request->account && association.refused && !by_operator)
        return ESLURM_INVALID_ACCOUNT;

    struct setting setting;
    state_enter(&setting);
    g_autoptr(job_t) previous = job_from_record(&setting, record, owner);
    int code = judge(&setting, request, record, previous, association.qos, by_operator, message);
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
