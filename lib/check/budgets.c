/* Finds awards, members' limits and notices that will not do what they seem to say. */
#include <math.h>
#include <string.h>

#include "lib/check/parts.h"

#define MONTH_DAYS_MAX 31

void check_each_budget(struct check *check, guint index, budget_visitor *visit,
                       const void *user_data)
{
    const struct allocation *allocation = check->policy->allocations->pdata[index];
    if (allocation->fallback) {
        g_autofree char *path = g_strdup_printf("allocations[%u].default", index);
        visit(check, path, allocation, allocation->fallback, user_data);
    }
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(allocation->accounts), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        g_autofree char *path =
            g_strdup_printf("allocations[%u].accounts.%s", index, (const char *)name->data);
        visit(check, path, allocation, allocation_budget(allocation, name->data), user_data);
    }
}

/* A parent's limits are for the users of all accounts under it, and who is in a group is unknown.
 */
static bool is_surely_outside(struct check *check, const struct budget *budget, const char *user)
{
    const struct policy *policy = check->policy;
    const struct account *account = policy_account(policy, budget->account);
    bool members_are_known = !check->facts->associations && policy->has_accounts &&
                             policy->accounts_from_slurm == policy->has_slurms_tree;
    if (!members_are_known || !account || budget->is_parent || *account->groups ||
        check->effort < 0)
        return false;
    check->effort -= GLOB_EFFORT * (int64_t)g_strv_length(account->users);
    return !globs_match(account->users, user, false);
}

/* A parent adds up the accounts under it only in the units for which it has a figure of its own. */
static void check_parents_members(struct check *check, const char *path, const struct units *units,
                                  const struct budget *budget)
{
    for (int unit = 0; unit < units->count; unit++) {
        bool limited = false;
        for (guint i = 0; !limited && i < budget->members->len; i++) {
            const struct member_limit *member = budget->members->pdata[i];
            limited = isfinite(member->figures.of[unit]);
        }
        if (limited && budget->from_default[unit])
            check_add(
                check, check->warnings,
                "%s.members: the limits on %s do not reach the accounts under \"%s\", as its "
                "figure is the default's. Give it a figure of its own, which may be \"unlimited\".",
                path, units->of[unit].label, budget->account);
    }
}

static void check_members(struct check *check, const char *path,
                          const struct allocation *allocation, const struct budget *budget)
{
    if (budget->is_parent)
        check_parents_members(check, path, allocation->units, budget);
    bool everyone_matched = false;
    for (guint i = 0; i < budget->members->len; i++) {
        const struct member_limit *member = budget->members->pdata[i];
        if (!glob_is_literal(member->name) && everyone_matched)
            check_add(check, check->warnings,
                      "%s.members: \"%s\" is never used, as \"*\" matches its users first. Put it "
                      "above \"*\".",
                      path, member->name);
        if (!strcmp(member->name, "*"))
            everyone_matched = true;
        if (glob_is_literal(member->name) && is_surely_outside(check, budget, member->name))
            check_add(check, check->warnings,
                      "%s.members: \"%s\" is not among the account's users, and a limit does not "
                      "make anyone a member. Add the user to the account.",
                      path, member->name);
        for (int unit = 0; !budget->account && unit < allocation->units->count; unit++)
            if (member->is_share[unit] && !budget_limits(budget, unit))
                check_add(check, check->warnings,
                          "%s.members: the share for \"%s\" binds only in accounts with a figure "
                          "of their own, as the default has no limit on %s.",
                          path, member->name, allocation->units->of[unit].label);
    }
}

/* Sets `gap` to the first moment of `period` that is in none of the budget's awards. */
static bool find_gap(const struct budget *budget, struct period period, time_t *gap)
{
    for (*gap = period.start; *gap < period.end;) {
        const struct award *award = budget_award_from(budget, *gap);
        if (!award || award->period.start > *gap)
            return true;
        *gap = award->period.end;
    }
    return false;
}

/* A job must be within an award of each account above it too. */
static void check_awards(struct check *check, const char *path, const struct budget *budget)
{
    for (guint i = 0; i < budget->awards->len && check->effort >= 0; i++) {
        struct period period = g_array_index(budget->awards, struct award, i).period;
        period.start = MAX(period.start, check->facts->now);
        for (const struct budget *above = budget->above; above; above = above->above) {
            time_t gap;
            check->effort -= GLOB_EFFORT * (int64_t)above->awards->len;
            if (!find_gap(above, period, &gap))
                continue;
            check_add(check, check->warnings,
                      "%s.awards: no job can start on %s, as \"%s\", which is above the account, "
                      "has no award then. Make that account's awards cover this one's.",
                      path, show_date(check->policy->zone, gap).text, above->account);
            return;
        }
    }
}

static void check_budget(struct check *check, const char *path, const struct allocation *allocation,
                         const struct budget *budget, const void *user_data G_GNUC_UNUSED)
{
    if (budget->members && !budget->members_from_default)
        check_members(check, path, allocation, budget);
    if (budget->awards)
        check_awards(check, path, budget);
}

static bool limits_anything(const struct allocation *allocation)
{
    for (int unit = 0; unit < allocation->units->count; unit++)
        if (allocation_limits(allocation, unit))
            return true;
    return false;
}

static void check_thresholds(struct check *check, guint index, const struct allocation *allocation)
{
    const GArray *used = allocation->notify.used;
    const GArray *days_left = allocation->notify.days_left;
    bool stops_jobs = !allocation->audit && allocation->exhausted != EXHAUSTED_DEMOTE;
    if (used->len && stops_jobs && !(allocation->borrow > 0) &&
        g_array_index(used, double, used->len - 1) > 1)
        check_add(check, check->warnings,
                  "allocations[%u].notify.used: a share above 100%% is not reached, as jobs stop "
                  "there. Lower it.",
                  index);
    int months = (int)allocation->cycle.kind;
    if (days_left->len && allocation->cycle.kind != PERIOD_AWARD &&
        g_array_index(days_left, int, days_left->len - 1) >= months * MONTH_DAYS_MAX)
        check_add(check, check->warnings,
                  "allocations[%u].notify.days_left: is as long as a %s, so accounts are mailed as "
                  "soon as each begins. Lower it.",
                  index, period_kind_name(allocation->cycle.kind));
}

/* An allocation for only some jobs is often meant to shut accounts out. */
static void note_left_out(struct check *check, guint index, const struct allocation *allocation)
{
    if (allocation->audit || allocation->selector.when || allocation->selector.unless)
        return;
    const GPtrArray *accounts = check->policy->accounts;
    guint count = 0;
    const char *example = NULL;
    for (guint i = 0; i < accounts->len; i++) {
        const struct account *account = accounts->pdata[i];
        if ((!*account->users && !*account->groups) || allocation_covers(allocation, account->name))
            continue;
        if (!count++)
            example = account->name;
    }
    if (count)
        check_add(check, check->notes,
                  "allocations[%u]: has no figure for %u account%s with members, such as \"%s\", "
                  "whose jobs are therefore refused.",
                  index, count, plural(count), example);
}

static bool states_a_parent(const struct policy *policy)
{
    for (guint i = 0; i < policy->accounts->len; i++)
        if (((const struct account *)policy->accounts->pdata[i])->stated_parent)
            return true;
    return false;
}

/* Slurm's tree can make an entry a parent's with no word of that in the policy, which may be from a
 * release in which each figure bound one account. That release had no awards. */
static void note_slurms_parents(struct check *check, guint index,
                                const struct allocation *allocation)
{
    const struct policy *policy = check->policy;
    if (!policy->has_slurms_tree || allocation->cycle.kind == PERIOD_AWARD ||
        states_a_parent(policy))
        return;
    for (guint i = 0; i < policy->accounts->len; i++) {
        const struct account *account = policy->accounts->pdata[i];
        const struct budget *above = allocation_budget_above(allocation, account->name);
        if (!above)
            continue;
        check_add(check, check->notes,
                  "allocations[%u]: an entry's own figures bind the sum of its account and all "
                  "under it in Slurm, as \"%s\" is under \"%s\".",
                  index, account->name, above->account);
        return;
    }
}

static void check_sharing(struct check *check, guint index, const struct allocation *allocation)
{
    if (allocation->notify.used->len || allocation->notify.days_left->len)
        check_add(check, check->notes,
                  "allocations[%u].notify: each cluster that has this mails for itself. Keep it in "
                  "the policy of one.",
                  index);
    if (allocation->ordered)
        check_add(
            check, check->warnings,
            "allocations[%u].order: hours are kept only from this cluster's jobs. Those of the "
            "other clusters may still take them.",
            index);
    if (allocation->exhausted == EXHAUSTED_DEMOTE)
        check_add(check, check->notes,
                  "allocations[%u]: jobs are demoted by what the other clusters had used at their "
                  "last sync.",
                  index);
}

void check_budgets(struct check *check)
{
    for (guint i = 0; i < check->policy->allocations->len; i++) {
        const struct allocation *allocation = check->policy->allocations->pdata[i];
        check_each_budget(check, i, check_budget, NULL);
        note_left_out(check, i, allocation);
        note_slurms_parents(check, i, allocation);
        if (allocation->shared)
            check_sharing(check, i, allocation);
        if ((allocation_carries(allocation) || allocation->notify.used->len) &&
            !limits_anything(allocation))
            check_add(check, check->warnings,
                      "allocations[%u]: has no figure, so carry_over, borrow and notify.used have "
                      "no effect.",
                      i);
        check_thresholds(check, i, allocation);
    }
}
