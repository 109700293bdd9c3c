/* The priority formula: a pure function of a job and of what its owner has used. */
#include "lib/priority/formula.h"

#include <math.h>
#include <string.h>

#include "lib/accounting/shortfall.h"

#define HALF_TIME_MINUTES 1440.0

static double whole_node_price(const struct policy *policy, const struct partition *partition,
                               const struct node_kind *kind)
{
    struct job_size size = {.nodes = 1,
                            .cpus = kind->cpus,
                            .cores = kind->cores,
                            .memory = kind->memory,
                            .total_memory = kind->memory,
                            .gpus = kind->gpus};
    static const char *const no_groups[] = {NULL};
    struct job_facts facts = {.user = "",
                              .groups = no_groups,
                              .partition = partition->name,
                              .exclusive = true,
                              .time = 60,
                              .memory = kind->memory};
    facts_set_size(&facts, &size, policy->gpu_types);
    return job_price(policy, &facts, NULL, &size).per_hour.of[policy->priority.unit];
}

/* What an hour of the whole cluster costs in a site's unit. Partitions may overlap, so it goes by
 * the mean price of their nodes. */
static double cluster_price(const struct policy *policy, const struct cluster *cluster)
{
    double price = 0;
    double nodes = 0;
    for (guint i = 0; i < cluster->partitions->len; i++) {
        const struct partition *partition = cluster->partitions->pdata[i];
        for (guint j = 0; j < partition->groups->len; j++) {
            const struct node_group *group =
                &g_array_index(partition->groups, struct node_group, j);
            price += whole_node_price(policy, partition, group->kind) * (double)group->count;
            nodes += (double)group->count;
        }
    }
    return price / fmax(nodes, 1) * g_hash_table_size(cluster->nodes);
}

double half_usage(const struct policy *policy, const struct cluster *cluster, struct period period)
{
    const struct priority_policy *priority = &policy->priority;
    if (priority->half_usage > 0)
        return priority->half_usage;
    double per_hour = (double)cluster->cores * priority->worth.of[UNIT_CORE_HOURS] +
                      (double)cluster->gpus * priority->worth.of[UNIT_GPU_HOURS];
    if (priority->unit >= UNITS_BUILT_IN)
        per_hour = cluster_price(policy, cluster);
    return fmax(1, 0.01 * per_hour * (double)(period.end - period.start) / 3600);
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

struct standing account_standing(const struct context *context, const char *account)
{
    struct standing standing = {.shares = 1, .allocation_left = 1, .pace = 1};
    const struct usage_source *source = context->usage_source;
    if (context->policy->priority.weights[FACTOR_ACCOUNT_FAIRSHARE] == 0 || !source->account_usage)
        return standing;
    standing.used = source->account_usage(source->user_data, account, context->now);
    const struct account *listed = policy_account(context->policy, account);
    if (listed)
        standing.shares = listed->shares;
    return standing;
}

/* The fraction of the unit that is used; it may be above 1. */
static double fraction_used(const struct allocation *allocation, const struct balance *balance,
                            int unit)
{
    if (balance->granted.of[unit] > 0)
        return balance->used.of[unit] / balance->granted.of[unit];
    /* An account that is given no GPU-hours has not used them up. */
    if (allocation->units->of[unit].every_job || balance->used.of[unit] > 0 ||
        !balance_has_none(balance, unit))
        return INFINITY;
    return 0;
}

void standing_count(struct standing *standing, const struct context *context,
                    const struct allocation *allocation, const char *account)
{
    struct payer payers[TREE_DEPTH_MAX];
    int count = allocation_payers(allocation, account, payers);
    if (!count && !account_is_unplaced(context->policy, allocation, account))
        standing->allocation_left = standing->pace = 0;
    for (int i = 0; i < count; i++) {
        struct balance balance;
        if (!payer_balance(context->usage_source, allocation, &payers[i], context->now, &balance))
            continue;
        double passed = (double)(context->now - balance.period.start) /
                        (double)(balance.period.end - balance.period.start);
        for (int unit = 0; unit < allocation->units->count; unit++) {
            if (!payer_counts_unit(&payers[i], account, unit))
                continue;
            double used = fraction_used(allocation, &balance, unit);
            standing->allocation_left = fmin(standing->allocation_left, fmax(0, 1 - used));
            if (used > passed)
                standing->pace = fmin(standing->pace, passed / used);
        }
    }
}

static double worth_of(const struct priority_policy *policy, const struct amounts *used)
{
    double worth = 0;
    for (int unit = 0; unit < UNITS_MAX; unit++)
        worth += used->of[unit] * policy->worth.of[unit];
    return worth;
}

static double halving(double amount, double half)
{
    return half / (half + amount);
}

struct score priority_score(const struct priority_policy *policy, double half,
                            const struct candidate *candidate)
{
    const struct standing *standing = &candidate->standing;
    struct score score = {.usage = worth_of(policy, &candidate->usage.used) / candidate->shares};
    double age = (double)candidate->eligible / 60 / (double)policy->max_age;
    score.factors[FACTOR_FAIRSHARE] = halving(score.usage, half);
    score.factors[FACTOR_JOB_COUNT] = halving((double)candidate->usage.jobs, policy->half_jobs);
    score.factors[FACTOR_ALLOCATION] = standing->allocation_left;
    score.factors[FACTOR_PACE] = standing->pace;
    if (policy->weights[FACTOR_ACCOUNT_FAIRSHARE] != 0) {
        score.account_usage = worth_of(policy, &standing->used) / standing->shares;
        score.factors[FACTOR_ACCOUNT_FAIRSHARE] = halving(score.account_usage, half);
    }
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
