/* Finds grants that an edit of the policy has made void, or has given another period. */
#include "lib/check/parts.h"
#include "lib/ledger/ledger.h"

/* Of a grant from format 1, the ledger has only the start. Its period was a month or a quarter, as
 * the earlier policy says. */
static struct period period_granted(const struct check *check, const struct ledger_grant *grant,
                                    const struct allocation *allocation)
{
    if (grant->period_end)
        return (struct period){grant->period_start, grant->period_end};
    bool quarter = allocation && allocation->cycle.kind == PERIOD_QUARTER;
    const json_t *earlier = facts_earlier_allocation(check->facts, grant->allocation);
    if (earlier)
        quarter = !g_ascii_strcasecmp(
            or_empty(json_string_value(json_object_get(earlier, "period"))), "quarter");
    return period_at(check->policy->zone, quarter ? PERIOD_QUARTER : PERIOD_MONTH,
                     ledger_grant_moment(grant));
}

/* Why the grant, or a part of it, counts for nothing; or NULL. */
static char *why_void(const struct ledger_grant *grant, const struct allocation *allocation)
{
    struct period period;
    if (!allocation)
        return g_strdup_printf("there is no allocation \"%s\". If it has a new name, list the old "
                               "one under \"was\"",
                               grant->allocation);
    if (!allocation_budget(allocation, grant->account))
        return g_strdup_printf("the allocation \"%s\" has no entry for that account. Put it back",
                               allocation->name);
    if (!allocation_period(allocation, grant->account, ledger_grant_moment(grant), &period))
        return g_strdup_printf("the allocation \"%s\" has no award for that account then. Put the "
                               "award's start back, or make the grant again",
                               allocation->name);
    if (grant->other_unit)
        return g_strdup_printf("there is no unit \"%s\". Put its key back, or make the grant again",
                               grant->other_unit);
    return NULL;
}

static void check_grant(struct check *check, const struct ledger_grant *grant)
{
    GTimeZone *zone = check->policy->zone;
    time_t now = check->facts->now;
    const struct allocation *allocation =
        policy_allocation_ever_called(check->policy, grant->allocation);
    struct period granted = period_granted(check, grant, allocation);
    g_autofree char *cause = why_void(grant, allocation);
    if (cause && granted.end > now)
        check_add(check, check->warnings,
                  "allocations: a grant to %s for the period from %s no longer counts, as %s.",
                  grant->account, show_date(zone, granted.start).text, cause);
    struct period counted;
    if (cause ||
        !allocation_period(allocation, grant->account, ledger_grant_moment(grant), &counted))
        return;
    /* An award is often extended or cut short, and its grants are meant to go with it. */
    if (allocation->cycle.kind == PERIOD_AWARD && counted.start == granted.start)
        return;
    if ((counted.start != granted.start || counted.end != granted.end) &&
        MAX(counted.end, granted.end) > now)
        check_add(check, check->warnings,
                  "allocations: the period of \"%s\" changes, so a grant to %s for %s to %s now "
                  "counts from %s to %s. Correct that with sitepolicy grant.",
                  grant->allocation, grant->account, show_date(zone, granted.start).text,
                  show_date(zone, granted.end - 1).text, show_date(zone, counted.start).text,
                  show_date(zone, counted.end - 1).text);
}

void check_grants(struct check *check)
{
    for (guint i = 0; i < check->facts->grants->len; i++)
        check_grant(check, check->facts->grants->pdata[i]);
}
