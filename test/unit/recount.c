/* A plain recount of balances, hour by hour, from a list of runs. */
#include "test/unit/recount.h"

#include <math.h>

static const int parents[ACCOUNTS] = {-1, CENTRE, SCIENCE, SCIENCE, CENTRE};

static bool is_under(int account, int above)
{
    while (account >= 0 && account != above)
        account = parents[account];
    return account == above;
}

static int period_holding(const struct known_period *periods, int count, int hour)
{
    for (int i = 0; i < count; i++)
        if (periods[i].start <= hour && hour < periods[i].end)
            return i;
    return -1;
}

/* An hour goes to the period in which its run started, or to a later one that follows on. */
static int period_paying(const struct known_period *periods, int count, int start, int hour)
{
    int i = period_holding(periods, count, start);
    while (i >= 0 && i + 1 < count && hour >= periods[i].end &&
           periods[i + 1].start == periods[i].end)
        i++;
    return i;
}

static void add_run(struct recounted *sum, const struct known_run *run,
                    const struct known_period *periods, int count, int wanted)
{
    double paid = 1 - run->refunded;
    int hours = run->running ? run->limit : run->hours;
    int in_period = 0;
    for (int hour = 0; hour < hours; hour++) {
        if (period_paying(periods, count, run->start, run->start + hour) != wanted)
            continue;
        in_period++;
        if (hour < run->hours)
            sum->used += run->price * paid;
        else
            sum->committed += run->price;
    }
    if (period_holding(periods, count, run->start) != wanted)
        return;
    sum->used += run->extra;
    /* At worst, a running job ends as soon as its first period does. */
    if (run->running)
        sum->committed += run->price * fmax(0, MINIMUM_HOURS - fmax(in_period, run->hours));
    else
        sum->used += run->price * paid * fmax(0, MINIMUM_HOURS - run->hours);
}

static struct recounted recount(const struct known *known, int account, int user,
                                const struct known_period *periods, int count, int wanted)
{
    struct recounted sum = {0};
    for (const struct known_run *run = known->runs; run < known->runs + known->count; run++)
        if (is_under(run->account, account) && (user == EVERY_USER || user == run->user))
            add_run(&sum, run, periods, count, wanted);
    return sum;
}

struct recounted recount_month(const struct known *known, int account, int user, int month)
{
    return recount(known, account, user, known->months[account], MONTHS, month);
}

struct recounted recount_award(const struct known *known, int account, int user, int award)
{
    return recount(known, account, user, known->awards[account], AWARDS, award);
}

double recount_carried(const struct known *known, int account, int month)
{
    double unspent[MONTHS] = {0}; /* of each month's own hours */
    double debt = 0;
    for (int past = 0; past < month; past++) {
        const struct known_period *period = &known->months[account][past];
        struct recounted spent = recount_month(known, account, EVERY_USER, past);
        unspent[past] = period->figure + period->grants;
        debt += spent.used + spent.committed;
        for (int oldest = 0; oldest <= past; oldest++) {
            double taken = fmin(debt, unspent[oldest]);
            unspent[oldest] -= taken;
            debt -= taken;
        }
        debt = fmin(debt, known->borrow * period->figure);
        if (past >= known->carry_over)
            unspent[past - known->carry_over] = 0;
    }
    double carried = -debt;
    for (int past = 0; past < month; past++)
        carried += unspent[past];
    return carried;
}

bool has_awards_at(const struct known *known, int account, int hour)
{
    for (; account >= 0; account = parents[account])
        if (period_holding(known->awards[account], AWARDS, hour) < 0)
            return false;
    return true;
}
