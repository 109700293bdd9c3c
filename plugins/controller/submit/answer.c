/* What the client hears of a verdict, or of a request that cannot be judged: the message, and the
 * error code that fits it best. */
#include <errno.h>

#include "lib/lua/hooks.h"
#include "plugins/controller/slurm/fields.h"
#include "plugins/controller/submit/request.h"

static int error_code(const struct finding *fault)
{
    if (fault->over_limit)
        return ESLURM_ACCOUNTING_POLICY;
    if (fault->subject == FIELD_TIME && fault->too_little && fault->excess == 0)
        return ESLURM_MISSING_TIME_LIMIT;
    return field_error_code(fault->subject);
}

/* A plugin before ours may have left a message of its own. */
static int answer_text(int code, const char *text, char **message)
{
    if (!message || !text)
        return code;
    const char *separator = "";
    if (*message && !g_str_has_suffix(*message, "\n"))
        separator = "\n";
    xstrfmtcat(*message, "%s%s", separator, text);
    return code;
}

int answer_verdict(const struct verdict *verdict, const struct policy *policy,
                   const struct job *job, char **message)
{
    const struct finding *fault = verdict_refusal(verdict);
    g_autofree char *text = NULL;
    if (message)
        text = verdict_message(verdict, policy, job);
    int code = SLURM_SUCCESS;
    if (fault)
        code = error_code(fault);
    return answer_text(code, text, message);
}

int answer_no_policy(char **message)
{
    return answer_text(ESLURM_ACCESS_DENIED,
                       "The site's policy could not be loaded, so no job can be submitted or "
                       "changed. Please tell the cluster's admins.",
                       message);
}

bool needs_fresh_groups(const struct context *context)
{
    const struct policy *policy = context->policy;
    bool has_hooks = context->hooks && hooks_names(context->hooks, false)->len;
    return policy && !policy->audit && (policy->names_groups || has_hooks);
}

/* Slurm's clients try again by themselves on EAGAIN. */
int answer_no_name(char **message)
{
    return answer_text(
        EAGAIN, "Your user name and groups are still being looked up. Try again in a moment.",
        message);
}

int answer_not_counted(char **message)
{
    return answer_text(
        EAGAIN, "The jobs in the queue are still being counted. Try again in a moment.", message);
}

int answer_new_account(char **message)
{
    return answer_text(
        EAGAIN, "The account is new, and the site's policy is taking it up. Try again in a moment.",
        message);
}

struct verdict *verdict_out_of_time(const struct policy *policy)
{
    struct verdict *verdict = verdict_create();
    verdict_add(verdict, FINDING_FAULT, NULL, policy->audit, "%s", HOOKS_OVERRUN_TEXT);
    return verdict;
}
