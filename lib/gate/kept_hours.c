/* When a job that waits for hours will have them, and whether another job could delay that. */
#include "lib/gate/kept_hours.h"

#include "lib/accounting/usage_table.h"

/* The rest of a table's periods are for the time that the job runs. */
#define PERIODS_TRIED (TABLE_PERIODS / 2)

struct outlay *outlay_create(const struct policy *policy, const struct allocation *allocation,
                             const struct claim *claims, size_t count)
{
    struct spending jobs[COMPONENTS_MAX];
    size_t spenders = gate_spendings(policy, allocation, claims, count, jobs);
    if (!spenders)
        return NULL;
    struct outlay *outlay = g_new(struct outlay, 1);
    *outlay = (struct outlay){allocation, spenders, g_new(struct spending, spenders),
                              g_new0(struct job_facts, spenders)};
    for (size_t i = 0; i < spenders; i++) {
        outlay->owners[i].user = g_strdup(jobs[i].facts->user);
        outlay->owners[i].account = g_strdup(jobs[i].facts->account);
        outlay->jobs[i] = jobs[i];
        outlay->jobs[i].facts = &outlay->owners[i];
    }
    return outlay;
}

void outlay_destroy(void *data)
{
    struct outlay *outlay = data;
    if (!outlay)
        return;
    for (size_t i = 0; i < outlay->count; i++) {
        g_free((char *)outlay->owners[i].user);
        g_free((char *)outlay->owners[i].account);
    }
    g_free(outlay->owners);
    g_free(outlay->jobs);
    g_free(outlay);
}

/* Usage as it would be if some jobs started now. Each figure that they draw on has their cost on
 * top of its commitments. Every other figure has all of its commitments given back. */
struct supposition {
    const struct context *context;
    const struct spending *jobs;
    size_t count;
};

static bool supposed_totals(const void *user_data, const struct allocation *allocation,
                            const char *account, const char *member, time_t at,
                            struct account_totals *totals)
{
    const struct supposition *supposed = user_data;
    const struct usage_source *real = supposed->context->usage_source;
    time_t now = supposed->context->now;
    if (!real->account_totals(real->user_data, allocation, account, member, at, totals))
        return false;
    struct figure_holder holder = {account, member, account};
    struct amounts cost = figure_holder_cost(allocation, &holder, supposed->jobs, supposed->count,
                                             now, totals->period);
    /* What they spend at once is missing from each period that this one is carried into. */
    struct amounts drawn = cost;
    if (allocation_carries(allocation) && !member)
        drawn = figure_holder_cost(allocation, &holder, supposed->jobs, supposed->count, now,
                                   (struct period){now, now + 1});
    for (int unit = 0; unit < allocation->units->count; unit++) {
        if (cost.of[unit] > 0 || drawn.of[unit] > 0)
            totals->committed.of[unit] += cost.of[unit];
        else
            totals->committed.of[unit] = 0;
    }
    return true;
}

static time_t real_opening(const void *user_data, const struct allocation *allocation,
                           const char *account, time_t at, const struct carry **carry)
{
    const struct usage_source *real =
        ((const struct supposition *)user_data)->context->usage_source;
    return real->opening(real->user_data, allocation, account, at, carry);
}

static struct shortfall shortfall_at(const struct context *context, const struct outlay *outlay,
                                     time_t at)
{
    return allocation_shortfall(context, outlay->allocation, outlay->jobs, outlay->count, at);
}

static struct shortfall shortfall_supposing(const struct supposition *supposed,
                                            const struct outlay *outlay, time_t at)
{
    struct usage_source source = {.account_totals = supposed_totals, .user_data = supposed};
    if (supposed->context->usage_source->opening)
        source.opening = real_opening;
    struct context context = *supposed->context;
    context.usage_source = &source;
    return shortfall_at(&context, outlay, at);
}

/* What a sync can bring to this cluster counts as there. */
static bool is_payable(enum cover cover)
{
    return cover == COVER_ENOUGH || cover == COVER_UNSYNCED;
}

static bool may_be_payable_at(const struct context *context, const struct outlay *outlay, time_t at)
{
    return is_payable(
        shortfall_supposing(&(struct supposition){.context = context}, outlay, at).cover);
}

/* Moves `at` to when the figure that is short next gets hours. False if it never will. */
static bool go_to_next_period(const struct outlay *outlay, const struct shortfall *lack, time_t *at)
{
    return (lack->cover == COVER_SHORT || lack->cover == COVER_NO_AWARD) &&
           allocation_next_start(outlay->allocation, lack->holder.account, *at, at);
}

time_t outlay_payable_from(const struct context *context, const struct outlay *outlay)
{
    time_t at = context->now;
    for (int periods = 0; periods <= PERIODS_TRIED; periods++) {
        struct shortfall lack = shortfall_at(context, outlay, at);
        if (is_payable(lack.cover))
            return at;
        if (!go_to_next_period(outlay, &lack, &at))
            break;
    }
    return UNLIMITED;
}

bool outlay_may_be_payable(const struct context *context, const struct outlay *outlay)
{
    time_t at = context->now;
    for (int periods = 0; periods <= PERIODS_TRIED; periods++) {
        struct shortfall lack =
            shortfall_supposing(&(struct supposition){.context = context}, outlay, at);
        if (is_payable(lack.cover))
            return true;
        if (!go_to_next_period(outlay, &lack, &at))
            break;
    }
    return false;
}

bool outlay_is_delayed(const struct context *context, const struct outlay *outlay, time_t from,
                       const struct spending *others, size_t count, struct shortfall *lack)
{
    struct supposition started = {context, others, count};
    time_t at = MAX(from, context->now);
    for (int periods = 0; periods <= PERIODS_TRIED; periods++) {
        *lack = shortfall_supposing(&started, outlay, at);
        if (lack->cover == COVER_SHORT && may_be_payable_at(context, outlay, at))
            return true;
        struct shortfall as_it_is = shortfall_at(context, outlay, at);
        if (!go_to_next_period(outlay, &as_it_is, &at))
            break;
    }
    return false;
}
