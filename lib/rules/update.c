/* Judging an update: the merged job goes through the same passes, and what was already so of the
 * job before is forgiven, since the policy may have changed since it was submitted. */
#include <string.h>

#include "lib/rules/caps.h"
#include "lib/rules/judging.h"

static void drop_findings_from(struct verdict *verdict, guint first)
{
    g_ptr_array_set_size(verdict->findings, (gint)first);
}

/* Whether the two differ in nothing but their names, comments, times, nice and requeue. */
static bool same_resources(const struct job *a, const struct job *b)
{
    struct job renamed = *a;
    renamed.name = b->name;
    renamed.comment = b->comment;
    renamed.time = b->time;
    renamed.time_min = b->time_min;
    renamed.begin = b->begin;
    renamed.deadline = b->deadline;
    renamed.nice = b->nice;
    renamed.requeue = b->requeue;
    return job_equal(&renamed, b);
}

/* Leaves alone a job that was queued with no bound, unless the update changes what it needs. */
static void bound_again(struct judging *judging, const struct job *previous)
{
    struct job *job = judging->job;
    int64_t max_nodes = job->max_nodes;
    guint findings = judging->verdict->findings->len;
    bool same = same_resources(previous, job);
    sizes_bound(judging);
    if (job->max_nodes == max_nodes || !same)
        return;
    g_autoptr(job_t) earlier = job_copy(previous);
    struct judging before = judging_begin(judging->context, NULL, earlier);
    sizes_bound(&before);
    verdict_destroy(judging_end(&before));
    if (earlier->max_nodes == job->max_nodes) {
        job->max_nodes = max_nodes;
        judging->estimates.fresh = false;
        drop_findings_from(judging->verdict, findings);
    }
}

static bool same_gpu_counts(const struct job *a, const struct job *b)
{
    return job_gpus_equal(a, b) && a->memory_per_gpu == b->memory_per_gpu &&
           a->cpus_per_gpu == b->cpus_per_gpu;
}

/* A field that differs between the two, and that Slurm does not let a user's update rewrite;
 * FIELD_COUNT if there is none. */
static enum field fixed_change(const struct job *from, const struct job *to)
{
    if (from->exclusive != to->exclusive)
        return FIELD_EXCLUSIVE;
    if (same_gpu_counts(from, to))
        return FIELD_COUNT;
    if (g_strcmp0(job_gpu_type(from), job_gpu_type(to)) != 0)
        return FIELD_GPU_TYPE;
    return FIELD_GPUS;
}

static void restore_fixed(struct judging *judging, const struct job *asked)
{
    struct job *job = judging->job;
    job->exclusive = asked->exclusive;
    job->memory_per_gpu = asked->memory_per_gpu;
    job->cpus_per_gpu = asked->cpus_per_gpu;
    for (int scope = 0; scope < GPU_SCOPES; scope++)
        job->gpus[scope] = asked->gpus[scope];
    memcpy(job->shares, asked->shares, sizeof job->shares);
    judging->estimates.fresh = false;
}

/* What the hooks and the checks find in the job as it was. `hooked` is left as the hooks leave it.
 */
static struct verdict *judge_previous(const struct context *context, const struct job *previous,
                                      struct job *hooked)
{
    struct judging judging = judging_begin(context, NULL, hooked);
    hooks_run(&judging, NULL);
    g_autoptr(job_t) plain = job_copy(previous);
    judging.job = plain;
    judging.estimates.fresh = false;
    checks_run(&judging);
    return judging_end(&judging);
}

static bool was_there(const struct finding *fault, const struct verdict *before)
{
    for (guint i = 0; i < before->findings->len; i++) {
        const struct finding *old = before->findings->pdata[i];
        if (old->kind == FINDING_FAULT && !g_strcmp0(old->rule, fault->rule) &&
            old->subject == fault->subject && old->too_little == fault->too_little &&
            old->excess >= fault->excess)
            return true;
    }
    return false;
}

static bool has_faults(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++)
        if (((const struct finding *)verdict->findings->pdata[i])->kind == FINDING_FAULT)
            return true;
    return false;
}

/* Forgives the faults from `first` on that the job had before. `fixed` is a field that the rules
 * or the hooks wanted to rewrite, and could not. */
static void compare(struct judging *judging, const struct job *previous, guint first,
                    enum field fixed)
{
    GPtrArray *findings = judging->verdict->findings;
    if (fixed == FIELD_COUNT && !has_faults(judging->verdict))
        return;
    g_autoptr(job_t) hooked = job_copy(previous);
    g_autoptr(verdict_t) before = judge_previous(judging->context, previous, hooked);
    for (guint i = findings->len; i-- > first;) {
        const struct finding *finding = findings->pdata[i];
        if (finding->kind == FINDING_FAULT && was_there(finding, before))
            g_ptr_array_remove_index(findings, i);
    }
    if (fixed != FIELD_COUNT && fixed != fixed_change(previous, hooked))
        judging_fault(judging, fixed,
                      "The site's policy would change this job's %s, which an update cannot do. "
                      "Cancel the job and submit it again.",
                      fields[fixed].noun);
}

/* Slurm keeps a job's GPUs by type, so an update in another spelling would add to them. */
static void check_spelling(struct judging *judging, const struct job *previous)
{
    const struct job *job = judging->job;
    for (int scope = 0; !job_gpus_equal(previous, job) && scope < GPU_SCOPES; scope++) {
        for (size_t i = 0; i < job->gpus[scope].length; i++) {
            const char *type = job->gpus[scope].of[i].type;
            if (!*type)
                continue;
            const char *own = gpus_spelling(judging->context, type);
            if (own && !g_str_equal(own, type))
                judging_fault(judging, FIELD_GPU_TYPE,
                              "An update needs the GPU type as the cluster spells it. Write %s in "
                              "place of %s.",
                              own, type);
        }
    }
}

static void rewrite_again(struct judging *judging, const struct job *previous)
{
    g_autoptr(job_t) earlier = job_copy(previous);
    struct judging before = judging_begin(judging->context, NULL, earlier);
    judging->before = &before;
    rules_rewrite(judging);
    judging->before = NULL;
    verdict_destroy(judging_end(&before));
}

/* A running job cannot be rewritten, so its update may not undo what a rule would put back. */
static void refuse_undoing(struct judging *judging, const struct job *previous,
                           const struct job *asked)
{
    const struct job *job = judging->job;
    enum field undone = FIELD_COUNT;
    if (g_strcmp0(asked->licenses, previous->licenses) && g_strcmp0(asked->licenses, job->licenses))
        undone = FIELD_LICENSES;
    else if (asked->nice != previous->nice && asked->nice != job->nice)
        undone = FIELD_NICE;
    if (undone != FIELD_COUNT)
        judging_fault(judging, undone, "The site's policy sets this job's %s. Leave it as it is.",
                      fields[undone].noun);
}

static void judge_started(struct judging *judging, const struct job *previous)
{
    struct job *job = judging->job;
    g_autoptr(job_t) scratch = job_copy(job);
    judging->job = scratch; /* rules and hooks may refuse, but it is too late for edits */
    rewrite_again(judging, previous);
    refuse_undoing(judging, previous, job);
    guint first = judging->verdict->findings->len;
    hooks_run(judging, previous);
    judging->job = job;
    judging->estimates.fresh = false;
    checks_run(judging);
    compare(judging, previous, first, FIELD_COUNT);
    GPtrArray *findings = judging->verdict->findings;
    for (guint i = findings->len; i-- > 0;)
        if (((const struct finding *)findings->pdata[i])->kind == FINDING_REWRITE)
            g_ptr_array_remove_index(findings, i);
}

static void judge_queued(struct judging *judging, const struct job *previous)
{
    struct job *job = judging->job;
    g_autoptr(job_t) asked = job_copy(job);
    rewrite_again(judging, previous);
    guint first = judging->verdict->findings->len;
    hooks_run(judging, previous);
    if (g_strcmp0(job->account, previous->account) != 0)
        account_check(judging, asked->account);
    enum field fixed = fixed_change(asked, job);
    restore_fixed(judging, asked);
    bound_again(judging, previous);
    /* The gate does not cut a limit that an update has raised, unless it also gives TimeMin. */
    int64_t time_min = job->time_min;
    if (job->time > previous->time && previous->time != UNSET && time_min == previous->time_min)
        job->time_min = UNSET;
    checks_run(judging);
    job->time_min = time_min;
    compare(judging, previous, first, fixed);
}

struct verdict *judge_update(const struct context *context, const struct job *previous,
                             struct job *job)
{
    struct judging judging = judging_begin(context, NULL, job);
    account_resolve(&judging);
    check_spelling(&judging, previous);
    if (job->started)
        judge_started(&judging, previous);
    else if (!verdict_refusal(judging.verdict))
        judge_queued(&judging, previous);
    verdict_drop_repeats(judging.verdict);
    return judging_end(&judging);
}

struct verdict *judge_operator_update(const struct context *context, const struct job *previous,
                                      struct job *job)
{
    struct judging judging = judging_begin(context, NULL, job);
    if (!job->started && !same_resources(previous, job))
        caps_bound(context, job, &judging.estimates, judging.verdict);
    return judging_end(&judging);
}

bool judge_move(const struct context *context, const struct job *job, const struct job *placed)
{
    struct context without_hooks = *context;
    without_hooks.hooks = NULL;
    g_autoptr(job_t) probe = job_copy(placed);
    g_autoptr(verdict_t) verdict = judge_update(&without_hooks, job, probe);
    return !verdict_refusal(verdict);
}
