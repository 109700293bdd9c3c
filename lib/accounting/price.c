/* What an hour of a job costs, in each unit. */
#include "lib/accounting/price.h"

#include "lib/policy/formula.h"

double job_rate(const struct policy *policy, const struct job_facts *facts)
{
    for (guint i = 0; i < policy->rates->len; i++) {
        const struct rate *rate = policy->rates->pdata[i];
        if (selector_matches(&rate->selector, facts))
            return rate->factor;
    }
    return 1;
}

const struct tariff *job_tariff(const struct unit *unit, const struct job_facts *facts)
{
    for (guint i = 0; unit->tariffs && i < unit->tariffs->len; i++) {
        const struct tariff *tariff = unit->tariffs->pdata[i];
        if (selector_matches(&tariff->selector, facts))
            return tariff;
    }
    return NULL;
}

bool jobs_pay_alike(const struct policy *policy, const struct job_facts *a,
                    const struct job_facts *b)
{
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++)
        if (job_tariff(&policy->units.of[unit], a) != job_tariff(&policy->units.of[unit], b))
            return false;
    return job_rate(policy, a) == job_rate(policy, b);
}

static double charge_of(const char *type, const void *gpu_types)
{
    return gpu_type_charge(gpu_types, type);
}

struct price job_price(const struct policy *policy, const struct job_facts *facts,
                       const struct estimate *estimate, const struct job_size *size)
{
    const double totals[JOB_TOTALS] = {
        [TOTAL_NODES] = (double)size->nodes,
        [TOTAL_CORES] = (double)size->cores,
        [TOTAL_CPUS] = (double)size->cpus,
        [TOTAL_MEMORY_GB] = (double)size->total_memory / 1024,
        [TOTAL_GPUS] = job_weigh_gpus(estimate, size, charge_of, policy->gpu_types),
    };
    double factor = job_rate(policy, facts);
    struct price price = {0};
    price.per_hour.of[UNIT_CORE_HOURS] = factor * totals[TOTAL_CORES];
    price.per_hour.of[UNIT_GPU_HOURS] = factor * totals[TOTAL_GPUS];
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++) {
        const struct tariff *tariff = job_tariff(&policy->units.of[unit], facts);
        if (!tariff)
            continue;
        price.per_hour.of[unit] = factor * formula_value(tariff->per_hour, totals);
        price.minimum[unit] = tariff->minimum;
    }
    return price;
}

struct price estimate_price(const struct policy *policy, const struct estimate *estimate)
{
    return job_price(policy, &estimate->facts, estimate, &estimate->most);
}
