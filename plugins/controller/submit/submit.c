/* A new job: Slurm's request, to the plain job, to the verdict, and back. */
#include <string.h>

#include "lib/rules/forecast.h"
#include "lib/rules/judge.h"
#include "plugins/controller/controller.h"
#include "plugins/controller/gate/admission.h"
#include "plugins/controller/gate/metering.h"
#include "plugins/controller/policy/reload.h"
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

/* Slurm hands us the components of a heterogeneous job one by one, in one thread, and stops at the
 * first that is refused. */
struct components {
    GPtrArray *jobs;
    job_desc_msg_t *first; /* valid only while the next component is judged */
    bool interactive;
};

/* The job that is being judged, and the same as it came. Guarded by the state. A job is large. On
 * the heap it would make malloc tidy up, and on the stack of one of Slurm's short-lived threads it
 * would touch a new page. Either can take half as long as judging it. */
static struct {
    struct job job, asked;
} submitted;

static void components_destroy(void *data)
{
    struct components *components = data;
    g_ptr_array_unref(components->jobs);
    g_free(components);
}

static GPrivate thread_components = G_PRIVATE_INIT(components_destroy);

/* NULL unless the request is a component. */
static struct components *components_before(job_desc_msg_t *request)
{
    struct components *components = g_private_get(&thread_components);
    /* Slurm sets the offset itself, except in a crontab's entry. */
    uint32_t offset = request->het_job_offset;
    if (request->bitflags & CRON_JOB)
        offset = NO_VAL;
    if (components && offset && offset == components->jobs->len)
        return components;
    components = NULL;
    if (!offset) {
        components = g_new(struct components, 1);
        *components = (struct components){
            g_ptr_array_new_with_free_func((GDestroyNotify)job_destroy), request, !request->script};
    }
    if (components || g_private_get(&thread_components))
        g_private_replace(&thread_components, components);
    return components;
}

/* The components of a heterogeneous job share one budget, and so do the entries of a crontab.
 * Nothing marks the first entry of a crontab. */
static void open_budget(const job_desc_msg_t *request, const struct components *components)
{
    static _Thread_local uint32_t crontab_owner = NO_VAL;
    bool in_crontab = request->bitflags & CRON_JOB;
    bool first_of_request = !components || !components->jobs->len;
    if (in_crontab && request->user_id == crontab_owner)
        budget_resume();
    else if (first_of_request)
        budget_begin();
    if (in_crontab)
        crontab_owner = request->user_id;
    else
        crontab_owner = NO_VAL;
}

static struct verdict *judge_within_budget(const struct context *context,
                                           const job_desc_msg_t *request,
                                           const struct submission *submission, struct job *job)
{
    /* With no hook to stop, and no other job in the request, there is nothing to budget for. */
    if (!context->hooks && job->het_offset == UNSET && !(request->bitflags & CRON_JOB))
        return judge_submission(context, submission, job);
    if (!budget_left(EXPENSE_JUDGING))
        return verdict_out_of_time(context->policy);
    budget_start_work(EXPENSE_JUDGING, context);
    struct verdict *verdict = judge_submission(context, submission, job);
    budget_end_work(EXPENSE_JUDGING, context);
    return verdict;
}

/* The command line is only the client's word, which decides no more than whether a GPU type is
 * respelled or refused. */
static bool steps_follow_gres(const job_desc_msg_t *request)
{
    const char *line = request->submit_line;
    if (!line || !strstr(line, "--gres") || strstr(line, "--gpus-per-n"))
        return false;
    g_autofree char *program = g_strndup(line, strcspn(line, " "));
    return SRUN_FOLLOWS_GRES || g_str_has_suffix(program, "salloc");
}

static void leave_notes(job_desc_msg_t *request, const struct context *context,
                        const struct job *job, const struct verdict *verdict)
{
    char *rewrites = NULL;
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->kind != FINDING_REWRITE || finding->audit)
            continue;
        g_autofree char *line = finding_line(finding);
        xstrfmtcat(rewrites, "%s%s", rewrites ? "\n" : "", line);
    }
    notes_clear(request);
    notes_add(request, NOTE_REWRITES, rewrites ? rewrites : "");
    xfree(rewrites);
    if (verdict->demoted_from)
        notes_add(request, NOTE_HOME, verdict->demoted_from);
    if (job->account && account_needs_note(context))
        notes_add(request, NOTE_ACCOUNT, job->account);
}

/* Slurm lowers a request's upper node count to its --gpus, and would then find no room for the
 * tasks. So such a limit is left to the gate, which sets it once Slurm has made the job. */
static void defer_node_limit(job_desc_msg_t *request, const struct job *asked,
                             const struct job *job)
{
    int64_t gpus = gpu_list_total(&job->gpus[GPUS_PER_JOB]);
    if (asked->max_nodes != UNSET || job->max_nodes <= MAX(gpus, job->min_nodes) || !gpus ||
        !reload_in_force()->plugins.gate)
        return;
    request->max_nodes = NO_VAL;
    notes_add(request, NOTE_NODE_LIMIT, show_number((double)job->max_nodes).text);
}

/* A job that is held, or depends on another, will not meet the gate as it is now. */
static bool meets_the_gate(const job_desc_msg_t *request)
{
    return reload_in_force()->plugins.gate && metering_has_recovered() && request->priority &&
           !(request->dependency && *request->dependency);
}

static int judge(const struct context *context, const struct submission *submission,
                 job_desc_msg_t *request, job_desc_msg_t *first, char **message)
{
    struct job *job = &submitted.job;
    struct job *asked = &submitted.asked;
    request_read_options(request, &job->options);
    g_autoptr(verdict_t) verdict = request_read(request, job, context->policy);
    job_init_copy(asked, job);
    if (!verdict)
        verdict = judge_within_budget(context, request, submission, job);
    verdict_log_request(context, asked, job, verdict);
    if (meets_the_gate(request))
        forecast_add(context, submission, job, verdict);
    int code = answer_verdict(verdict, context->policy, job, message);
    if (code != SLURM_SUCCESS)
        return code;
    leave_notes(request, context, job, verdict);
    if (!admission_note(context, request, job))
        return answer_not_counted(message);
    /* An audit changes nothing, and Slurm fills in an account from its own associations. */
    if (job->account_implied && (context->policy->audit || context->associations))
        asked->account = g_strdup(job->account);
    request_write(request, asked, job);
    defer_node_limit(request, asked, job);
    if (!job->interactive)
        environment_update(first, request, asked, job);
    return SLURM_SUCCESS;
}

/* Needs the state. `components` is NULL unless the job is one. */
static int submit(const struct context *context, struct submission *submission,
                  job_desc_msg_t *request, const struct identity *owner,
                  const struct components *components, char **message)
{
    struct job *job = &submitted.job;
    job_init(job);
    job->uid = request->user_id;
    job->user = owner->name;
    job->groups = owner->groups;
    job->interactive = !request->script;
    job_desc_msg_t *first = request;
    if (components) {
        job->interactive = components->interactive;
        job->het_offset = (int64_t)components->jobs->len;
        first = components->first;
        submission->earlier = components->jobs;
    }
    submission->steps_follow_gres = job->interactive && steps_follow_gres(request);
    int code = judge(context, submission, request, first, message);
    if (components && code == SLURM_SUCCESS)
        g_ptr_array_add(components->jobs, job_copy(job));
    job_clear(job);
    job_clear(&submitted.asked);
    return code;
}

int sitepolicy_submit(job_desc_msg_t *request, uint32_t caller G_GNUC_UNUSED, char **message)
{
    if (!layout_fits_request(request))
        return SLURM_SUCCESS;
    struct components *components = components_before(request);
    open_budget(request, components);
    client_identity_from_request(request);
    const struct identity *owner = names_await(request->user_id);
    bool owner_is_stale = !owner;
    if (owner_is_stale)
        owner = names_peek(request->user_id);
    if (!owner)
        return answer_no_name(message);

    char *partition = request->partition;
    if (!partition)
        partition = default_part_name;
    g_auto(association_t) usual = association_find(request->user_id, request->account, partition);
    if (usual.exists && !tree_wait_for_account(usual.account))
        return answer_new_account(message);
    struct submission submission = {.default_account = usual.account,
                                    .default_qos = usual.qos,
                                    .no_association = usual.refused};

    struct context context;
    state_lock_for_request(&context);
    int code;
    if (!context.policy)
        code = answer_no_policy(message);
    else if (owner_is_stale && needs_fresh_groups(&context))
        code = answer_no_name(message);
    else
        code = submit(&context, &submission, request, owner, components, message);
    state_unlock();
    return code;
}
