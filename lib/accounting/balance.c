/* Balances: what an account has, and whether it can pay for a job. */
#include "lib/accounting/balance.h"

#include <math.h>

#include "lib/accounting/usage_table.h"

#define TOLERANCE_HOURS 1e-7 /* far below a core-second */

bool allocation_applies(const struct allocation *allocation, const struct job_facts *facts)
{
    return facts->account && selector_matches(&allocation->selector, facts);
}

const struct amounts *allocation_figures(const struct allocation *allocation, const char *account)
{
    const struct amounts *own = NULL;
    if (account)
        own = g_hash_table_lookup(allocation->accounts, account);
    if (own)
        return own;
    return allocation->fallback;
}

struct balance balance_of(const struct amounts *figures,
                          const struct account_totals *account_totals)
{
    static const struct amounts none;
    if (!figures)
        figures = &none;
    struct balance balance = {.used = account_totals->used,
                              .committed = account_totals->committed,
                              .period = account_totals->period};
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        balance.granted.of[unit] = figures->of[unit] + account_totals->adjusted.of[unit];
        balance.available.of[unit] = balance.granted.of[unit] - account_totals->used.of[unit] -
                                     account_totals->committed.of[unit];
    }
    return balance;
}

struct amounts allocation_granted(const struct allocation *allocation, const char *account,
                                  struct period period, const struct grants *grants)
{
    struct account_totals totals = {.adjusted = grants_sum(grants, allocation, account, period)};
    return balance_of(allocation_figures(allocation, account), &totals).granted;
}

static bool balance_at(const struct usage_source *usage_source, const struct allocation *allocation,
                       const char *account, const struct amounts *figures, time_t at,
                       struct balance *balance)
{
    struct account_totals account_totals = {0};
    if (!usage_source->account_totals(usage_source->user_data, allocation, account, at,
                                      &account_totals))
        return false;
    *balance = balance_of(figures, &account_totals);
    return true;
}

bool allocation_balance(const struct usage_source *usage_source,
                        const struct allocation *allocation, const char *account, time_t at,
                        struct balance *balance)
{
    return balance_at(usage_source, allocation, account, allocation_figures(allocation, account),
                      at, balance);
}

struct spending spending_of(const struct context *context, const struct estimate *estimate)
{
    return (struct spending){estimate_price(context->policy, estimate), estimate->facts.time};
}

/* What the jobs spend from `from` to `to`, both in seconds since their start. */
static double cost_between(const struct spending *jobs, size_t count, enum unit unit, time_t from,
                           time_t to)
{
    double hours = 0;
    for (size_t i = 0; i < count; i++) {
        double end = fmin((double)jobs[i].minutes * 60, (double)to);
        hours += jobs[i].price.of[unit] * fmax(0, end - (double)from) / 3600;
    }
    return hours;
}

static bool falls_short(const struct allocation *allocation, double needed, double available)
{
    if (allocation->exhausted == EXHAUSTED_DEMOTE)
        return needed > 0 && available < TOLERANCE_HOURS;
    return needed > 0 && needed > available + TOLERANCE_HOURS;
}

struct shortfall allocation_shortfall(const struct context *context,
                                      const struct allocation *allocation, const char *account,
                                      const struct spending *jobs, size_t count, time_t start)
{
    struct shortfall found = {.cover = COVER_UNLISTED};
    const struct amounts *figures = allocation_figures(allocation, account);
    if (!figures)
        return found;
    double longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, (double)jobs[i].minutes * 60);

    int periods = TABLE_PERIODS - 1;
    if (allocation->exhausted == EXHAUSTED_DEMOTE)
        periods = 1;
    struct period *period = &found.balance.period;
    for (time_t at = start; periods-- && (double)(at - start) < longest; at = period->end) {
        if (!balance_at(context->usage_source, allocation, account, figures, at, &found.balance)) {
            /* What lies past the end of the totals has nothing committed in it. */
            found.cover = COVER_ENOUGH;
            if (at == start)
                found.cover = COVER_UNKNOWN;
            return found;
        }
        if (!period->end)
            *period = period_at(context->policy->zone, allocation->period, at);
        for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
            found.unit = unit;
            found.needed = cost_between(jobs, count, unit, at - start, period->end - start);
            if (falls_short(allocation, found.needed, found.balance.available.of[unit])) {
                found.cover = COVER_SHORT;
                found.later = at != start;
                return found;
            }
        }
    }
    found.cover = COVER_ENOUGH;
    return found;
}

char *shortfall_span(const struct shortfall *shortfall, GTimeZone *zone)
{
    struct period period = shortfall->balance.period;
    if (shortfall->later)
        return g_strdup_printf("from %s to %s", show_date(zone, period.start).text,
                               show_date(zone, period.end).text);
    return g_strdup_printf("until %s", show_date(zone, period.end).text);
}

int64_t job_least_time(const struct job *job, const struct job_facts *facts)
{
    /* The components of a heterogeneous job end together, so none is cut alone. */
    if (job->time_min <= 0 || job->time_min >= facts->time || job->het_offset != UNSET)
        return 0;
    return job->time_min;
}

void allocation_add_fault(const struct allocation *allocation, enum field subject, double excess,
                          const char *text, const char *advice, struct verdict *verdict)
{
    if (allocation->message)
        advice = allocation->message;
    struct finding *fault = verdict_add(verdict, FINDING_FAULT, allocation->name, allocation->audit,
                                        "%s %s", text, advice);
    fault->subject = subject;
    fault->excess = excess;
    fault->over_limit = subject == FIELD_COUNT;
}
