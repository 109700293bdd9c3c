/* Whose account a job runs on, where Slurm's associations do not decide that. */
#include <string.h>

#include "lib/rules/judging.h"

void account_resolve(struct judging *judging)
{
    const struct context *context = judging->context;
    struct job *job = judging->job;
    if (!job->implied_qos)
        job->implied_qos = g_strdup(judging->submission->default_qos);
    if (job->account) {
        for (char *letter = job->account; *letter; letter++)
            *letter = g_ascii_tolower(*letter);
        return;
    }
    const char *slurms = judging->submission->default_account;
    if (!context->associations)
        job->account = policy_default_account(context->policy, job->user, job->groups);
    else if (slurms)
        job->account = g_ascii_strdown(slurms, -1);
    job->account_implied = true;
}

static void check_membership(struct judging *judging)
{
    const struct job *job = judging->job;
    g_autoptr(GPtrArray) own = policy_accounts_of(judging->context->policy, job->user, job->groups);
    if (job->account && g_ptr_array_find_with_equal_func(own, job->account, g_str_equal, NULL))
        return;
    if (!own->len) {
        judging_fault(judging, FIELD_ACCOUNT,
                      "You belong to no account. Ask the cluster's admins to add you to one.");
        return;
    }
    g_ptr_array_add(own, NULL);
    g_autofree char *names = g_strjoinv(", ", (char **)own->pdata);
    if (job->account)
        judging_fault(judging, FIELD_ACCOUNT,
                      "You do not belong to account %.64s. Give --account one of yours: %s.",
                      job->account, names);
    else
        judging_fault(judging, FIELD_ACCOUNT,
                      "You belong to several accounts. Add --account with one of them: %s.", names);
}

/* `named` is the account that the user named, or NULL. */
void account_check(struct judging *judging, const char *named)
{
    const struct policy *policy = judging->context->policy;
    const struct job *job = judging->job;
    bool as_named = named && job->account && !g_ascii_strcasecmp(named, job->account);
    if (judging->context->associations) {
        judging->foreign_account = as_named && judging->submission->no_association;
        return;
    }
    if (job->account && job->account_implied)
        return;
    guint findings = judging->verdict->findings->len;
    if (policy->has_accounts)
        check_membership(judging);
    /* With personal accounts, another name matters only if it brings hours or room of its own. */
    else if (as_named && g_ascii_strcasecmp(named, job->user) != 0 &&
             (policy->audit || policy_limits_accounts(policy)))
        judging_fault(judging, FIELD_ACCOUNT,
                      "You do not belong to account %.64s. Remove --account to use your own, %s.",
                      job->account, job->user);
    judging->foreign_account = judging->verdict->findings->len > findings;
    /* Where any name passes, another person's balance is still not for this user to see. */
    if (!policy->has_accounts && as_named && job->options.explain &&
        g_ascii_strcasecmp(named, job->user) != 0)
        judging->foreign_account = true;
    if (judging->foreign_account && policy->audit && job->account)
        verdict_add(judging->verdict, FINDING_LOG, NULL, false,
                    "In audit mode it runs, and account %.64s is charged for it.", job->account);
}
