/* A cap: how much one holder may have at once, and what it can be counted in. */
#include "lib/policy/cap.h"

const struct cap_resource_info cap_resources[CAP_RESOURCES] = {
    [CAP_GPUS] = {"gpus", "GPU", FIELD_GPUS,
                  "Ask for fewer GPUs, or split the work into several jobs."},
    [CAP_NODES] = {"nodes", "node", FIELD_NODES,
                   "Ask for fewer nodes, or split the work into several jobs."},
    [CAP_CPUS] = {"cpus", "CPU", FIELD_CPUS,
                  "Ask for fewer CPUs, or split the work into several jobs."},
    [CAP_MEMORY] = {"memory", "memory", FIELD_MEMORY,
                    "Ask for less memory, or split the work into several jobs."},
    [CAP_JOBS] = {"jobs", "job", FIELD_COUNT,
                  "Each component of a heterogeneous job counts as one."},
    [CAP_QUEUED] = {"queued", "job", FIELD_COUNT, "Submit it when some have ended."},
};

const char *const cap_per_names[] = {
    [PER_USER] = "user", [PER_ACCOUNT] = "account", [PER_ALL] = "all", NULL};

void cap_destroy(void *data)
{
    struct cap *cap = data;
    g_free(cap->name);
    selector_clear(&cap->selector);
    g_free(cap->message);
    g_strfreev(cap->gpu_types);
    g_clear_pointer(&cap->max_for, g_hash_table_unref);
    g_free(cap);
}

const double *cap_max(const struct cap *cap, const char *holder)
{
    const double *own = NULL;
    if (cap->max_for)
        own = g_hash_table_lookup(cap->max_for, holder);
    if (own)
        return own;
    return cap->max;
}

bool cap_keeps_room(const struct cap *cap)
{
    return cap->ordered && !cap->audit;
}
