/* Caps, as they bear on one job: what it counts for, and whether it could ever fit. */
#include "lib/gate/caps.h"

#include <math.h>

#include "lib/util/text.h"

/* Weights such as 1/7 do not add up exactly. */
#define TOLERANCE 1e-6

static const struct {
    const char *noun;
    enum field subject;
    const char *advice;
} resources[CAP_RESOURCES] = {
    [CAP_GPUS] = {"GPU", FIELD_GPUS, "Ask for fewer GPUs, or split the work into several jobs."},
    [CAP_NODES] = {"node", FIELD_NODES,
                   "Ask for fewer nodes, or split the work into several jobs."},
    [CAP_CPUS] = {"CPU", FIELD_CPUS, "Ask for fewer CPUs, or split the work into several jobs."},
    [CAP_JOBS] = {"job", FIELD_COUNT, "Each component of a heterogeneous job counts as one."},
};

struct scales {
    const struct policy *policy;
    const struct cap *cap;
};

static double weigh(const char *type, const void *user_data)
{
    const struct scales *scales = user_data;
    if (scales->cap->gpu_types && !globs_match(scales->cap->gpu_types, type, true))
        return 0;
    const struct gpu_type *entry = policy_gpu_type(scales->policy, type);
    return entry ? entry->weight : 1;
}

struct load cap_load(const struct policy *policy, const struct cap *cap,
                     const struct estimate *estimate, const struct job_size *size)
{
    struct scales scales = {policy, cap};
    return (struct load){{
        [CAP_GPUS] =
            isfinite(cap->max[CAP_GPUS]) ? job_weigh_gpus(estimate, size, weigh, &scales) : 0,
        [CAP_NODES] = (double)size->nodes,
        [CAP_CPUS] = (double)size->cpus,
        [CAP_JOBS] = 1,
    }};
}

void load_add(struct load *sum, const struct load *load, double sign)
{
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        sum->of[r] += sign * load->of[r];
}

enum cap_resource cap_exceeded(const struct cap *cap, const struct load *held,
                               const struct load *load)
{
    enum cap_resource r = 0;
    while (r < CAP_RESOURCES &&
           !(load->of[r] > 0 && (held ? held->of[r] : 0) + load->of[r] > cap->max[r] + TOLERANCE))
        r++;
    return r;
}

const char *cap_holder(const struct cap *cap, const struct job_facts *facts)
{
    if (!selector_matches(&cap->selector, facts))
        return NULL;
    const char *holder = cap->per_account ? facts->account : facts->user;
    return holder ? holder : "";
}

struct shown show_load(enum cap_resource resource, double amount)
{
    struct shown shown;
    g_snprintf(shown.text, sizeof shown.text, "%s %s%s", show_number(amount).text,
               resources[resource].noun, plural(amount));
    return shown;
}

/* What the job would count for if it could have up to `nodes` nodes. */
static struct load load_on(const struct context *context, const struct cap *cap,
                           const struct estimate *estimate, int64_t nodes)
{
    struct job probe = *estimate->job;
    probe.max_nodes = nodes;
    struct estimate larger;
    job_estimate(&probe, context->cluster, estimate->partition, context->policy, &larger);
    return cap_load(context->policy, cap, &larger, &larger.most);
}

static bool grows(const struct cap *cap, const struct load *from, const struct load *to)
{
    bool more = false;
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        more |= isfinite(cap->max[r]) && to->of[r] > from->of[r] + TOLERANCE;
    return more;
}

/* With no range, that allows for a constraint that leaves it only the smallest nodes. */
static int64_t fewest_nodes(const struct estimate *estimate)
{
    return estimate->job->max_nodes == UNSET ? estimate->most.nodes : estimate->least.nodes;
}

static int64_t most_nodes(const struct estimate *estimate)
{
    return estimate->bounded ? estimate->most.nodes : estimate->partition->nodes;
}

static int64_t limit_under(const struct context *context, const struct cap *cap,
                           const struct estimate *estimate, bool smallest)
{
    int64_t low = fewest_nodes(estimate);
    int64_t high = most_nodes(estimate);
    struct load least = load_on(context, cap, estimate, low);
    struct load most = load_on(context, cap, estimate, high);
    if (!grows(cap, &least, &most))
        return UNSET;
    /* A bound that Slurm works out for itself, from the tasks say, is not a range that was asked
     * for. */
    if (smallest || estimate->job->max_nodes == UNSET)
        return low;
    if (cap_exceeded(cap, NULL, &most) == CAP_RESOURCES)
        return UNSET;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        struct load load = load_on(context, cap, estimate, middle);
        if (cap_exceeded(cap, NULL, &load) == CAP_RESOURCES)
            low = middle;
        else
            high = middle;
    }
    return job_node_count_up_to(estimate->job, low);
}

int64_t caps_node_limit(const struct context *context, const struct estimate *estimate,
                        bool smallest, const struct cap **tightest)
{
    if (most_nodes(estimate) <= fewest_nodes(estimate))
        return UNSET;
    int64_t limit = UNSET;
    for (guint i = 0; i < context->policy->caps->len; i++) {
        const struct cap *cap = context->policy->caps->pdata[i];
        if (cap->audit || !cap_holder(cap, &estimate->facts))
            continue;
        int64_t own = limit_under(context, cap, estimate, smallest);
        if (own != UNSET && (limit == UNSET || own < limit)) {
            limit = own;
            *tightest = cap;
        }
    }
    return limit;
}

void caps_bound(const struct context *context, struct job *job, struct verdict *verdict)
{
    if (!context->policy->caps->len ||
        (job->max_nodes != UNSET && job->max_nodes == job->min_nodes))
        return;
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    const struct cap *cap = NULL;
    int64_t limit = UNLIMITED;
    int64_t needed = 1; /* so that it can still run in each partition where it could */
    for (guint i = 0; i < partitions->len; i++) {
        struct estimate estimate;
        job_estimate(job, context->cluster, partitions->pdata[i], context->policy, &estimate);
        int64_t own = caps_node_limit(context, &estimate, false, &cap);
        limit = own == UNSET ? limit : MIN(limit, own);
        if (estimate.misfit.what == MISFIT_NONE)
            needed = MAX(needed, fewest_nodes(&estimate));
    }
    if (!cap || MAX(limit, needed) == job->max_nodes)
        return;
    job->max_nodes = MAX(limit, needed);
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
        job_estimate(job, context->cluster, partitions->pdata[i], context->policy, &estimate);
        if (g_strcmp0(cap_holder(cap, &estimate.facts), holder) != 0)
            continue;
        struct load load = cap_load(context->policy, cap, &estimate, &estimate.most);
        for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
            most.of[r] = fmax(most.of[r], load.of[r]);
    }
    return most;
}

static void refuse(const struct cap *cap, const struct estimate *estimate, bool components,
                   const struct load *load, enum cap_resource over, struct verdict *verdict)
{
    bool whole = estimate->facts.exclusive && (over == CAP_GPUS || over == CAP_CPUS);
    g_autofree char *types =
        cap->gpu_types && over == CAP_GPUS ? g_strjoinv(" or ", cap->gpu_types) : NULL;
    struct finding *fault = verdict_add(
        verdict, FINDING_FAULT, cap->name, cap->audit,
        "This job needs %s%s%s%s%s, and %s may hold at most %s at once. %s",
        show_load(over, load->of[over]).text, types ? " of type " : "", types ? types : "",
        components ? " in all its components" : "", whole ? ", as it takes whole nodes" : "",
        cap->per_account ? "an account" : "a user", show_number(cap->max[over]).text,
        cap->message ? cap->message : resources[over].advice);
    fault->subject = resources[over].subject;
    fault->excess = load->of[over] - cap->max[over];
    fault->over_limit = true;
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
        enum cap_resource over = cap_exceeded(cap, NULL, &load);
        if (over != CAP_RESOURCES)
            refuse(cap, estimate, earlier && earlier->len, &load, over, verdict);
        else if (estimate->job->options.explain)
            verdict_add(verdict, FINDING_MATCH, cap->name, cap->audit, "%s", "");
    }
}
