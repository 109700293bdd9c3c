/* Allocations at submission: refusing a job that cannot be paid for, and telling its cost. */
#include "lib/rules/allocations.h"

#include <math.h>

#include "lib/accounting/balance.h"

static bool refused_for_time(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->kind == FINDING_FAULT && !finding->audit && finding->subject == FIELD_TIME)
            return true;
    }
    return false;
}

/* Refuses a job that the whole allocation could not pay for. */
static bool admit_at_all(const struct allocation *allocation, const char *account,
                         const struct spending *spending, const struct amounts *granted,
                         struct verdict *verdict)
{
    const char *period = allocation->period == PERIOD_MONTH ? "month" : "quarter";
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double cost = spending->price.of[unit] * (double)spending->minutes / 60;
        if (cost == 0 || isinf(granted->of[unit]))
            continue;
        g_autofree char *text = NULL;
        if (granted->of[unit] <= 0) {
            text = g_strdup_printf("Account %s has no %s this %s.", account, units[unit].label,
                                   period);
            allocation_add_fault(allocation, FIELD_ACCOUNT, 0, text,
                                 "Use another --account, or ask for an allocation.", verdict);
        } else if (allocation->exhausted == EXHAUSTED_DEMOTE) {
            continue;
        } else if (spending->minutes == UNLIMITED) {
            if (!refused_for_time(verdict))
                allocation_add_fault(allocation, FIELD_TIME, 0,
                                     "This job has no time limit, so its cost is not known.",
                                     "Add --time, for example --time=4:00:00.", verdict);
            return false;
        } else if (cost > granted->of[unit] * (1 + 1e-12)) {
            text = g_strdup_printf("This job can cost %s %s, and account %s has %s for the whole "
                                   "%s.",
                                   show_hours(cost).text, units[unit].label, account,
                                   show_hours(granted->of[unit]).text, period);
            allocation_add_fault(allocation, FIELD_COUNT, cost - granted->of[unit], text,
                                 "Lower --time, or ask for less.", verdict);
        }
        if (text)
            return false;
    }
    return true;
}

static void admit_now(const struct context *context, const struct allocation *allocation,
                      const char *account, const struct spending *spending, struct verdict *verdict)
{
    struct shortfall lack =
        allocation_shortfall(context, allocation, account, spending, 1, context->now);
    if (lack.cover != COVER_SHORT)
        return;
    double available = fmax(0, lack.balance.available.of[lack.unit]);
    g_autofree char *span = shortfall_span(&lack, context->policy->zone);
    g_autofree char *text = g_strdup_printf(
        "This job can cost %s %s%s, and account %s has %s available %s.",
        show_hours(lack.needed).text, units[lack.unit].label,
        lack.later ? " in a later period" : "", account, show_hours(available).text, span);
    g_autofree char *advice = NULL;
    if (lack.later)
        advice = g_strdup_printf("Lower --time, so that it ends by %s.",
                                 show_date(context->policy->zone, lack.balance.period.start).text);
    else
        advice = g_strdup_printf("Lower --time, ask for less, or add --begin=%s.",
                                 show_date(context->policy->zone, lack.balance.period.end).text);
    allocation_add_fault(allocation, FIELD_COUNT,
                         spending->price.of[lack.unit] * (double)spending->minutes, text, advice,
                         verdict);
}

static void remark_on_balance(const struct allocation *allocation, const char *account,
                              const struct balance *balance, struct verdict *verdict)
{
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        if (isfinite(balance->granted.of[unit]))
            verdict_add(verdict, FINDING_REMARK, allocation->name, false,
                        "Account %s has %s of its %s %s available.", account,
                        show_hours(balance->available.of[unit]).text,
                        show_hours(balance->granted.of[unit]).text, units[unit].label);
}

static void remark_on_cost(const struct estimate *estimate, const struct spending *spending,
                           struct verdict *verdict)
{
    bool endless = spending->minutes == UNLIMITED;
    struct amounts cost = spending->price;
    for (enum unit unit = 0; unit < UNIT_COUNT && !endless; unit++)
        cost.of[unit] *= (double)spending->minutes / 60;
    g_autofree char *hours = amounts_describe(&cost);
    verdict_add(verdict, FINDING_REMARK, NULL, false, "In %s, %s can cost up to %s%s.",
                estimate->partition->name, estimate->facts.array ? "each task" : "this job", hours,
                endless ? " an hour" : "");
}

static void admit(const struct context *context, const struct allocation *allocation,
                  const struct estimate *estimate, const struct spending *spending,
                  struct verdict *verdict)
{
    const char *account = estimate->facts.account;
    if (!allocation_figures(allocation, account)) {
        g_autofree char *text = g_strdup_printf("Account %s has no allocation for jobs in %s.",
                                                account, estimate->partition->name);
        allocation_add_fault(allocation, FIELD_ACCOUNT, 0, text,
                             "Use another --account, or ask for an allocation.", verdict);
        return;
    }
    time_t start = MAX(context->now, estimate->job->begin);
    struct balance balance;
    /* With no figures to go by, the job is left to the gate. */
    if (!allocation_balance(context->usage_source, allocation, account, start, &balance))
        return;
    if (estimate->job->options.explain)
        remark_on_balance(allocation, account, &balance, verdict);
    if (admit_at_all(allocation, account, spending, &balance.granted, verdict) &&
        allocation->exhausted == EXHAUSTED_REJECT &&
        start < period_at(context->policy->zone, allocation->period, context->now).end)
        admit_now(context, allocation, account, spending, verdict);
}

void allocations_admit(const struct context *context, const struct estimate *estimate,
                       struct verdict *verdict)
{
    const GPtrArray *allocations = context->policy->allocations;
    if (!allocations->len && !estimate->job->options.explain)
        return;
    struct spending spending = spending_of(context, estimate);
    if (estimate->job->options.explain)
        remark_on_cost(estimate, &spending, verdict);
    if (job_least_time(estimate->job, &estimate->facts))
        spending.minutes = job_least_time(estimate->job, &estimate->facts);
    for (guint i = 0; i < allocations->len; i++)
        if (allocation_applies(allocations->pdata[i], &estimate->facts))
            admit(context, allocations->pdata[i], estimate, &spending, verdict);
}
