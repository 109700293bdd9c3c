/* Allocations at submission: demoting a job, refusing it, and telling its cost. */
#include "lib/accounting/balance.h"

#include <math.h>

static struct spending spending_of(const struct context *context, const struct estimate *estimate)
{
    return (struct spending){
        job_price(context->policy, &estimate->facts, estimate, &estimate->most),
        estimate->facts.time};
}

static bool applies(const struct allocation *allocation, const struct estimate *estimate)
{
    return estimate->facts.account && selector_matches(&allocation->selector, &estimate->facts);
}

static void add_fault(const struct allocation *allocation, enum field subject, double excess,
                      const char *text, const char *advice, struct verdict *verdict)
{
    struct finding *fault =
        verdict_add(verdict, FINDING_FAULT, allocation->name, allocation->audit, "%s %s", text,
                    allocation->message ? allocation->message : advice);
    fault->subject = subject;
    fault->excess = excess;
    fault->over_limit = subject == FIELD_COUNT;
}

/* The partition to which `allocation` sends the job, or NULL if it stays. */
static const struct partition *lower_partition(const struct context *context,
                                               const struct allocation *allocation,
                                               const struct estimate *estimate)
{
    const struct partition *lower = cluster_partition(
        context->cluster, g_hash_table_lookup(allocation->demote_to, estimate->partition->name));
    if (allocation->exhausted != EXHAUSTED_DEMOTE || !lower || !applies(allocation, estimate))
        return NULL;
    struct spending spending = spending_of(context, estimate);
    struct shortfall shortfall =
        allocation_shortfall(context, allocation, estimate->facts.account, &spending, 1,
                             MAX(context->now, estimate->job->begin));
    return shortfall.cover == COVER_SHORT && shortfall.balance.granted.of[shortfall.unit] > 0
               ? lower
               : NULL;
}

/* Returns the partition in which the job is to queue in place of the reading's. */
static const struct partition *demote(const struct context *context,
                                      const struct estimate *estimate, int64_t *time,
                                      struct verdict *verdict)
{
    for (guint i = 0; i < context->policy->allocations->len; i++) {
        const struct allocation *allocation = context->policy->allocations->pdata[i];
        const struct partition *lower = lower_partition(context, allocation, estimate);
        if (!lower)
            continue;
        if (lower->max_time != UNSET && estimate->facts.time > lower->max_time) {
            struct shown most = show_time(lower->max_time);
            g_autofree char *text = g_strdup_printf(
                "Account %s has used up its hours, so its jobs run in %s, which allows %s at most.",
                estimate->facts.account, lower->name, most.text);
            g_autofree char *advice = g_strdup_printf("Use --time=%s or less.", most.text);
            add_fault(allocation, FIELD_TIME, (double)estimate->facts.time, text, advice, verdict);
            continue;
        }
        verdict_add(verdict, FINDING_REWRITE, allocation->name, allocation->audit,
                    "Moved the job from %s to %s: account %s has used up its hours.",
                    estimate->partition->name, lower->name, estimate->facts.account);
        if (allocation->audit)
            continue;
        /* The lower partition's default must not shorten it either. */
        if (*time == UNSET && lower->default_time != UNSET &&
            lower->default_time < estimate->facts.time)
            *time = estimate->facts.time;
        return lower;
    }
    return estimate->partition;
}

bool allocations_can_demote(const struct policy *policy)
{
    for (guint i = 0; i < policy->allocations->len; i++)
        if (((struct allocation *)policy->allocations->pdata[i])->exhausted == EXHAUSTED_DEMOTE)
            return true;
    return false;
}

void allocations_demote(const struct context *context, struct job *job, struct verdict *verdict)
{
    if (!allocations_can_demote(context->policy))
        return;
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    g_autoptr(GPtrArray) from = g_ptr_array_new();
    g_autoptr(GPtrArray) to = g_ptr_array_new();
    int64_t time = job->time;
    bool moved = false;
    for (guint i = 0; i < partitions->len; i++) {
        struct estimate estimate;
        job_estimate(job, context->cluster, partitions->pdata[i], context->policy, &estimate);
        const struct partition *target = demote(context, &estimate, &time, verdict);
        moved |= target != estimate.partition;
        g_ptr_array_add(from, estimate.partition->name);
        if (!g_ptr_array_find(to, target->name, NULL))
            g_ptr_array_add(to, target->name);
    }
    if (!moved)
        return;
    g_ptr_array_add(from, NULL);
    g_ptr_array_add(to, NULL);
    g_free(verdict->demoted_from);
    verdict->demoted_from = g_strjoinv(",", (char **)from->pdata);
    g_free(job->partition);
    job->partition = g_strjoinv(",", (char **)to->pdata);
    job->time = time;
}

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
    for (enum unit c = 0; c < UNIT_COUNT; c++) {
        double cost = spending->price.of[c] * (double)spending->minutes / 60;
        if (cost == 0 || isinf(granted->of[c]))
            continue;
        g_autofree char *text = NULL;
        if (granted->of[c] <= 0) {
            text = g_strdup_printf("Account %s has no %s this %s.", account, currency_names[c],
                                   period);
            add_fault(allocation, FIELD_ACCOUNT, 0, text,
                      "Use another --account, or ask for an allocation.", verdict);
        } else if (allocation->exhausted == EXHAUSTED_DEMOTE) {
            continue;
        } else if (spending->minutes == UNLIMITED) {
            if (!refused_for_time(verdict))
                add_fault(allocation, FIELD_TIME, 0,
                          "This job has no time limit, so its cost is not known.",
                          "Add --time, for example --time=4:00:00.", verdict);
            return false;
        } else if (cost > granted->of[c] * (1 + 1e-12)) {
            text = g_strdup_printf("This job can cost %s %s, and account %s has %s for the whole "
                                   "%s.",
                                   show_hours(cost).text, currency_names[c], account,
                                   show_hours(granted->of[c]).text, period);
            add_fault(allocation, FIELD_COUNT, cost - granted->of[c], text,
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
        show_hours(lack.needed).text, currency_names[lack.unit],
        lack.later ? " in a later period" : "", account, show_hours(available).text, span);
    g_autofree char *advice = NULL;
    if (lack.later)
        advice = g_strdup_printf("Lower --time, so that it ends by %s.",
                                 show_date(context->policy->zone, lack.balance.period.start).text);
    else
        advice = g_strdup_printf("Lower --time, ask for less, or add --begin=%s.",
                                 show_date(context->policy->zone, lack.balance.period.end).text);
    add_fault(allocation, FIELD_COUNT, spending->price.of[lack.unit] * (double)spending->minutes,
              text, advice, verdict);
}

static void remark_on_balance(const struct allocation *allocation, const char *account,
                              const struct balance *balance, struct verdict *verdict)
{
    for (enum unit c = 0; c < UNIT_COUNT; c++)
        if (isfinite(balance->granted.of[c]))
            verdict_add(verdict, FINDING_REMARK, allocation->name, false,
                        "Account %s has %s of its %s %s available.", account,
                        show_hours(balance->available.of[c]).text,
                        show_hours(balance->granted.of[c]).text, currency_names[c]);
}

static void remark_on_cost(const struct estimate *estimate, const struct spending *spending,
                           struct verdict *verdict)
{
    bool endless = spending->minutes == UNLIMITED;
    struct amounts cost = spending->price;
    for (enum unit c = 0; c < UNIT_COUNT && !endless; c++)
        cost.of[c] *= (double)spending->minutes / 60;
    g_autofree char *hours = describe_hours(&cost);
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
        add_fault(allocation, FIELD_ACCOUNT, 0, text,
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
        if (applies(allocations->pdata[i], estimate))
            admit(context, allocations->pdata[i], estimate, &spending, verdict);
}
