/* Finds caps, and orders, that will not do all that they seem to say. */
#include <math.h>

#include "lib/check/parts.h"
#include "lib/gate/reason.h"

static bool limits_only_the_queue(const struct cap *cap)
{
    for (enum cap_resource resource = 0; resource < CAP_RESOURCES; resource++)
        if (cap->limits[resource] && resource != CAP_QUEUED)
            return false;
    return true;
}

static bool gives_time(const GArray *values)
{
    for (guint i = 0; i < values->len; i++)
        if (g_array_index(values, struct field_value, i).field == FIELD_TIME)
            return true;
    return false;
}

/* Whether any rule asks for, gives or bounds a time limit. */
static bool rules_limit_time(const struct policy *policy)
{
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        if (gives_time(rule->defaults) || gives_time(rule->sets))
            return true;
        for (guint r = 0; r < rule->required->len; r++)
            if (g_array_index(rule->required, enum field, r) == FIELD_TIME)
                return true;
        for (guint b = 0; b < rule->maxima->len; b++)
            if (g_array_index(rule->maxima, struct bound, b).field == FIELD_TIME)
                return true;
    }
    return false;
}

static bool is_a_limit(int64_t minutes)
{
    return minutes != UNSET && minutes != UNLIMITED;
}

/* An allocation under `hold` or `reject` refuses a job with no time limit, and a QOS may give one.
 */
static void check_order_in_partitions(struct check *check, guint index, const struct cap *cap)
{
    const GPtrArray *partitions = check->facts->cluster->partitions;
    bool has_limits = rules_limit_time(check->policy) || check->policy->allocations->len ||
                      check->facts->slurmdbd;
    for (guint i = 0; i < partitions->len; i++) {
        const struct partition *partition = partitions->pdata[i];
        if (!may_match_in(&cap->selector, partition->name))
            continue;
        if (!has_limits && !is_a_limit(partition->max_time) &&
            !is_a_limit(partition->default_time)) {
            check_add(check, check->warnings,
                      "caps[%u].order: goes by time limits, and a job in the partition %s need not "
                      "have one. A wait behind such a job has no bound. Give the partition a "
                      "MaxTime, or add a rule that requires a time.",
                      index, partition->name);
            return;
        }
        if (partition->overruns) {
            check_add(check, check->warnings,
                      "caps[%u].order: goes by time limits, and OverTimeLimit lets jobs in the "
                      "partition %s run past theirs. A wait can be that much longer.",
                      index, partition->name);
            return;
        }
    }
}

static void check_name(struct check *check, const char *list, guint index, const char *name)
{
    if (reason_changes_name(name))
        check_add(
            check, check->warnings,
            "%s[%u].name: squeue will show _ for its spaces, as workflow tools split a reason "
            "on them. Use a name with none.",
            list, index);
}

static void check_cap(struct check *check, guint index, const struct cap *cap)
{
    const struct cluster *cluster = check->facts->cluster;
    check_name(check, "caps", index, cap->name);
    if (cap->ordered && limits_only_the_queue(cap))
        check_add(check, check->warnings,
                  "caps[%u].order: has no effect, as max.queued refuses jobs and makes none wait.",
                  index);
    else if (cap->ordered && cluster)
        check_order_in_partitions(check, index, cap);
    if (isfinite(cap->max[CAP_JOBS]) && cap->max[CAP_JOBS] > cap->max[CAP_QUEUED])
        check_add(check, check->warnings,
                  "caps[%u].max.jobs: is never reached, as max.queued is lower, and counts running "
                  "jobs too.",
                  index);
    if (cap->limits[CAP_MEMORY] && cluster && cluster->ignores_memory)
        check_add(check, check->warnings,
                  "caps[%u].max.memory: counts what jobs ask for, but Slurm does not hold them to "
                  "it. Use CR_Core_Memory, or the like, in SelectTypeParameters.",
                  index);
}

void check_caps(struct check *check)
{
    const struct policy *policy = check->policy;
    for (guint i = 0; i < policy->caps->len; i++)
        check_cap(check, i, policy->caps->pdata[i]);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        check_name(check, "allocations", i, allocation->name);
        if (allocation->ordered && allocation->exhausted == EXHAUSTED_DEMOTE)
            check_add(check, check->warnings,
                      "allocations[%u].order: has no effect, as under \"demote\" no job waits for "
                      "hours.",
                      i);
    }
}
