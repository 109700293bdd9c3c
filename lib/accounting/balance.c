/* Balances: what an account, or one of its members, has in a period. */
#include "lib/accounting/balance.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/carry.h"
#include "lib/accounting/slices.h"

bool allocation_applies(const struct allocation *allocation, const struct job_facts *facts)
{
    return facts->account && selector_matches(&allocation->selector, facts);
}

const struct amounts *period_figures(const struct budget *budget,
                                     const struct account_totals *totals)
{
    static const struct amounts nothing;
    static const struct amounts unlimited = {
        {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY, INFINITY}};
    G_STATIC_ASSERT(UNITS_MAX == 8);
    if (totals->recorded)
        return totals->recorded;
    if (!budget)
        return &unlimited;
    const struct amounts *figures = budget_figures(budget, totals->period.start);
    if (!figures)
        return &nothing;
    return figures;
}

/* Turns this cluster's own balance into the centre's. Nothing is carried or borrowed in that. */
static void join_centre(struct balance *balance, const struct allocation *allocation,
                        const struct amounts *figures, const struct account_totals *totals)
{
    const struct slice *slice = totals->slice;
    balance->members_elsewhere = slice->limits_members;
    bool needs_slices = allocation_needs_slices(allocation);
    for (int unit = 0; unit < allocation->units->count; unit++) {
        balance->used_elsewhere.of[unit] = slice->used.of[unit];
        balance->used.of[unit] += slice->used.of[unit];
        balance->committed.of[unit] += slice->committed.of[unit];
        double granted = MIN(figures->of[unit], slice->figures.of[unit]) +
                         totals->adjusted.of[unit] + slice->granted.of[unit];
        double available = granted - balance->used.of[unit] - balance->committed.of[unit];
        double in_slice = slice->size.of[unit] - totals->used.of[unit] - totals->committed.of[unit];
        if (isinf(granted) || !needs_slices)
            in_slice = INFINITY;
        balance->granted.of[unit] = granted;
        balance->available.of[unit] = available;
        balance->available_here.of[unit] = MIN(available, MAX(in_slice, 0));
    }
}

void balance_set(struct balance *balance, const struct allocation *allocation,
                 const struct amounts *figures, const struct account_totals *totals,
                 const struct amounts *carried)
{
    balance->period = totals->period;
    balance->used = totals->used;
    balance->committed = totals->committed;
    balance->carried = balance->borrowable = (struct amounts){0};
    for (int unit = 0; carried && unit < allocation->units->count; unit++) {
        if (isfinite(figures->of[unit]))
            balance->carried.of[unit] = carried->of[unit];
        balance->borrowable.of[unit] = carry_borrowable(allocation, figures->of[unit]);
    }
    for (int unit = 0; unit < UNITS_MAX; unit++) {
        double granted = figures->of[unit] + totals->adjusted.of[unit] + balance->carried.of[unit];
        balance->granted.of[unit] = granted;
        balance->available.of[unit] = granted + balance->borrowable.of[unit] -
                                      totals->used.of[unit] - totals->committed.of[unit];
    }
    balance->shared = totals->slice != NULL;
    if (balance->shared)
        join_centre(balance, allocation, figures, totals);
}

bool allocation_carry(const struct usage_source *source, const struct allocation *allocation,
                      const struct payer *payer, time_t at, struct carry *carry)
{
    const struct carry *brought = NULL;
    time_t from = at;
    if (source->opening)
        from = source->opening(source->user_data, allocation, payer->account, at, &brought);
    if (brought)
        memcpy(carry, brought, carry_size(allocation));
    else
        memset(carry, 0, carry_size(allocation));
    for (struct account_totals totals; from < at; from = totals.period.end) {
        if (!source->account_totals(source->user_data, allocation, payer->account, NULL, from,
                                    &totals))
            return false;
        if (totals.period.end <= at)
            carry_close(carry, allocation, period_figures(payer->budget, &totals), &totals);
    }
    return true;
}

bool allocation_balance(const struct usage_source *source, const struct allocation *allocation,
                        const char *account, time_t at, struct balance *balance)
{
    static const struct amounts nothing;
    struct account_totals totals;
    if (!source->account_totals(source->user_data, allocation, account, NULL, at, &totals))
        return false;
    struct payer payer = {account, allocation_budget(allocation, account)};
    const struct amounts *figures = period_figures(payer.budget, &totals);
    if (!totals.recorded && !allocation_covers(allocation, account))
        figures = &nothing;
    if (!allocation_carries(allocation)) {
        balance_set(balance, allocation, figures, &totals, NULL);
        return true;
    }
    struct carry carry;
    if (!allocation_carry(source, allocation, &payer, at, &carry))
        return false;
    balance_set(balance, allocation, figures, &totals, &carry.carried);
    return true;
}

bool payer_balance(const struct usage_source *source, const struct allocation *allocation,
                   const struct payer *payer, time_t at, struct balance *balance)
{
    return budget_figures(payer->budget, at) &&
           allocation_balance(source, allocation, payer->account, at, balance);
}

struct amounts member_figures(const struct units *units, const struct member_limit *limit,
                              const struct balance *whole)
{
    struct amounts figures = amounts_all(INFINITY);
    for (int unit = 0; limit && unit < units->count; unit++) {
        figures.of[unit] = limit->figures.of[unit];
        /* A debt and what may be borrowed are shared out as the figure is. */
        double most = fmax(whole->granted.of[unit] + whole->borrowable.of[unit], 0);
        if (limit->is_share[unit] && figures.of[unit] > 0)
            figures.of[unit] *= most;
    }
    return figures;
}

bool member_balance(const struct usage_source *source, const struct allocation *allocation,
                    const char *account, const char *user, const struct member_limit *limit,
                    const struct balance *whole, struct balance *balance)
{
    struct account_totals totals;
    if (!source->account_totals(source->user_data, allocation, account, user, whole->period.start,
                                &totals))
        return false;
    totals.adjusted = (struct amounts){0};
    struct amounts figures = member_figures(allocation->units, limit, whole);
    balance_set(balance, allocation, &figures, &totals, NULL);
    return true;
}

bool balance_has_none(const struct balance *balance, int unit)
{
    return balance->granted.of[unit] - fmin(balance->carried.of[unit], 0) <= 0;
}
