/* Finds notices that would reach nobody. */
#include <string.h>

#include "lib/check/parts.h"
#include "lib/util/text.h"

static void check_recipients(struct check *check, guint index)
{
    const struct policy *policy = check->policy;
    const struct allocation *allocation = policy->allocations->pdata[index];
    const char *example = NULL;
    guint reached = 0;
    guint missed = 0;
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        const struct budget *budget = allocation_budget(allocation, account->name);
        /* An account that only groups others gets `default` too, and has no use for it. */
        if (!budget || (!budget->account && account->digest_below))
            continue;
        if (account_has_recipient(account))
            reached++;
        else if (!missed++)
            example = account->name;
    }
    /* Slurm may have coordinators that are not known here. */
    if (!policy->has_slurms_tree && (check->facts->associations || policy->accounts_from_slurm))
        return;
    if (missed)
        check_add(check, check->warnings,
                  "allocations[%u].notify: has nobody to mail for %u account%s, such as \"%s\". "
                  "Give each \"managers\" or an \"email\" under \"accounts\".",
                  index, missed, plural(missed), example);
    else if (!reached)
        check_add(check, check->warnings,
                  "allocations[%u].notify: has nobody to mail. List the accounts under "
                  "\"accounts\", with \"managers\" or an \"email\".",
                  index);
}

static void check_mail_program(struct check *check)
{
    const char *program = facts_setting(check->facts, "mailprog");
    g_autofree char *name = g_path_get_basename(program);
    if (!strcmp(name, "true") || !strcmp(name, "false"))
        add_line(check->warnings,
                 "%s: MailProg=%s sends no mail, so \"notify\" reaches nobody. Name a program "
                 "such as /usr/bin/mail.",
                 check->facts->conf_path, program);
    else if (!strcmp(name, "smail") || g_str_has_prefix(name, "slurm-spool-mail"))
        add_line(check->warnings,
                 "%s: MailProg=%s is made for mail about jobs, and may drop that of \"notify\". "
                 "Put a script before it that runs mail when SITEPOLICY_NOTICE is set.",
                 check->facts->conf_path, program);
}

void check_notices(struct check *check)
{
    bool any = false;
    for (guint i = 0; i < check->policy->allocations->len; i++) {
        if (!allocation_notifies(check->policy->allocations->pdata[i]))
            continue;
        any = true;
        check_recipients(check, i);
    }
    if (any && check->facts->cluster)
        check_mail_program(check);
}
