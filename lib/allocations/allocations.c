/* Prices and balances: what a job costs, and whether its account can pay. */
#include "lib/allocations/allocations.h"

#include <math.h>

#include "lib/allocations/view.h"

#define TOLERANCE_HOURS 1e-7 /* far below a core-second */

const char *const currency_names[CURRENCIES] = {"core-hours", "GPU-hours"};

const struct hours *allocation_figures(const struct allocation *allocation, const char *account)
{
    const struct hours *own = account ? g_hash_table_lookup(allocation->accounts, account) : NULL;
    return own ? own : allocation->fallback;
}

struct balance balance_of(const struct hours *figures, const struct tally *tally)
{
    struct balance balance = {
        .used = tally->used, .committed = tally->committed, .period = tally->period};
    for (enum currency c = 0; c < CURRENCIES; c++) {
        balance.granted.of[c] = (figures ? figures->of[c] : 0) + tally->adjusted.of[c];
        balance.available.of[c] =
            balance.granted.of[c] - tally->used.of[c] - tally->committed.of[c];
    }
    return balance;
}

static bool balance_at(const struct standing *standing, const struct allocation *allocation,
                       const char *account, const struct hours *figures, time_t at,
                       struct balance *balance)
{
    struct tally tally = {0};
    if (!standing->tally(standing->context, allocation, account, at, &tally))
        return false;
    *balance = balance_of(figures, &tally);
    return true;
}

bool allocation_balance(const struct standing *standing, const struct allocation *allocation,
                        const char *account, time_t at, struct balance *balance)
{
    return balance_at(standing, allocation, account, allocation_figures(allocation, account), at,
                      balance);
}

static double charge(const char *type, const void *policy)
{
    const struct gpu_type *entry = policy_gpu_type(policy, type);
    return entry ? entry->charge : 1;
}

double job_rate(const struct policy *policy, const struct job_facts *facts)
{
    for (guint i = 0; i < policy->rates->len; i++) {
        const struct rate *rate = policy->rates->pdata[i];
        if (selector_matches(&rate->selector, facts))
            return rate->factor;
    }
    return 1;
}

struct hours job_price(const struct policy *policy, const struct job_facts *facts,
                       const struct reading *reading, const struct job_size *size)
{
    double factor = job_rate(policy, facts);
    return (struct hours){{
        [CORE_HOURS] = factor * (double)size->cores,
        [GPU_HOURS] = factor * job_weigh_gpus(reading, size, charge, policy),
    }};
}

/* What the jobs spend from `from` to `to`, both in seconds since their start. */
static double spent(const struct spending *jobs, size_t count, enum currency currency, time_t from,
                    time_t to)
{
    double hours = 0;
    for (size_t i = 0; i < count; i++) {
        double end = fmin((double)jobs[i].minutes * 60, (double)to);
        hours += jobs[i].price.of[currency] * fmax(0, end - (double)from) / 3600;
    }
    return hours;
}

static bool falls_short(const struct allocation *allocation, double needed, double available)
{
    if (allocation->exhausted == EXHAUSTED_DEMOTE)
        return needed > 0 && available < TOLERANCE_HOURS;
    return needed > 0 && needed > available + TOLERANCE_HOURS;
}

struct shortfall allocation_shortfall(const struct setting *setting,
                                      const struct allocation *allocation, const char *account,
                                      const struct spending *jobs, size_t count, time_t start)
{
    struct shortfall found = {.cover = COVER_UNLISTED};
    const struct hours *figures = allocation_figures(allocation, account);
    if (!figures)
        return found;
    double longest = 0;
    for (size_t i = 0; i < count; i++)
        longest = fmax(longest, (double)jobs[i].minutes * 60);

    int periods = allocation->exhausted == EXHAUSTED_DEMOTE ? 1 : VIEW_PERIODS - 1;
    struct period *period = &found.balance.period;
    for (time_t at = start; periods-- && (double)(at - start) < longest; at = period->end) {
        if (!balance_at(setting->standing, allocation, account, figures, at, &found.balance)) {
            /* What lies past the end of the books has nothing committed in it. */
            found.cover = at == start ? COVER_UNKNOWN : COVER_ENOUGH;
            return found;
        }
        if (!period->end)
            *period = period_at(setting->policy->zone, allocation->period, at);
        for (enum currency c = 0; c < CURRENCIES; c++) {
            found.currency = c;
            found.needed = spent(jobs, count, c, at - start, period->end - start);
            if (falls_short(allocation, found.needed, found.balance.available.of[c])) {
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

char *describe_hours(const struct hours *hours)
{
    if (hours->of[GPU_HOURS] == 0)
        return g_strdup_printf("%s core-hours", show_hours(hours->of[CORE_HOURS]).text);
    return g_strdup_printf("%s core-hours and %s GPU-hours", show_hours(hours->of[CORE_HOURS]).text,
                           show_hours(hours->of[GPU_HOURS]).text);
}
