/* The passes that a submission goes through, in order. */
#include "lib/rules/judge.h"

#include "lib/gate/demote.h"
#include "lib/job/wording.h"
#include "lib/lua/hooks.h"
#include "lib/policy/rule_check.h"
#include "lib/rules/allocations.h"
#include "lib/rules/caps.h"
#include "lib/rules/judging.h"
#include "lib/util/text.h"

void hooks_run(struct judging *judging, const struct job *previous)
{
    if (!judging->context->hooks)
        return;
    const struct job *job = judging->job;
    g_autofree char *constraint = NULL;
    if (job->prefer)
        constraint = g_strdup(job->constraint);
    hooks_on_submit(judging->context, previous, judging->job, &judging->estimates,
                    judging->verdict);
    if (job->prefer && job->constraint && g_strcmp0(constraint, job->constraint) != 0)
        refuse_preference(judging, NULL);
    gpus_respell(judging);
}

static void check_in(const struct judging *judging, const struct estimate *estimate,
                     struct verdict *verdict)
{
    if (!*estimate->partition->name)
        return;
    rules_check(judging->context->policy, estimate, verdict);
    if (judging->job->started)
        return;
    if (judging->job->options.explain) {
        g_autofree char *text = describe_estimate(estimate);
        verdict_add(verdict, FINDING_REMARK, NULL, false, "%s", text);
    }
    caps_admit(judging->context, judging->submission->earlier, estimate, verdict);
    if (judging->job->account && !judging->foreign_account)
        allocations_admit(judging->context, estimate, verdict);
}

void checks_run(struct judging *judging)
{
    const struct estimate *estimates = judging_estimates(judging);
    for (guint i = 0; i < judging->estimates.count; i++)
        check_in(judging, &estimates[i], judging->verdict);
    placement_check(judging);
}

/* Of the partitions that have the job's GPU type, keeps those where the policy lets it run. */
static void narrow_placement(struct judging *judging)
{
    const struct estimate *estimates = judging_estimates(judging);
    g_autoptr(GString) kept = g_string_new(NULL);
    for (guint i = 0; judging->estimates.count > 1 && i < judging->estimates.count; i++) {
        g_autoptr(verdict_t) probe = verdict_create();
        check_in(judging, &estimates[i], probe);
        if (!verdict_refusal(probe) &&
            placement_suits(judging->context, judging->job, estimates[i].partition))
            append_separated(kept, ",", estimates[i].partition->name);
    }
    if (kept->len)
        judging_set(judging, &(struct field_value){FIELD_PARTITION, kept->str, UNSET});
    verdict_add(judging->verdict, FINDING_REWRITE, NULL, false, "Set the partition to %s.",
                judging->job->partition);
}

/* A job that lacks a required time or memory need not also hear that the default is too large. */
static void drop_consequences(struct judging *judging)
{
    GPtrArray *findings = judging->verdict->findings;
    bool missing[FIELD_COUNT + 1] = {false};
    for (guint i = findings->len; i-- > 0;) {
        const struct finding *fault = findings->pdata[i];
        if (fault->kind == FINDING_FAULT && !fault->audit && fault->too_little &&
            fault->excess == 0 && !field_given(judging->job, fault->subject))
            missing[fault->subject] = true;
    }
    for (guint i = findings->len; i-- > 0;) {
        const struct finding *fault = findings->pdata[i];
        if (fault->kind == FINDING_FAULT && missing[fault->subject] && fault->excess > 0 &&
            fields[fault->subject].type != TYPE_COUNT)
            g_ptr_array_remove_index(findings, i);
    }
}

static void rewrite(struct judging *judging, const char *named_account)
{
    const struct context *context = judging->context;
    struct job *job = judging->job;
    rules_rewrite(judging);
    if (judging->placement == PLACED_BY_OPTION)
        narrow_placement(judging);
    hooks_run(judging, NULL);
    account_check(judging, named_account);
    if (context->policy->allocations->len && job->account && !judging->foreign_account)
        allocations_demote(context, job, &judging->estimates, judging->verdict);
    sizes_bound(judging);
}

struct verdict *judge_submission(const struct context *context, const struct submission *submission,
                                 struct job *job)
{
    struct judging judging = judging_begin(context, submission, job);
    g_autoptr(job_t) asked = NULL;
    if (job->interactive)
        asked = job_copy(job);
    g_autofree char *named = g_strdup(job->account);
    if (job->core_spec && context->cluster->allows_core_spec)
        job->exclusive = true;
    bool exclusive = job->exclusive;
    account_resolve(&judging);
    gpus_respell(&judging);
    options_apply(&judging);
    /* After a bad option, the job is not the one that the user meant. */
    if (!verdict_refusal(judging.verdict)) {
        rewrite(&judging, named);
        checks_run(&judging);
        drop_consequences(&judging);
        if (asked)
            steps_check(&judging, asked);
        if (job->exclusive && !exclusive)
            steps_show_gpus(&judging);
    }
    verdict_drop_repeats(judging.verdict);
    return judging_end(&judging);
}
