/* Works out which allocation and period a grant is for. */
#include "tools/sitepolicy/grant_target.h"

#include <string.h>

#include "lib/util/text.h"
#include "tools/common/command.h"
#include "tools/sitepolicy/correct/request.h"
#include "tools/sitepolicy/granted.h"

static void explain_no_budget(const struct policy *policy, const struct allocation *allocation,
                              const char *account)
{
    const struct budget *above = allocation_budget_above(allocation, account);
    if (above)
        notice("the account '%s' has no figure of its own in '%s', and spends that of '%s'. Make "
               "the grant to that account.",
               account, allocation->name, above->account);
    else
        fail_account(policy, account, "has no part in that allocation");
}

const struct allocation *choose_allocation(const struct policy *policy, const char *name,
                                           const char *account)
{
    if (name) {
        const struct allocation *named = allocation_named(policy, name);
        if (!named || allocation_budget(named, account))
            return named;
        explain_no_budget(policy, named, account);
        return NULL;
    }
    const struct allocation *chosen = NULL;
    const struct allocation *of_parent = NULL;
    g_autoptr(GString) names = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation_budget(allocation, account)) {
            chosen = allocation;
            count++;
            append_separated(names, ", ", allocation->name);
        } else if (allocation_covers(allocation, account)) {
            of_parent = allocation;
        }
    }
    if (count == 1)
        return chosen;
    if (!policy->allocations->len)
        notice("the policy has no allocations, so there is nothing to add hours to.");
    else if (count > 1)
        notice("the account '%s' has several allocations. Add --allocation with one of: %s.",
               account, names->str);
    else if (of_parent)
        explain_no_budget(policy, of_parent, account);
    else
        fail_account(policy, account, "has no allocation");
    return NULL;
}

static int choose_award(const struct allocation *allocation, const char *account,
                        struct period named, struct period *period)
{
    const GArray *awards = allocation_budget(allocation, account)->awards;
    g_autoptr(GString) dates = g_string_new(NULL);
    int count = 0;
    for (guint i = 0; awards && i < awards->len; i++) {
        struct period award = g_array_index(awards, struct award, i).period;
        append_separated(dates, ", ", show_date(allocation->zone, award.start).text);
        g_string_append_printf(dates, " to %s", show_date(allocation->zone, award.end - 1).text);
        if (periods_overlap(award, named)) {
            *period = award;
            count++;
        }
    }
    if (count == 1)
        return EXIT_SUCCESS;
    if (!dates->len)
        return fail("'%s' has no award in '%s'. Add one in the policy first.", account,
                    allocation->name);
    return fail("'%s' has %s in '%s' at that time. Add --period with a day in one of its awards: "
                "%s.",
                account, count ? "several awards" : "no award", allocation->name, dates->str);
}

int choose_period(const struct allocation *allocation, const char *account, const char *text,
                  time_t now, struct period *period)
{
    GTimeZone *zone = allocation->zone;
    struct period named = {now, now + 1};
    if (text && !parse_period(zone, text, &named))
        return fail_usage("'%s' is not a period. Write it as 2027-01, 2027-Q1, 2027 or 2027-01-15.",
                          text);
    enum period_kind kind = allocation->cycle.kind;
    if (kind == PERIOD_AWARD)
        return choose_award(allocation, account, named, period);
    /* A year that begins on another day than 1 January goes by the year in which it begins. */
    if (kind == PERIOD_YEAR && text && strlen(text) == strlen("2027"))
        named.start = named.end - 1;
    *period = cycle_at(zone, allocation->cycle, named.start);
    if (named.end <= period->end)
        return EXIT_SUCCESS;
    g_autofree char *label = period_label(zone, *period);
    return fail("the allocation '%s' is %sly. Name one %s, such as --period %s.", allocation->name,
                period_kind_name(kind), period_kind_name(kind), label);
}
