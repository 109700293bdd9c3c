/* Finds an account's budget, period and members' limits in an allocation. */
#include "lib/policy/allocation.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

void budget_destroy(void *data)
{
    struct budget *budget = data;
    if (!budget)
        return;
    g_free(budget->account);
    g_clear_pointer(&budget->awards, g_array_unref);
    g_clear_pointer(&budget->named_members, g_hash_table_unref);
    g_clear_pointer(&budget->glob_members, g_ptr_array_unref);
    g_clear_pointer(&budget->members, g_ptr_array_unref);
    g_free(budget);
}

void allocation_destroy(void *data)
{
    struct allocation *allocation = data;
    g_free(allocation->name);
    g_strfreev(allocation->was);
    selector_clear(&allocation->selector);
    g_free(allocation->message);
    g_array_unref(allocation->notify.used);
    g_array_unref(allocation->notify.days_left);
    g_hash_table_unref(allocation->demote_to);
    budget_destroy(allocation->fallback);
    g_hash_table_unref(allocation->accounts);
    g_hash_table_unref(allocation->above);
    g_free(allocation->layout);
    g_free(allocation);
}

bool allocation_is_called(const struct allocation *allocation, const char *name)
{
    return !strcmp(allocation->name, name) ||
           g_strv_contains((const char *const *)allocation->was, name);
}

const struct budget *allocation_budget(const struct allocation *allocation, const char *account)
{
    const struct budget *own = NULL;
    if (account)
        own = g_hash_table_lookup(allocation->accounts, account);
    if (own)
        return own;
    return allocation->fallback;
}

const struct budget *allocation_budget_above(const struct allocation *allocation,
                                             const char *account)
{
    if (!account || !g_hash_table_size(allocation->above))
        return NULL;
    return g_hash_table_lookup(allocation->above, account);
}

bool allocation_covers(const struct allocation *allocation, const char *account)
{
    return allocation_budget(allocation, account) || allocation_budget_above(allocation, account);
}

int allocation_payers(const struct allocation *allocation, const char *account,
                      struct payer payers[TREE_DEPTH_MAX])
{
    int count = 0;
    const struct budget *budget = allocation_budget(allocation, account);
    if (budget)
        payers[count++] = (struct payer){account, budget};
    if (budget && budget->account)
        budget = budget->above;
    else
        budget = allocation_budget_above(allocation, account);
    for (; budget && count < TREE_DEPTH_MAX; budget = budget->above)
        payers[count++] = (struct payer){budget->account, budget};
    return count;
}

bool payer_counts_unit(const struct payer *payer, const char *charged, int unit)
{
    return !payer->budget->from_default[unit] || !strcmp(payer->account, charged);
}

bool allocation_lacks_award(const struct allocation *allocation, const char *account, time_t at)
{
    if (allocation->cycle.kind != PERIOD_AWARD)
        return false;
    struct payer payers[TREE_DEPTH_MAX];
    int count = allocation_payers(allocation, account, payers);
    for (int i = 0; i < count; i++)
        if (!budget_figures(payers[i].budget, at))
            return true;
    return false;
}

const struct award *budget_award_from(const struct budget *budget, time_t at)
{
    if (!budget || !budget->awards)
        return NULL;
    guint low = 0;
    guint high = budget->awards->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(budget->awards, struct award, middle).period.end <= at)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == budget->awards->len)
        return NULL;
    return &g_array_index(budget->awards, struct award, low);
}

static bool is_same_award(struct period a, struct period b)
{
    time_t shared = MIN(a.end, b.end) - MAX(a.start, b.start);
    return a.start == b.start || a.end == b.end ||
           2 * shared > MAX(a.end - a.start, b.end - b.start);
}

const struct award *budget_award_on_record(const struct budget *budget, struct period recorded)
{
    const struct award *award = budget_award_from(budget, recorded.start);
    while (award && award->period.start < recorded.end) {
        if (is_same_award(award->period, recorded))
            return award;
        award = budget_award_from(budget, award->period.end);
    }
    return NULL;
}

bool allocation_period(const struct allocation *allocation, const char *account, time_t at,
                       struct period *period)
{
    if (allocation->cycle.kind != PERIOD_AWARD) {
        *period = cycle_at(allocation->zone, allocation->cycle, at);
        return true;
    }
    const struct award *award = budget_award_from(allocation_budget(allocation, account), at);
    if (!award || award->period.start > at)
        return false;
    *period = award->period;
    return true;
}

const struct amounts *budget_figures(const struct budget *budget, time_t at)
{
    if (!budget->awards)
        return &budget->figures;
    const struct award *award = budget_award_from(budget, at);
    if (!award || award->period.start > at)
        return NULL;
    return &award->figures;
}

bool budget_limits(const struct budget *budget, int unit)
{
    for (guint i = 0; budget->awards && i < budget->awards->len; i++)
        if (isfinite(g_array_index(budget->awards, struct award, i).figures.of[unit]))
            return true;
    return isfinite(budget->figures.of[unit]);
}

static bool limits_account_or_member(const struct budget *budget, int unit)
{
    for (guint i = 0; budget->members && i < budget->members->len; i++)
        if (isfinite(((const struct member_limit *)budget->members->pdata[i])->figures.of[unit]))
            return true;
    return budget_limits(budget, unit);
}

bool allocation_limits(const struct allocation *allocation, int unit)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, allocation->accounts);
    for (void *budget; g_hash_table_iter_next(&each, NULL, &budget);)
        if (limits_account_or_member(budget, unit))
            return true;
    return allocation->fallback && limits_account_or_member(allocation->fallback, unit);
}

const struct member_limit *budget_member(const struct budget *budget, const char *user)
{
    if (!budget->members || !user)
        return NULL;
    const struct member_limit *named = g_hash_table_lookup(budget->named_members, user);
    if (named)
        return named;
    for (guint i = 0; i < budget->glob_members->len; i++) {
        const struct member_limit *member = budget->glob_members->pdata[i];
        if (!strcmp(member->name, "*") || fnmatch(member->name, user, 0) == 0)
            return member;
    }
    return NULL;
}

const struct member_limit *payer_member(const struct payer *payer, const struct job_facts *facts)
{
    if (payer->budget->members_from_default && strcmp(payer->account, facts->account) != 0)
        return NULL;
    return budget_member(payer->budget, facts->user);
}

bool allocation_next_start(const struct allocation *allocation, const char *account, time_t at,
                           time_t *start)
{
    if (allocation->cycle.kind != PERIOD_AWARD) {
        *start = cycle_at(allocation->zone, allocation->cycle, at).end;
        return true;
    }
    const struct budget *budget = allocation_budget(allocation, account);
    if (!budget)
        return false;
    const struct award *award = budget_award_from(budget, at);
    if (award && award->period.start <= at)
        award = budget_award_from(budget, award->period.end);
    if (award)
        *start = award->period.start;
    return award != NULL;
}
