/* Finds grants that an edit of the policy has made void, or has given another period. */
#include "lib/accounting/balance.h"
#include "lib/check/parts.h"
#include "lib/ledger/ledger.h"

/* The ledger has only the start of a grant's period. Its length is that in the earlier policy. */
static struct period period_granted(const struct check *check, const struct ledger_grant *grant,
                                    const struct allocation *allocation)
{
    if (grant->period_end)
        return (struct period){grant->period_start, grant->period_end};
    GHashTable *earlier = check->facts->earlier_periods;
    const enum period_kind *known = NULL;
    if (earlier)
        known = g_hash_table_lookup(earlier, grant->allocation);
    enum period_kind kind = PERIOD_MONTH;
    if (known)
        kind = *known;
    else if (allocation)
        kind = allocation->cycle.kind;
    if (kind == PERIOD_AWARD)
        kind = PERIOD_MONTH;
    return period_at(check->policy->zone, kind, ledger_grant_moment(grant));
}

static void check_grant(struct check *check, const struct ledger_grant *grant)
{
    GTimeZone *zone = check->policy->zone;
    time_t now = check->facts->now;
    const struct allocation *allocation = policy_allocation(check->policy, grant->allocation);
    struct period granted = period_granted(check, grant, allocation);
    struct period counted;
    if (!allocation || !allocation_budget(allocation, grant->account) ||
        !allocation_period(allocation, grant->account, ledger_grant_moment(grant), &counted)) {
        if (granted.end > now)
            check_add(check, check->warnings,
                      "allocations: a grant to %s for the period from %s no longer counts, as "
                      "there is no allocation \"%s\" for that account. Put it back, or make the "
                      "grant again.",
                      grant->account, show_date(zone, granted.start).text, grant->allocation);
        return;
    }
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
