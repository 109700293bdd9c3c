/* The priority formula: a pure function of a job and of what its owner has used. */
#include "lib/priority/formula.h"

#include <math.h>

#include "lib/accounting/balance.h"

#define HALF_TIME_MINUTES 1440.0

double half_usage(const struct priority_policy *policy, const struct cluster *cluster,
                  struct period period)
{
    if (policy->half_usage > 0)
        return policy->half_usage;
    double cores =
        (double)cluster->cores + (double)cluster->gpus * policy->worth.of[UNIT_GPU_HOURS];
    return fmax(1, 0.01 * cores * (double)(period.end - period.start) / 3600);
}

double user_shares(const struct priority_policy *policy, const char *user)
{
    const double *shares = g_hash_table_lookup(policy->shares, user);
    if (!shares)
        return 1;
    return *shares;
}

/* On a log scale, so that 1 and 64 cores differ on a large cluster too. */
static double portion(int64_t part, int64_t whole)
{
    if (part <= 1 || whole <= 1)
        return 0;
    return fmin(1, log((double)part) / log((double)whole));
}

double size_factor(const struct priority_policy *policy, const struct cluster *cluster,
                   const struct job_size *size)
{
    double largeness = (portion(size->cores, cluster->cores) +
                        portion(size->nodes, g_hash_table_size(cluster->nodes))) /
                       2;
    if (policy->favour_large)
        return largeness;
    return 1 - largeness;
}

double allocation_left(const struct context *context, const struct allocation *allocation,
                       const char *account)
{
    struct balance balance;
    if (!allocation_balance(context->usage_source, allocation, account, context->now, &balance))
        return 1;
    double left = 1;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++) {
        double granted = balance.granted.of[unit];
        /* An account that is given no GPU-hours has not used them up. */
        if (granted > 0)
            left = fmin(left, 1 - balance.used.of[unit] / granted);
        else if (units[unit].every_job || balance.used.of[unit] > 0)
            left = 0;
    }
    return fmax(0, left);
}

static double halving(double amount, double half)
{
    return half / (half + amount);
}

struct score priority_score(const struct priority_policy *policy, double half,
                            const struct candidate *candidate)
{
    double used = 0;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        used += candidate->usage.used.of[unit] * policy->worth.of[unit];
    struct score score = {.usage = used / candidate->shares};
    double age = (double)candidate->eligible / 60 / (double)policy->max_age;
    score.factors[FACTOR_FAIRSHARE] = halving(score.usage, half);
    score.factors[FACTOR_JOB_COUNT] = halving((double)candidate->usage.jobs, policy->half_jobs);
    score.factors[FACTOR_ALLOCATION] = candidate->allocation_left;
    score.factors[FACTOR_AGE] = CLAMP(age, 0, 1);
    score.factors[FACTOR_SIZE] = candidate->size;
    if (candidate->time != UNLIMITED)
        score.factors[FACTOR_TIME] = halving((double)candidate->time, HALF_TIME_MINUTES);

    double points = POINTS_BASE + (double)candidate->extra;
    for (enum factor f = 0; f < FACTORS; f++)
        points += policy->weights[f] * score.factors[f];
    score.points = llround(CLAMP(points, 1, POINTS_MAX));
    return score;
}
