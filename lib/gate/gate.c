/* Whether there is room for a job now, under each cap and allocation. */
#include "lib/gate/gate.h"

bool gate_cap_blocks(const struct policy *policy, const struct holdings *holdings, guint cap,
                     const struct claim *claims, size_t count, struct obstacle *obstacle)
{
    const struct cap *limits = policy->caps->pdata[cap];
    const char *holders[COMPONENTS_MAX];
    for (size_t i = 0; i < count; i++)
        holders[i] = cap_holder(limits, claims[i].facts);

    for (size_t i = 0; i < count; i++) {
        const char *holder = holders[i];
        if (!holder)
            continue;
        struct load load = {0};
        int64_t nodes_held = 0;
        for (size_t j = i; j < count; j++) {
            if (j != i && g_strcmp0(holders[j], holder) != 0)
                continue;
            holders[j] = NULL;
            struct load own = cap_load(policy, limits, claims[j].estimate, claims[j].size);
            load_add(&load, &own, 1);
            nodes_held += holdings_nodes_held(holdings, cap, holder, claims[j].nodes);
        }
        struct load held = holdings_held(holdings, cap, holder);
        const double *max = cap_max(limits, holder);
        enum cap_resource over = cap_exceeded(max, NULL, &load);
        bool never = over != CAP_RESOURCES;
        if (!never) {
            load.of[CAP_NODES] -= (double)nodes_held;
            over = cap_exceeded(max, &held, &load);
        }
        if (over != CAP_RESOURCES) {
            *obstacle = (struct obstacle){.kind = OBSTACLE_CAP,
                                          .name = limits->name,
                                          .message = limits->message,
                                          .holder = holder,
                                          .cap = limits,
                                          .resource = over,
                                          .held = held.of[over],
                                          .needed = load.of[over],
                                          .never = never};
            return true;
        }
    }
    return false;
}

/* Under `demote`, only a job that has somewhere lower to go waits, until it is moved there. What
 * one component has committed must not stop the next. */
static bool may_overdraw(const struct allocation *allocation, const struct claim *claim)
{
    return allocation->exhausted == EXHAUSTED_DEMOTE &&
           (claim->under_way ||
            !g_hash_table_contains(allocation->demote_to, claim->facts->partition));
}

static struct spending claim_spending(const struct policy *policy,
                                      const struct allocation *allocation,
                                      const struct claim *claim)
{
    struct spending spending = {
        .facts = claim->facts,
        .price = job_price(policy, claim->facts, claim->estimate, claim->size),
        .minutes = claim->facts->time,
        .may_overdraw = may_overdraw(allocation, claim),
        .under_way = claim->under_way,
    };
    if (claim->minutes)
        spending.minutes = claim->minutes;
    return spending;
}

size_t gate_spendings(const struct policy *policy, const struct allocation *allocation,
                      const struct claim *claims, size_t count, struct spending *jobs)
{
    size_t spenders = 0;
    for (size_t i = 0; i < MIN(count, COMPONENTS_MAX); i++)
        if (allocation_applies(allocation, claims[i].facts))
            jobs[spenders++] = claim_spending(policy, allocation, &claims[i]);
    return spenders;
}

bool gate_allocation_blocks(const struct context *context, const struct allocation *allocation,
                            const struct claim *claims, size_t count, struct obstacle *obstacle)
{
    struct spending jobs[COMPONENTS_MAX];
    size_t spenders = gate_spendings(context->policy, allocation, claims, count, jobs);
    if (!spenders)
        return false;
    struct shortfall shortfall =
        allocation_shortfall(context, allocation, jobs, spenders, context->now);
    if (shortfall.cover == COVER_ENOUGH ||
        (shortfall.cover == COVER_UNKNOWN && allocation->exhausted == EXHAUSTED_DEMOTE))
        return false;
    *obstacle = (struct obstacle){.kind = OBSTACLE_ALLOCATION,
                                  .name = allocation->name,
                                  .message = allocation->message,
                                  .holder = shortfall.holder.account,
                                  .allocation = allocation,
                                  .shortfall = shortfall};
    return true;
}

static bool any_allocation_blocks(const struct context *context, const struct claim *claims,
                                  size_t count, bool audit, struct obstacle *obstacle)
{
    const GPtrArray *allocations = context->policy->allocations;
    for (guint i = 0; i < allocations->len; i++) {
        const struct allocation *allocation = allocations->pdata[i];
        if (allocation->audit == audit &&
            gate_allocation_blocks(context, allocation, claims, count, obstacle))
            return true;
    }
    return false;
}

const struct allocation *gate_short_allocation(const struct context *context,
                                               const struct claim *claims, size_t count)
{
    struct obstacle obstacle;
    if (any_allocation_blocks(context, claims, count, false, &obstacle) &&
        obstacle.shortfall.cover == COVER_SHORT)
        return obstacle.allocation;
    return NULL;
}

bool gate_blocks(const struct context *context, const struct holdings *holdings,
                 const struct claim *claims, size_t count, bool audit, struct obstacle *obstacle)
{
    const struct policy *policy = context->policy;
    count = MIN(count, COMPONENTS_MAX);
    for (guint i = 0; i < policy->caps->len; i++)
        if (((struct cap *)policy->caps->pdata[i])->audit == audit &&
            gate_cap_blocks(policy, holdings, i, claims, count, obstacle))
            return true;
    return any_allocation_blocks(context, claims, count, audit, obstacle);
}

static bool can_pay_for(const struct context *context, struct claim claim, int64_t minutes)
{
    struct obstacle obstacle;
    claim.minutes = minutes;
    return !any_allocation_blocks(context, &claim, 1, false, &obstacle);
}

int64_t gate_longest_time(const struct context *context, const struct claim *claim)
{
    if (!claim->minutes || can_pay_for(context, *claim, claim->facts->time))
        return claim->facts->time;
    int64_t affordable = claim->minutes;
    int64_t too_long = MIN(claim->facts->time, INT32_MAX);
    while (too_long - affordable > 1) {
        int64_t middle = affordable + (too_long - affordable) / 2;
        if (can_pay_for(context, *claim, middle))
            affordable = middle;
        else
            too_long = middle;
    }
    return affordable;
}

bool gate_blocks_change(const struct context *context, const struct holdings *holdings,
                        const struct job_facts *before, const struct claim *after,
                        struct obstacle *obstacle)
{
    const struct policy *policy = context->policy;
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (!cap->audit && !cap_holder(cap, before) &&
            gate_cap_blocks(policy, holdings, i, after, 1, obstacle))
            return true;
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (!allocation->audit && !selector_matches(&allocation->selector, before) &&
            gate_allocation_blocks(context, allocation, after, 1, obstacle))
            return true;
    }
    return false;
}

bool gate_treats_alike(const struct policy *policy, const struct job_facts *a,
                       const struct job_facts *b)
{
    for (guint i = 0; i < policy->caps->len; i++) {
        const struct cap *cap = policy->caps->pdata[i];
        if (!cap->audit && g_strcmp0(cap_holder(cap, a), cap_holder(cap, b)) != 0)
            return false;
    }
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (selector_matches(&allocation->selector, a) !=
            selector_matches(&allocation->selector, b))
            return false;
    }
    return !g_strcmp0(a->account, b->account) && jobs_pay_alike(policy, a, b);
}

bool gate_is_needed(const struct policy *policy)
{
    bool gates = policy->has_accounts && !policy->audit;
    for (guint i = 0; !gates && i < policy->caps->len; i++)
        gates = !((struct cap *)policy->caps->pdata[i])->audit;
    for (guint i = 0; !gates && i < policy->allocations->len; i++)
        gates = !((struct allocation *)policy->allocations->pdata[i])->audit;
    return gates;
}
