/* What an hour of a job costs, in each unit. */
#include "lib/accounting/price.h"

double job_rate(const struct policy *policy, const struct job_facts *facts)
{
    for (guint i = 0; i < policy->rates->len; i++) {
        const struct rate *rate = policy->rates->pdata[i];
        if (selector_matches(&rate->selector, facts))
            return rate->factor;
    }
    return 1;
}

struct amounts job_price(const struct policy *policy, const struct job_facts *facts,
                         const struct estimate *estimate, const struct job_size *size)
{
    const struct charged_job job = {size, estimate, policy->gpu_types};
    double factor = job_rate(policy, facts);
    struct amounts price;
    for (enum unit unit = 0; unit < UNIT_COUNT; unit++)
        price.of[unit] = factor * units[unit].per_hour(&job);
    return price;
}

struct amounts estimate_price(const struct policy *policy, const struct estimate *estimate)
{
    return job_price(policy, &estimate->facts, estimate, &estimate->most);
}
