/* What an update means for the gate, whatever the rules say of it. */
#include "plugins/controller/gate/updates.h"

#include "lib/gate/census.h"
#include "lib/gate/queued.h"
#include "lib/gate/running.h"
#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/gate/runs.h"
#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/runtime/names.h"
#include "plugins/controller/slurm/labels.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/time_limit.h"

struct verdict *update_check_resize(const struct context *context, const job_record_t *record,
                                    const job_desc_msg_t *request, const struct job *asked)
{
    NEEDS_STATE();
    if (!asked->started)
        return NULL;
    struct run *run = runs_find(context, record);
    if (!run)
        return NULL;
    int64_t nodes = request->min_nodes;
    if (request->req_nodes && asked->nodelist)
        nodes = MIN(nodes, g_strv_length(asked->nodelist));
    return gate_decide_resize(context, run, nodes);
}

struct verdict *update_check_queued(const struct context *context, const job_record_t *record,
                                    const struct job *before, const struct job *after)
{
    NEEDS_STATE();
    if (!context->census || !IS_JOB_PENDING(record))
        return NULL;
    g_autoptr(job_t) charged_before = job_copy(before);
    g_autoptr(job_t) charged_after = job_copy(after);
    job_ensure_account(context->policy, charged_before);
    job_ensure_account(context->policy, charged_after);
    return census_admit_update(context, record->job_id, record_queued_tasks(record), charged_before,
                               charged_after);
}

void update_note(job_record_t *record, const job_desc_msg_t *request, bool by_operator)
{
    NEEDS_STATE();
    time_limit_note_update(record, request, by_operator);
    const struct identity *owner = names_peek(record->user_id);
    if (owner && IS_JOB_PENDING(record))
        invalidate((struct state_change){.kind = CHANGE_OWNER, .user = owner->name});
    if (!by_operator)
        return;
    if (!IS_JOB_PENDING(record)) {
        labels_release(record, request);
    } else if (request->account) {
        g_autofree char *account = g_ascii_strdown(request->account, -1);
        note_set(record, NOTE_ACCOUNT_GIVEN, account);
    }
}
