/* Whether a job can be paid for. */
#include "lib/accounting/shortfall.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/carry.h"
#include "lib/accounting/usage_table.h"
#include "lib/ledger/slices.h"
#include "lib/util/text.h"

/* A job that is given hours by a sync is taken to start within so many seconds. */
#define START_LEEWAY 600

/* The jobs that one account must pay for. */
struct bill {
    const struct usage_source *source;
    const struct allocation *allocation;
    struct payer payer;
    time_t start;
    const struct spending *jobs[COMPONENTS_MAX];
    size_t count;
    struct shortfall *unsynced; /* gets the first lack of a slice; only its cover is set at first */
    GArray *needs;              /* if not NULL, the cost is listed here, and nothing falls short */
};

/* The part of the jobs' time that one period pays for, in seconds since their start. */
struct stretch {
    double from, to;
};

struct spending spending_of(const struct context *context, const struct estimate *estimate)
{
    return (struct spending){.facts = &estimate->facts,
                             .price = estimate_price(context->policy, estimate),
                             .minutes = estimate->facts.time};
}

struct amounts spending_cost(const struct spending *spending)
{
    if (spending->minutes == UNLIMITED)
        return price_cost(&spending->price, INFINITY);
    return price_cost(&spending->price, (double)spending->minutes * 60);
}

/* What the jobs can cost in the stretch. The first period pays the minimum of one that ends early.
 */
static struct amounts cost_in(const struct bill *bill, struct stretch stretch)
{
    struct amounts cost = {0};
    for (size_t i = 0; i < bill->count; i++) {
        const struct spending *job = bill->jobs[i];
        double seconds = fmax(0, fmin((double)job->minutes * 60, stretch.to) - stretch.from);
        for (int unit = 0; unit < bill->allocation->units->count; unit++) {
            if (!payer_counts_unit(&bill->payer, job->facts->account, unit))
                continue;
            double paid = seconds;
            if (stretch.from == 0 && !job->under_way)
                paid = MAX(seconds, job->price.minimum[unit]);
            cost.of[unit] += job->price.per_hour.of[unit] * paid / 3600;
        }
    }
    return cost;
}

static void list_needs(const struct bill *bill, const struct amounts *needed,
                       const struct shortfall *found)
{
    const struct units *units = bill->allocation->units;
    for (int unit = 0; unit < units->count; unit++) {
        if (needed->of[unit] <= 0 || isinf(found->balance.granted.of[unit]))
            continue;
        struct ledger_need need = {
            .id = {g_intern_string(bill->allocation->name), g_intern_string(found->holder.account),
                   g_intern_string(or_empty(found->holder.member)),
                   g_intern_string(units->of[unit].key), found->balance.period},
            .hours = needed->of[unit],
        };
        g_array_append_val(bill->needs, need);
    }
}

/* The search goes on after this, as a lack that no sync can mend is the one to report. */
static void note_lack_of_slice(const struct bill *bill, const struct amounts *needed,
                               const struct shortfall *found)
{
    struct shortfall *unsynced = bill->unsynced;
    for (int unit = 0; unsynced->cover == COVER_ENOUGH && unit < bill->allocation->units->count;
         unit++) {
        if (needed->of[unit] > 0 &&
            needed->of[unit] > found->balance.available_here.of[unit] + TOLERANCE_HOURS) {
            *unsynced = *found;
            unsynced->cover = COVER_UNSYNCED;
            unsynced->unit = unit;
            unsynced->needed = needed->of[unit];
        }
    }
}

/* Goes by the balance in `found`. */
static bool falls_short(const struct bill *bill, const struct amounts *needed,
                        struct shortfall *found)
{
    if (bill->needs) {
        list_needs(bill, needed, found);
        return false;
    }
    for (int unit = 0; unit < bill->allocation->units->count; unit++) {
        double available = found->balance.available.of[unit];
        bool lacking = needed->of[unit] > available + TOLERANCE_HOURS;
        if (bill->allocation->exhausted == EXHAUSTED_DEMOTE)
            lacking = available < TOLERANCE_HOURS;
        if (needed->of[unit] > 0 && lacking) {
            found->cover = COVER_SHORT;
            found->unit = unit;
            found->needed = needed->of[unit];
            return true;
        }
    }
    if (found->balance.shared && bill->allocation->exhausted != EXHAUSTED_DEMOTE)
        note_lack_of_slice(bill, needed, found);
    return false;
}

/* `found` has the account's balance, and keeps it unless a member is short. */
static bool member_falls_short(const struct bill *bill, const struct amounts *cost,
                               struct shortfall *found)
{
    /* The components of a job have one owner. */
    const char *user = bill->jobs[0]->facts->user;
    const struct member_limit *limit = NULL;
    for (size_t i = 0; !limit && i < bill->count; i++)
        limit = payer_member(&bill->payer, bill->jobs[i]->facts);
    if (!limit && !(found->balance.shared && found->balance.members_elsewhere))
        return false;
    struct shortfall own = *found;
    own.holder.member = user;
    if (!member_balance(bill->source, bill->allocation, bill->payer.account, user, limit,
                        &found->balance, &own.balance) ||
        !falls_short(bill, cost, &own))
        return false;
    *found = own;
    return true;
}

/* A run stays with its award past the end, unless the next one follows on. */
static struct stretch stretch_of(const struct bill *bill, struct period period)
{
    struct stretch stretch = {(double)MAX(period.start - bill->start, 0),
                              (double)(period.end - bill->start)};
    if (!budget_figures(bill->payer.budget, period.end))
        stretch.to = INFINITY;
    /* With each second that the jobs wait, a later period has to pay for more. */
    if (bill->needs && stretch.from > 0)
        stretch.from = fmax(stretch.from - START_LEEWAY, 1);
    return stretch;
}

static bool is_drawn_on(const struct account_totals *totals)
{
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (totals->used.of[unit] > 0 || totals->committed.of[unit] > TOLERANCE_HOURS)
            return true;
    return false;
}

/* What a period brings forward as things stand, and what it would with the jobs. */
struct carries {
    struct carry without, with;
};

/* Running jobs may count on hours that a later period gets from this one. So the jobs can be too
 * dear for a period in which they do not run. */
static bool leaves_period_short(const struct bill *bill, const struct account_totals *totals,
                                const struct carries *carries, struct shortfall *found)
{
    balance_set(&found->balance, bill->allocation, period_figures(bill->payer.budget, totals),
                totals, &carries->without.carried);
    struct amounts lost = carries->without.carried;
    amounts_add(&lost, &carries->with.carried, -1);
    for (int unit = 0; unit < UNITS_MAX; unit++)
        if (lost.of[unit] < TOLERANCE_HOURS ||
            totals->used.of[unit] + totals->committed.of[unit] < TOLERANCE_HOURS)
            lost.of[unit] = 0;
    found->through = falls_short(bill, &lost, found);
    return found->through;
}

static void carry_on(const struct bill *bill, struct account_totals *totals,
                     const struct amounts *cost, struct carries *carries)
{
    const struct amounts *figures = period_figures(bill->payer.budget, totals);
    carry_close(&carries->without, bill->allocation, figures, totals);
    amounts_add(&totals->committed, cost, 1);
    carry_close(&carries->with, bill->allocation, figures, totals);
}

/* `carries` is NULL if the allocation carries nothing. */
static void check_periods(const struct bill *bill, struct carries *carries, struct shortfall *found)
{
    const struct allocation *allocation = bill->allocation;
    double longest = 0;
    for (size_t i = 0; i < bill->count; i++)
        longest = fmax(longest, (double)bill->jobs[i]->minutes * 60);
    int periods = TABLE_PERIODS - 1;
    if (allocation->exhausted == EXHAUSTED_DEMOTE)
        periods = 1;
    struct account_totals totals;
    for (time_t at = bill->start; periods--; at = totals.period.end) {
        found->later = at != bill->start;
        if (!bill->source->account_totals(bill->source->user_data, allocation, bill->payer.account,
                                          NULL, at, &totals)) {
            /* What lies past the end of the totals has nothing committed in it. */
            if (!found->later)
                found->cover = COVER_UNKNOWN;
            return;
        }
        struct stretch stretch = stretch_of(bill, totals.period);
        struct amounts cost = cost_in(bill, stretch);
        if (stretch.from < longest) {
            balance_set(&found->balance, allocation, period_figures(bill->payer.budget, &totals),
                        &totals, carries ? &carries->with.carried : NULL);
            if (falls_short(bill, &cost, found) || member_falls_short(bill, &cost, found))
                return;
        } else if (!carries || !is_drawn_on(&totals) ||
                   leaves_period_short(bill, &totals, carries, found)) {
            return;
        }
        if (carries)
            carry_on(bill, &totals, &cost, carries);
        else if (stretch.to >= longest)
            return;
    }
}

static void check_bill(const struct bill *bill, struct shortfall *found)
{
    const struct spending *first = bill->jobs[0];
    found->holder = (struct figure_holder){bill->payer.account, NULL, first->facts->account};
    if (!allocation_carries(bill->allocation)) {
        check_periods(bill, NULL, found);
        return;
    }
    struct carries carries;
    if (!allocation_carry(bill->source, bill->allocation, &bill->payer, bill->start,
                          &carries.without)) {
        found->cover = COVER_UNKNOWN;
        return;
    }
    memcpy(&carries.with, &carries.without, carry_size(bill->allocation));
    check_periods(bill, &carries, found);
}

/* The entry through which `account` pays for the jobs of `charged`; NULL if it does not. */
static const struct budget *budget_over(const struct allocation *allocation, const char *account,
                                        const char *charged)
{
    const struct budget *above = allocation_budget_above(allocation, charged);
    while (above && strcmp(above->account, account) != 0)
        above = above->above;
    return above;
}

static bool is_on_bill(const struct bill *bill, const struct spending *job)
{
    const char *charged = job->facts->account;
    return !job->may_overdraw && (!strcmp(bill->payer.account, charged) ||
                                  budget_over(bill->allocation, bill->payer.account, charged));
}

/* Lists the jobs from number `first` on. False if an earlier one was on this bill, and has had it
 * checked. */
static bool make_bill(struct bill *bill, const struct spending *jobs, size_t count, size_t first)
{
    bill->count = 0;
    for (size_t i = 0; i < count; i++) {
        if (i != first && !is_on_bill(bill, &jobs[i]))
            continue;
        if (i < first)
            return false;
        bill->jobs[bill->count++] = &jobs[i];
    }
    return true;
}

bool account_is_unplaced(const struct policy *policy, const struct allocation *allocation,
                         const char *account)
{
    return policy->has_slurms_tree && g_hash_table_size(allocation->accounts) > 0 &&
           !policy_places_account(policy, account);
}

static void check_job(const struct policy *policy, struct bill *bill, const struct spending *jobs,
                      size_t count, size_t index, struct shortfall *found)
{
    const struct spending *job = &jobs[index];
    const char *account = job->facts->account;
    struct payer payers[TREE_DEPTH_MAX];
    int payer_count = allocation_payers(bill->allocation, account, payers);
    found->holder = (struct figure_holder){account, NULL, account};
    if (!job->may_overdraw && account_is_unplaced(policy, bill->allocation, account))
        found->cover = COVER_UNPLACED;
    else if (!job->may_overdraw && !payer_count)
        found->cover = COVER_UNLISTED;
    for (int i = 0; found->cover == COVER_ENOUGH && !job->under_way && i < payer_count; i++) {
        if (!budget_figures(payers[i].budget, bill->start)) {
            found->cover = COVER_NO_AWARD;
            found->holder.account = payers[i].account;
        }
    }
    for (int i = 0; found->cover == COVER_ENOUGH && !job->may_overdraw && i < payer_count; i++) {
        bill->payer = payers[i];
        if (budget_figures(payers[i].budget, bill->start) && make_bill(bill, jobs, count, index))
            check_bill(bill, found);
    }
}

/* `needs` is as in struct bill. */
static void check_jobs(const struct context *context, const struct allocation *allocation,
                       const struct spending *jobs, size_t count, GArray *needs,
                       struct shortfall *found)
{
    /* These two are too large to clear for each decision. */
    struct bill bill;
    struct shortfall unsynced;
    unsynced.cover = COVER_ENOUGH;
    bill.source = context->usage_source;
    bill.allocation = allocation;
    bill.start = found->start;
    bill.unsynced = &unsynced;
    bill.needs = needs;
    count = MIN(count, COMPONENTS_MAX);
    for (size_t i = 0; found->cover == COVER_ENOUGH && i < count; i++)
        check_job(context->policy, &bill, jobs, count, i, found);
    if (found->cover == COVER_ENOUGH && unsynced.cover == COVER_UNSYNCED)
        *found = unsynced;
}

struct shortfall allocation_shortfall(const struct context *context,
                                      const struct allocation *allocation,
                                      const struct spending *jobs, size_t count, time_t start)
{
    struct shortfall found = {.cover = COVER_ENOUGH, .start = start};
    check_jobs(context, allocation, jobs, count, NULL, &found);
    return found;
}

void allocation_list_needs(const struct context *context, const struct allocation *allocation,
                           const struct spending *jobs, size_t count, GArray *needs)
{
    struct shortfall found = {.cover = COVER_ENOUGH, .start = context->now};
    check_jobs(context, allocation, jobs, count, needs, &found);
}

bool figure_holder_pays(const struct allocation *allocation, const struct figure_holder *holder,
                        int unit, const struct job_facts *facts)
{
    if (!allocation_applies(allocation, facts) ||
        (holder->member && strcmp(holder->member, facts->user) != 0))
        return false;
    if (!strcmp(holder->account, facts->account))
        return true;
    const struct budget *budget = budget_over(allocation, holder->account, facts->account);
    return budget && !budget->from_default[unit];
}

struct amounts figure_holder_cost(const struct allocation *allocation,
                                  const struct figure_holder *holder, const struct spending *jobs,
                                  size_t count, time_t start, struct period period)
{
    struct bill bill;
    bill.allocation = allocation;
    bill.payer = (struct payer){holder->account, allocation_budget(allocation, holder->account)};
    bill.start = start;
    bill.count = 0;
    bill.needs = NULL;
    if (!bill.payer.budget || period.end <= start)
        return (struct amounts){0};
    for (size_t i = 0; i < MIN(count, COMPONENTS_MAX); i++)
        if (is_on_bill(&bill, &jobs[i]) &&
            (!holder->member || !strcmp(holder->member, jobs[i].facts->user)))
            bill.jobs[bill.count++] = &jobs[i];
    return cost_in(&bill, stretch_of(&bill, period));
}

int64_t job_least_time(const struct job *job, const struct job_facts *facts)
{
    /* The components of a heterogeneous job end together, so none is cut alone. */
    if (job->time_min <= 0 || job->time_min >= facts->time || job->het_offset != UNSET)
        return 0;
    return job->time_min;
}
