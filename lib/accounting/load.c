/* What a job counts for against a cap, and against whom. */
#include "lib/accounting/load.h"

#include "lib/util/text.h"

struct scales {
    const struct policy *policy;
    const struct cap *cap;
};

static double weigh(const char *type, const void *user_data)
{
    const struct scales *scales = user_data;
    if (scales->cap->gpu_types && !globs_match(scales->cap->gpu_types, type, true))
        return 0;
    return gpu_type_weight(scales->policy->gpu_types, type);
}

struct load cap_load(const struct policy *policy, const struct cap *cap,
                     const struct estimate *estimate, const struct job_size *size)
{
    struct load load = {{
        [CAP_NODES] = (double)size->nodes,
        [CAP_CPUS] = (double)size->cpus,
        [CAP_MEMORY] = (double)size->total_memory,
        [CAP_JOBS] = 1,
    }};
    if (cap->limits[CAP_GPUS])
        load.of[CAP_GPUS] = job_weigh_gpus(estimate, size, weigh, &(struct scales){policy, cap});
    return load;
}

void load_add(struct load *sum, const struct load *load, double sign)
{
    for (enum cap_resource r = 0; r < CAP_RESOURCES; r++)
        sum->of[r] += sign * load->of[r];
}

enum cap_resource cap_exceeded(const double *max, const struct load *held, const struct load *load)
{
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++) {
        double total = load->of[resource];
        if (held)
            total += held->of[resource];
        if (load->of[resource] > 0 && total > max[resource] + LOAD_TOLERANCE)
            return resource;
    }
    return CAP_RESOURCES;
}

const char *cap_holder(const struct cap *cap, const struct job_facts *facts)
{
    if (!selector_matches(&cap->selector, facts))
        return NULL;
    if (cap->per == PER_ALL)
        return HOLDER_ALL;
    if (cap->per == PER_ACCOUNT)
        return or_empty(facts->account);
    return or_empty(facts->user);
}

struct shown show_amount(enum cap_resource resource, double amount)
{
    if (resource == CAP_MEMORY)
        return show_size((int64_t)amount);
    return show_number(amount);
}

struct shown show_load(enum cap_resource resource, double amount)
{
    struct shown shown;
    if (resource == CAP_MEMORY)
        g_snprintf(shown.text, sizeof shown.text, "%s of memory", show_size((int64_t)amount).text);
    else
        g_snprintf(shown.text, sizeof shown.text, "%s %s%s", show_number(amount).text,
                   cap_resources[resource].noun, plural(amount));
    return shown;
}
