/* Allocations at submission: refusing a job that cannot be paid for, and telling its cost. */
#include "lib/rules/allocations.h"

#include <math.h>

#include "lib/accounting/shortfall.h"

static bool refused_for_time(const struct verdict *verdict)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const struct finding *finding = verdict->findings->pdata[i];
        if (finding->kind == FINDING_FAULT && !finding->audit && finding->subject == FIELD_TIME)
            return true;
    }
    return false;
}

/* A balance that binds the job: its account's, one above that, or its owner's within either. */
struct binding {
    const struct allocation *allocation;
    const struct budget *budget;
    struct figure_holder holder;
    struct balance balance;
};

static bool binds_unit(const struct binding *binding, int unit)
{
    struct payer payer = {binding->holder.account, binding->budget};
    return payer_counts_unit(&payer, binding->holder.charged, unit) &&
           isfinite(binding->balance.granted.of[unit]);
}

static const char *with_borrowing(const struct binding *binding, int unit)
{
    if (binding->balance.borrowable.of[unit] > 0)
        return ", with what it may borrow";
    return "";
}

static void refuse_for_none(const struct binding *binding, int unit, struct verdict *verdict)
{
    const struct allocation *allocation = binding->allocation;
    g_autofree char *holder = figure_holder_name(&binding->holder, "Account ");
    g_autofree char *text =
        g_strdup_printf("%s has no %s %s %s.", holder, allocation->units->of[unit].label,
                        allocation->cycle.kind == PERIOD_AWARD ? "in this" : "this",
                        period_kind_name(allocation->cycle.kind));
    allocation_add_fault(allocation, FIELD_ACCOUNT, 0, text,
                         "Use another --account, or ask for an allocation.", verdict);
}

static void refuse_as_too_dear(const struct binding *binding, int unit, double cost, double most,
                               struct verdict *verdict)
{
    const struct allocation *allocation = binding->allocation;
    g_autofree char *holder = figure_holder_name(&binding->holder, "account ");
    g_autofree char *text = g_strdup_printf(
        "This job can cost %s %s, and %s has %s for the whole %s%s.", show_hours(cost).text,
        allocation->units->of[unit].label, holder, show_hours(most).text,
        period_kind_name(allocation->cycle.kind), with_borrowing(binding, unit));
    allocation_add_fault(allocation, FIELD_COUNT, cost - most, text,
                         "Lower --time, or ask for less.", verdict);
}

/* Refuses a job that the whole figure could not pay for. */
static bool admit_at_all(const struct binding *binding, const struct spending *spending,
                         struct verdict *verdict)
{
    const struct allocation *allocation = binding->allocation;
    const struct balance *balance = &binding->balance;
    struct amounts cost = spending_cost(spending);
    for (int unit = 0; unit < allocation->units->count; unit++) {
        if (cost.of[unit] == 0 || !binds_unit(binding, unit))
            continue;
        double most = fmax(balance->granted.of[unit] + balance->borrowable.of[unit], 0);
        if (balance_has_none(balance, unit)) {
            refuse_for_none(binding, unit, verdict);
            return false;
        }
        if (allocation->exhausted == EXHAUSTED_DEMOTE)
            continue;
        if (spending->minutes == UNLIMITED) {
            if (!refused_for_time(verdict))
                allocation_add_fault(allocation, FIELD_TIME, 0,
                                     "This job has no time limit, so its cost is not known.",
                                     "Add --time, for example --time=4:00:00.", verdict);
            return false;
        }
        if (cost.of[unit] > most * (1 + 1e-12)) {
            refuse_as_too_dear(binding, unit, cost.of[unit], most, verdict);
            return false;
        }
    }
    return true;
}

static char *advice_for(const struct allocation *allocation, const struct shortfall *lack)
{
    if (lack->later && !lack->through)
        return g_strdup_printf("Lower --time, so that it ends by %s.",
                               show_date(allocation->zone, lack->balance.period.start).text);
    time_t next;
    if (lack->through ||
        !allocation_next_start(allocation, lack->holder.account, lack->start, &next))
        return g_strdup("Lower --time, or ask for less.");
    return g_strdup_printf("Lower --time, ask for less, or add --begin=%s.",
                           show_date(allocation->zone, next).text);
}

static void admit_now(const struct context *context, const struct allocation *allocation,
                      const struct spending *spending, struct verdict *verdict)
{
    struct shortfall lack = allocation_shortfall(context, allocation, spending, 1, context->now);
    if (lack.cover != COVER_SHORT)
        return;
    double available = fmax(0, lack.balance.available.of[lack.unit]);
    g_autofree char *holder = figure_holder_name(&lack.holder, "account ");
    g_autofree char *span = shortfall_span(&lack, allocation);
    g_autofree char *text = g_strdup_printf(
        "This job can cost %s %s%s, and %s has %s available %s.", show_hours(lack.needed).text,
        allocation->units->of[lack.unit].label, lack.later ? " in a later period" : "", holder,
        show_hours(available).text, span);
    g_autofree char *advice = advice_for(allocation, &lack);
    allocation_add_fault(allocation, FIELD_COUNT, spending_cost(spending).of[lack.unit], text,
                         advice, verdict);
}

/* `each` is the most that one of the tasks can cost. */
static void remark_on_array(const struct binding *binding, int unit, int64_t tasks, double each,
                            struct verdict *verdict)
{
    if (tasks < 2 || each <= 0 || isinf(each))
        return;
    double paid = floor(fmax(binding->balance.available.of[unit] + TOLERANCE_HOURS, 0) / each);
    g_autofree char *outcome = NULL;
    if (paid >= (double)tasks)
        outcome = g_strdup("all");
    else
        outcome = g_strdup_printf("only %s", show_number(paid).text);
    verdict_add(verdict, FINDING_REMARK, binding->allocation->name, false,
                "The whole array can cost %s %s. If each task runs to its time limit, what is "
                "available pays for %s of its %s tasks.",
                show_hours(each * (double)tasks).text, binding->allocation->units->of[unit].label,
                outcome, show_number((double)tasks).text);
}

static void remark_on_balance(const struct binding *binding, const struct estimate *estimate,
                              const struct spending *spending, struct verdict *verdict)
{
    struct spending whole = *spending;
    whole.minutes = estimate->facts.time;
    struct amounts cost = spending_cost(&whole);
    const struct units *units = binding->allocation->units;
    g_autofree char *holder = figure_holder_name(&binding->holder, "Account ");
    for (int unit = 0; unit < units->count; unit++) {
        if (!binds_unit(binding, unit))
            continue;
        verdict_add(verdict, FINDING_REMARK, binding->allocation->name, false,
                    "%s has %s of %s %s %s available%s.", holder,
                    show_hours(binding->balance.available.of[unit]).text,
                    figure_holder_pronoun(&binding->holder),
                    show_hours(binding->balance.granted.of[unit]).text, units->of[unit].label,
                    with_borrowing(binding, unit));
        remark_on_array(binding, unit, estimate->job->array_tasks, cost.of[unit], verdict);
    }
}

static void remark_on_cost(const struct units *units, const struct estimate *estimate,
                           const struct spending *spending, struct verdict *verdict)
{
    bool endless = spending->minutes == UNLIMITED;
    struct amounts cost = spending->price.per_hour;
    if (!endless)
        cost = spending_cost(spending);
    g_autofree char *hours = amounts_describe(units, &cost);
    verdict_add(verdict, FINDING_REMARK, NULL, false, "In %s, %s can cost up to %s%s.",
                estimate->partition->name, estimate->facts.array ? "each task" : "this job", hours,
                endless ? " an hour" : "");
    if (endless || estimate->job->array_tasks < 2)
        return;
    struct amounts all = {0};
    amounts_add(&all, &cost, (double)estimate->job->array_tasks);
    g_autofree char *total = amounts_describe(units, &all);
    verdict_add(verdict, FINDING_REMARK, NULL, false, "Its %s tasks can cost up to %s in all.",
                show_number((double)estimate->job->array_tasks).text, total);
}

static void refuse_outside_awards(const struct allocation *allocation, struct figure_holder holder,
                                  time_t start, struct verdict *verdict)
{
    struct shortfall lack = {.cover = COVER_NO_AWARD, .holder = holder, .start = start};
    g_autofree char *name = figure_holder_name(&holder, "Account ");
    g_autofree char *awards = shortfall_awards(&lack, allocation);
    g_autofree char *text = g_strdup_printf("%s has %s.", name, awards);
    g_autofree char *advice = NULL;
    time_t next;
    if (allocation_next_start(allocation, holder.account, start, &next))
        advice = g_strdup_printf("Add --begin=%s, or use another --account.",
                                 show_date(allocation->zone, next).text);
    else
        advice = g_strdup("Use another --account, or ask for a new award.");
    allocation_add_fault(allocation, FIELD_ACCOUNT, 0, text, advice, verdict);
}

static bool admit_by_binding(const struct binding *binding, const struct estimate *estimate,
                             const struct spending *spending, struct verdict *verdict)
{
    if (estimate->job->options.explain)
        remark_on_balance(binding, estimate, spending, verdict);
    return admit_at_all(binding, spending, verdict);
}

/* False if it is refused, or if there are no figures to go by: then it is left to the gate. */
static bool admit_by_payer(const struct context *context, const struct allocation *allocation,
                           const struct payer *payer, const struct estimate *estimate,
                           const struct spending *spending, struct verdict *verdict)
{
    const struct job_facts *facts = &estimate->facts;
    time_t start = MAX(context->now, estimate->job->begin);
    struct binding whole = {allocation, payer->budget,
                            .holder = {payer->account, NULL, facts->account}};
    if (!budget_figures(payer->budget, start)) {
        refuse_outside_awards(allocation, whole.holder, start, verdict);
        return false;
    }
    if (!allocation_balance(context->usage_source, allocation, payer->account, start,
                            &whole.balance) ||
        !admit_by_binding(&whole, estimate, spending, verdict))
        return false;
    const struct member_limit *limit = payer_member(payer, facts);
    if (!limit)
        return true;
    struct binding own = whole;
    own.holder.member = facts->user;
    return member_balance(context->usage_source, allocation, payer->account, facts->user, limit,
                          &whole.balance, &own.balance) &&
           admit_by_binding(&own, estimate, spending, verdict);
}

static void admit(const struct context *context, const struct allocation *allocation,
                  const struct estimate *estimate, const struct spending *spending,
                  struct verdict *verdict)
{
    const char *account = estimate->facts.account;
    if (account_is_unplaced(context->policy, allocation, account))
        return;
    struct payer payers[TREE_DEPTH_MAX];
    int count = allocation_payers(allocation, account, payers);
    if (!count) {
        g_autofree char *text = g_strdup_printf("Account %s has no allocation for jobs in %s.",
                                                account, estimate->partition->name);
        allocation_add_fault(allocation, FIELD_ACCOUNT, 0, text,
                             "Use another --account, or ask for an allocation.", verdict);
        return;
    }
    for (int i = 0; i < count; i++)
        if (!admit_by_payer(context, allocation, &payers[i], estimate, spending, verdict))
            return;
    struct period present;
    if (allocation->exhausted == EXHAUSTED_REJECT &&
        allocation_period(allocation, payers[0].account, context->now, &present) &&
        estimate->job->begin < present.end)
        admit_now(context, allocation, spending, verdict);
}

void allocations_admit(const struct context *context, const struct estimate *estimate,
                       struct verdict *verdict)
{
    const GPtrArray *allocations = context->policy->allocations;
    if (!allocations->len && !estimate->job->options.explain)
        return;
    struct spending spending = spending_of(context, estimate);
    if (estimate->job->options.explain)
        remark_on_cost(&context->policy->units, estimate, &spending, verdict);
    if (job_least_time(estimate->job, &estimate->facts))
        spending.minutes = job_least_time(estimate->job, &estimate->facts);
    for (guint i = 0; i < allocations->len; i++)
        if (allocation_applies(allocations->pdata[i], &estimate->facts))
            admit(context, allocations->pdata[i], estimate, &spending, verdict);
}
