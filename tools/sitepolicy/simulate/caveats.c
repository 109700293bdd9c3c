/* What a simulation cannot tell, whatever slurm.conf says. */
#include <inttypes.h>

#include "lib/util/text.h"
#include "tools/sitepolicy/simulate/report.h"

static void add_shortcuts(const struct study *study, GPtrArray *lines)
{
    struct shortcuts most = {0};
    for (enum side side = 0; side < SIDES && study->results[side]; side++) {
        const struct shortcuts *taken = &study->results[side]->shortcuts;
        most.backfill_passes = MAX(most.backfill_passes, taken->backfill_passes);
        most.sweeps = MAX(most.sweeps, taken->sweeps);
        most.longest_refresh = MAX(most.longest_refresh, taken->longest_refresh);
    }
    if (most.backfill_passes)
        add_line(lines,
                 "To save time, backfill kept nodes for fewer jobs than Slurm would in %" PRId64
                 " of its passes. --exact turns that off.",
                 most.backfill_passes);
    if (most.sweeps)
        add_line(lines,
                 "To save time, the gate looked at only the oldest of a holder's jobs in %" PRId64
                 " of its passes. --exact turns that off.",
                 most.sweeps);
    if (most.longest_refresh)
        add_line(lines,
                 "To save time, priorities were refreshed as seldom as every %" PRId64
                 " seconds. --exact turns that off.",
                 most.longest_refresh);
}

static bool has_audit(const struct policy *policy)
{
    bool audit = policy->audit;
    for (guint i = 0; i < policy->rules->len; i++)
        audit |= ((const struct rule *)policy->rules->pdata[i])->audit;
    for (guint i = 0; i < policy->caps->len; i++)
        audit |= ((const struct cap *)policy->caps->pdata[i])->audit;
    for (guint i = 0; i < policy->allocations->len; i++)
        audit |= ((const struct allocation *)policy->allocations->pdata[i])->audit;
    return audit;
}

static void add_policies(const struct study *study, GPtrArray *lines)
{
    bool counts_usage = false;
    for (enum side side = 0; side < SIDES && study->policies[side]; side++) {
        const struct policy *policy = study->policies[side];
        if (policy->allocations->len || policy->priority.present)
            counts_usage = true;
        if (has_audit(policy))
            add_line(lines, "What %s has in audit mode changes no wait. Enforce it in a copy.",
                     study->policy_names[side]);
    }
    if (counts_usage)
        add_line(lines,
                 "Usage counts from nothing on %s, with no grants and nothing carried over. Begin "
                 "the file where a period begins.",
                 show_date(study_zone(study), study->trace->workload->first).text);
}

GPtrArray *study_caveats(const struct study *study)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    add_line(lines, "Users' reactions are not simulated. The same jobs come at the same times, and "
                    "one that is refused is not sent again.");
    add_line(lines, "The difference between two policies is surer than the waits themselves. The "
                    "cluster starts empty, and each job is spread evenly over the fewest nodes "
                    "that hold it.");
    if (!study->machine->closures->len)
        add_line(lines, "No node is ever down or reserved. Give --outages and --reservations to "
                        "change that.");
    add_policies(study, lines);
    add_shortcuts(study, lines);
    const GPtrArray *of_file = study->trace->caveats;
    for (guint i = 0; i < of_file->len; i++)
        g_ptr_array_add(lines, g_strdup(of_file->pdata[i]));
    return lines;
}
