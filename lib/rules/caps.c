/* Caps at submission: giving a job a known size, and refusing one that could never fit. */
#include "lib/rules/caps.h"

#include <math.h>

#include "lib/gate/census.h"
#include "lib/gate/node_limit.h"

void caps_bound(const struct context *context, struct job *job, struct estimates *estimates,
                struct verdict *verdict)
{
    if (!context->policy->caps->len ||
        (job->max_nodes != UNSET && job->max_nodes == job->min_nodes))
        return;
    estimates_refresh(estimates, job, context->cluster, context->policy->gpu_types);
    const struct cap *cap = NULL;
    int64_t limit = UNLIMITED;
    int64_t needed = 1; /* so that it can still run in each partition where it could */
    for (guint i = 0; i < estimates_partition_count(estimates); i++) {
        const struct estimate *estimate = &estimates->of[i];
        int64_t own = caps_node_limit(context, estimate, false, &cap);
        if (own != UNSET)
            limit = MIN(limit, own);
        if (estimate->misfit.what == MISFIT_NONE)
            needed = MAX(needed, node_limit_lowest(estimate));
    }
    if (!cap || MAX(limit, needed) == job->max_nodes)
        return;
    job->max_nodes = MAX(limit, needed);
    estimates->fresh = false;
    verdict_add(verdict, FINDING_REWRITE, cap->name, false,
                "Limited the job to %s, so that its size is known to fit the cap.",
                show_load(CAP_NODES, (double)job->max_nodes).text);
}

/* The most that an earlier component can count for against `holder`, in any of its partitions. */
static struct load component_load(const struct context *context, const struct cap *cap,
                                  const char *holder, const struct job *job)
{
    struct load most = {0};
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    for (guint i = 0; i < partitions->len; i++) {
        struct estimate estimate;
        context_estimate(context, job, partitions->pdata[i], &estimate);
        if (g_strcmp0(cap_holder(cap, &estimate.facts), holder) != 0)
            continue;
        struct load load = cap_load(context->policy, cap, &estimate, &estimate.most);
        for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
            most.of[r] = fmax(most.of[r], load.of[r]);
    }
    return most;
}

/* Who it is that may hold only so much. */
static const char *holder_in_words(const struct cap *cap, const char *holder)
{
    if (cap->per == PER_ALL)
        return "all the jobs under this cap";
    if (cap_max(cap, holder) != cap->max)
        return holder;
    if (cap->per == PER_ACCOUNT)
        return "an account";
    return "a user";
}

static void refuse(const struct cap *cap, const char *holder, const struct estimate *estimate,
                   bool components, const struct load *load, enum cap_resource over,
                   struct verdict *verdict)
{
    double most = cap_max(cap, holder)[over];
    g_autoptr(GString) need = g_string_new(show_load(over, load->of[over]).text);
    if (cap->gpu_types && over == CAP_GPUS) {
        g_autofree char *types = g_strjoinv(" or ", cap->gpu_types);
        g_string_append_printf(need, " of type %s", types);
    }
    if (components)
        g_string_append(need, " in all its components");
    if (estimate->facts.exclusive && (over == CAP_GPUS || over == CAP_CPUS))
        g_string_append(need, ", as it takes whole nodes");
    const char *advice = cap_resources[over].advice;
    if (cap->message)
        advice = cap->message;
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, cap->name, cap->audit,
                    "This job needs %s, and %s may hold at most %s at once. %s", need->str,
                    holder_in_words(cap, holder), show_amount(over, most).text, advice);
    fault->subject = cap_resources[over].subject;
    fault->excess = load->of[over] - most;
    fault->over_limit = true;
}

/* `more` is what the job would add. */
static void refuse_full_queue(const struct context *context, guint number, const char *holder,
                              int64_t more, struct verdict *verdict)
{
    const struct cap *cap = context->policy->caps->pdata[number];
    double most = cap_max(cap, holder)[CAP_QUEUED];
    const char *advice = cap_resources[CAP_QUEUED].advice;
    if ((double)more > most)
        advice = "Submit fewer at a time, or give each more of the work.";
    if (cap->message)
        advice = cap->message;
    g_autofree char *text = census_describe_full(context, number, holder, more);
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, cap->name, cap->audit, "%s %s", text, advice);
    fault->excess = (double)(census_total(context, number, holder) + more) - most;
    fault->over_limit = true;
}

/* Returns false if it refuses the job. An update adds nothing where the job counts already. */
static bool admit_to_queue(const struct context *context, guint number, const char *holder,
                           const struct job *job, int64_t earlier, struct verdict *verdict)
{
    if (job->id && context->census && census_counts(context->census, job->id, number, holder))
        return true;
    int64_t more = MAX(job->array_tasks, 1) + earlier;
    if (!census_is_full(context, number, holder, more))
        return true;
    refuse_full_queue(context, number, holder, more, verdict);
    return false;
}

void caps_admit(const struct context *context, const GPtrArray *earlier,
                const struct estimate *estimate, struct verdict *verdict)
{
    for (guint i = 0; i < context->policy->caps->len; i++) {
        const struct cap *cap = context->policy->caps->pdata[i];
        const char *holder = cap_holder(cap, &estimate->facts);
        if (!holder)
            continue;
        struct load load = cap_load(context->policy, cap, estimate, &estimate->most);
        for (guint j = 0; earlier && j < earlier->len; j++) {
            struct load other = component_load(context, cap, holder, earlier->pdata[j]);
            load_add(&load, &other, 1);
        }
        bool admitted =
            !cap->limits[CAP_QUEUED] || admit_to_queue(context, i, holder, estimate->job,
                                                       (int64_t)load.of[CAP_JOBS] - 1, verdict);
        enum cap_resource over = cap_exceeded(cap_max(cap, holder), NULL, &load);
        if (over != CAP_RESOURCES)
            refuse(cap, holder, estimate, earlier && earlier->len, &load, over, verdict);
        else if (admitted && estimate->job->options.explain)
            verdict_add(verdict, FINDING_MATCH, cap->name, cap->audit, "%s", "");
    }
}
