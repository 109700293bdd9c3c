/* Turns what a hook did, or how it failed, into findings. */
#include "lib/job/wording.h"
#include "lib/lua/host.h"
#include "lib/util/text.h"

/* Whether an update moves the job, or asks for more of anything. */
static bool moves_or_grows(struct call *call)
{
    static const enum field places[] = {FIELD_ACCOUNT, FIELD_PARTITION, FIELD_QOS,
                                        FIELD_RESERVATION, FIELD_GPU_TYPE};
    static const enum field sizes[] = {FIELD_TIME, FIELD_NODES, FIELD_CPUS, FIELD_GPUS,
                                       FIELD_MEMORY};
    const struct estimate *was = lua_job_estimate(&call->previous, call->context);
    const struct estimate *is = lua_job_estimate(&call->job, call->context);
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (g_strcmp0(field_get(was, places[i]).text, field_get(is, places[i]).text) != 0)
            return true;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
        if (field_measure(is, &is->most, sizes[i]) > field_measure(was, &was->most, sizes[i]))
            return true;
    return false;
}

/* A hook does not say by how much a job is wrong, so any move or growth counts as worse. */
static void report_fault(struct call *call, const char *text, bool audit, struct verdict *verdict)
{
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, call->hook->name, audit, "%s", text);
    if (call->previous.job && moves_or_grows(call))
        fault->excess = 1;
}

static void report_failure(struct call *call, const char *failure, bool audit,
                           struct verdict *verdict)
{
    verdict_add(verdict, FINDING_HOOK_ERROR, call->hook->name, audit, "%s", failure);
    if (call->hook->kind == HOOK_ON_SUBMIT && !call->context->policy->lua.skip_on_error)
        report_fault(
            call,
            "A site rule failed while checking this job. Please tell the cluster's administrators.",
            audit, verdict);
}

static char *describe_edit(struct call *call, enum field field)
{
    struct field_value value = field_get(lua_job_estimate(&call->job, call->context), field);
    bool set;
    if (fields[field].type == TYPE_FLAG)
        set = value.number != UNSET;
    else
        set = field_given(call->draft, field);
    if (set)
        return describe_rewrite(&value);
    return g_strdup_printf("Cleared the %s.", fields[field].noun);
}

static void report_edits(struct call *call, bool audit, struct verdict *verdict)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        if (!call->edited[field])
            continue;
        g_autofree char *text = describe_edit(call, field);
        verdict_add(verdict, FINDING_REWRITE, call->hook->name, audit, "%s", text);
    }
}

static void report_messages(const struct hooks *host, bool failed, bool audit,
                            struct verdict *verdict)
{
    for (int i = 0; i < host->call->messages; i++) {
        const struct message *message = &host->messages[i];
        if (failed && message->kind != FINDING_LOG)
            continue;
        g_autofree char *text = printable(message->text);
        if (message->kind == FINDING_FAULT)
            report_fault(host->call, text, audit, verdict);
        else
            verdict_add(verdict, message->kind, host->call->hook->name,
                        audit && message->kind != FINDING_LOG, "%s", text);
    }
}

static bool has_acted(const struct hooks *host)
{
    const struct call *call = host->call;
    for (int i = 0; i < call->messages; i++)
        if (host->messages[i].kind != FINDING_LOG)
            return true;
    return call->draft || call->points;
}

static bool is_audit(const struct hooks *host)
{
    return host->call->hook->audit || host->policy->audit;
}

void findings_of_call(const struct hooks *host, const char *failure, struct verdict *verdict)
{
    struct call *call = host->call;
    bool audit = is_audit(host);
    if (!failure && has_acted(host))
        verdict_add(verdict, FINDING_MATCH, call->hook->name, audit, "%s", "");
    if (!failure && call->draft)
        report_edits(call, audit, verdict);
    report_messages(host, failure != NULL, audit, verdict);
    if (failure)
        report_failure(call, failure, audit, verdict);
    else if (call->points)
        verdict_add(verdict, FINDING_REMARK, call->hook->name, audit,
                    "Priority points: %+" G_GINT64_FORMAT ".", call->points);
}

void findings_of_overrun(const struct hooks *host, const char *failure, struct verdict *verdict)
{
    const struct call *call = host->call;
    bool audit = is_audit(host);
    verdict_add(verdict, FINDING_HOOK_ERROR, call->hook->name, audit,
                "the hooks have used up the %d ms of CPU time that one request may take%s%s",
                HOOKS_BUDGET_MS, failure ? "\n" : "", or_empty(failure));
    if (call->hook->kind == HOOK_ON_PRIORITY)
        return;
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, call->hook->name, audit, "%s", HOOKS_OVERRUN_TEXT);
    /* An update is forgiven a fault that the job had before, if that was no smaller. This one must
     * neither be forgiven, nor excuse another, so it lies outside the 0 to 1 of report_fault. */
    if (call->previous.job)
        fault->excess = 2;
    else
        fault->excess = -1;
}

void findings_of_audit_overrun(const struct hooks *host, struct verdict *verdict)
{
    verdict_add(verdict, FINDING_HOOK_ERROR, host->call->hook->name, true,
                "skipped, as the hooks in audit mode have used up their %d ms on this request",
                HOOKS_AUDIT_BUDGET_MS);
}
