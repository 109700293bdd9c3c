/* Holds a job with a range of nodes to as many as its caps allow. */
#include "lib/gate/node_limit.h"

#include <math.h>

/* What the job would count for if it could have up to `nodes` nodes. */
static struct load load_on(const struct context *context, const struct cap *cap,
                           const struct estimate *estimate, int64_t nodes)
{
    struct job probe = *estimate->job;
    probe.max_nodes = nodes;
    struct estimate larger;
    context_estimate(context, &probe, estimate->partition, &larger);
    return cap_load(context->policy, cap, &larger, &larger.most);
}

static bool grows(const double *max, const struct load *from, const struct load *to)
{
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        if (isfinite(max[r]) && to->of[r] > from->of[r] + LOAD_TOLERANCE)
            return true;
    return false;
}

int64_t node_limit_lowest(const struct estimate *estimate)
{
    if (estimate->job->max_nodes == UNSET)
        return estimate->most.nodes;
    return estimate->least.nodes;
}

static int64_t most_nodes(const struct estimate *estimate)
{
    if (estimate->bounded)
        return estimate->most.nodes;
    return estimate->partition->nodes;
}

static int64_t limit_under(const struct context *context, const struct cap *cap, const double *max,
                           const struct estimate *estimate, bool smallest)
{
    int64_t low = node_limit_lowest(estimate);
    int64_t high = most_nodes(estimate);
    struct load least = load_on(context, cap, estimate, low);
    struct load most = load_on(context, cap, estimate, high);
    if (!grows(max, &least, &most))
        return UNSET;
    /* A bound that Slurm works out for itself, from the tasks say, is not a range that was asked
     * for. */
    if (smallest || estimate->job->max_nodes == UNSET)
        return low;
    if (cap_exceeded(max, NULL, &most) == CAP_RESOURCES)
        return UNSET;
    while (high - low > 1) {
        int64_t middle = low + (high - low) / 2;
        struct load load = load_on(context, cap, estimate, middle);
        if (cap_exceeded(max, NULL, &load) == CAP_RESOURCES)
            low = middle;
        else
            high = middle;
    }
    return job_node_count_up_to(estimate->job, low);
}

int64_t caps_node_limit(const struct context *context, const struct estimate *estimate,
                        bool smallest, const struct cap **tightest)
{
    if (most_nodes(estimate) <= node_limit_lowest(estimate))
        return UNSET;
    int64_t limit = UNSET;
    for (guint i = 0; i < context->policy->caps->len; i++) {
        const struct cap *cap = context->policy->caps->pdata[i];
        const char *holder = cap_holder(cap, &estimate->facts);
        if (cap->audit || !holder)
            continue;
        int64_t own = limit_under(context, cap, cap_max(cap, holder), estimate, smallest);
        if (own != UNSET && (limit == UNSET || own < limit)) {
            limit = own;
            *tightest = cap;
        }
    }
    return limit;
}
