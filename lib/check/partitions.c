/* Finds rules that do not work with the nodes that a partition has. */
#include <string.h>

#include "lib/check/parts.h"
#include "lib/util/text.h"

#define DEFAULT_REAL_MEMORY 1 /* megabytes */

/* The most that any one node of a partition has. */
struct largest {
    int64_t memory, gpus;
    const char *whole_gpu, *slice; /* a type of each, or NULL */
};

static struct largest largest_in(const struct check *check, const struct partition *partition)
{
    struct largest largest = {0};
    for (guint i = 0; i < partition->groups->len; i++) {
        const struct node_kind *kind = g_array_index(partition->groups, struct node_group, i).kind;
        largest.memory = MAX(largest.memory, kind->memory);
        largest.gpus = MAX(largest.gpus, gpu_list_total(&kind->gpus));
        for (size_t j = 0; j < kind->gpus.length; j++) {
            if (gpu_type_is_slice(check->policy->gpu_types, kind->gpus.of[j].type))
                largest.slice = kind->gpus.of[j].type;
            else
                largest.whole_gpu = kind->gpus.of[j].type;
        }
    }
    return largest;
}

/* Where memory is not handed out, Slurm compares only a request per node with RealMemory. */
static bool is_memory(const struct check *check, enum field field)
{
    return field == FIELD_MEMORY ||
           (fields[field].type == TYPE_SIZE && !check->facts->cluster->ignores_memory);
}

static bool gives_memory(const struct check *check, const GArray *values)
{
    for (guint i = 0; i < values->len; i++) {
        const struct field_value *value = &g_array_index(values, struct field_value, i);
        if (is_memory(check, value->field) && value->number > DEFAULT_REAL_MEMORY)
            return true;
    }
    return false;
}

/* The rule's key that makes jobs ask for memory, or NULL. */
static const char *memory_key(const struct check *check, const struct rule *rule)
{
    for (guint i = 0; i < rule->required->len; i++)
        if (g_array_index(rule->required, enum field, i) == FIELD_MEMORY)
            return "require";
    for (guint i = 0; i < rule->minima->len; i++) {
        const struct bound *bound = &g_array_index(rule->minima, struct bound, i);
        if (is_memory(check, bound->field) && bound->limit > DEFAULT_REAL_MEMORY)
            return "min";
    }
    if (gives_memory(check, rule->defaults))
        return "default";
    if (gives_memory(check, rule->sets))
        return "set";
    return NULL;
}

static bool asks_at_least(const GArray *condition, enum field field, int64_t amount)
{
    const struct clause *clause = condition_clause(condition, field);
    return clause && clause->min >= amount;
}

/* Whether every job of the selector needs more than any node of the partition has. */
static bool never_fits(const struct selector *selector, const struct largest *largest)
{
    for (guint i = 0; selector->when && i < selector->when->len; i++) {
        const GArray *condition = selector->when->pdata[i];
        bool needs_gpus =
            asks_at_least(condition, FIELD_GPUS, 1) || condition_clause(condition, FIELD_GPU_TYPE);
        if (!(needs_gpus && !largest->gpus) &&
            !(asks_at_least(condition, FIELD_MIG, 1) && !largest->slice) &&
            !asks_at_least(condition, FIELD_MEMORY, largest->memory + 1))
            return false;
    }
    return selector->when != NULL;
}

static void check_memory(struct check *check, const struct partition *partition,
                         const struct largest *largest)
{
    if (!partition->nodes || largest->memory > DEFAULT_REAL_MEMORY)
        return;
    for (guint i = 0; i < check->policy->rules->len; i++) {
        const struct rule *rule = check->policy->rules->pdata[i];
        const char *key = memory_key(check, rule);
        if (key && may_match_in(&rule->selector, partition->name) &&
            !never_fits(&rule->selector, largest))
            check_add(check, check_lines(check, !rule->audit),
                      "rules[%u].%s: makes jobs ask for memory, but the nodes of the partition %s "
                      "have no RealMemory, so Slurm gives each 1 MB and the jobs would be refused. "
                      "Set RealMemory in slurm.conf.",
                      i, key, partition->name);
    }
}

/* Whether some rule moves jobs that name the partition to `route`. */
static bool is_overridden(const struct policy *policy, const char *partition, const char *route)
{
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        if (rule->override && !strcmp(rule->route, route) &&
            may_match_in(&rule->selector, partition))
            return true;
    }
    return false;
}

/* Workflow tools name the default partition for each job, and so pass by a plain route. */
static void check_routes(struct check *check, const struct partition *partition,
                         const struct largest *largest)
{
    for (guint i = 0; partition->nodes && i < check->policy->rules->len; i++) {
        const struct rule *rule = check->policy->rules->pdata[i];
        if (!rule->route || rule->override || !may_match_in(&rule->selector, partition->name) ||
            !never_fits(&rule->selector, largest) ||
            is_overridden(check->policy, partition->name, rule->route))
            continue;
        /* Slices are a niche that users ask for by name, so for them this is only advice. */
        GPtrArray *lines = check->warnings;
        if (asks_at_least(rule->selector.when->pdata[0], FIELD_MIG, 1))
            lines = check->notes;
        check_add(check, lines,
                  "rules[%u].route: a job that names the default partition, as Snakemake's do, is "
                  "refused and not routed. To route it too, add \"partition\": \"%s\" under "
                  "\"when\", and \"override\": true to the rule.",
                  i, partition->name);
    }
}

static void check_demotions(struct check *check, const struct partition *partition)
{
    for (guint i = 0; i < check->policy->allocations->len; i++) {
        const struct allocation *allocation = check->policy->allocations->pdata[i];
        if (g_hash_table_contains(allocation->demote_to, partition->name) &&
            !may_match_in(&allocation->selector, partition->name))
            check_add(check, check->warnings,
                      "allocations[%u].demote_to: no job in %s draws on this allocation, so none "
                      "is moved.",
                      i, partition->name);
    }
}

/* The gate reckons a job's cost at its time limit. */
static void check_overruns(struct check *check)
{
    const GPtrArray *partitions = check->facts->cluster->partitions;
    for (guint i = 0; i < check->policy->allocations->len; i++) {
        const struct allocation *allocation = check->policy->allocations->pdata[i];
        const struct partition *lenient = NULL;
        for (guint p = 0; !lenient && p < partitions->len; p++) {
            const struct partition *partition = partitions->pdata[p];
            if (partition->overruns && may_match_in(&allocation->selector, partition->name))
                lenient = partition;
        }
        if (lenient && !allocation->audit && allocation->exhausted != EXHAUSTED_DEMOTE)
            check_add(check, check->warnings,
                      "allocations[%u]: can be overspent, as OverTimeLimit lets jobs in the "
                      "partition %s run past their time limits. That time is charged. Set "
                      "OverTimeLimit=0 to rule it out.",
                      i, lenient->name);
    }
}

void check_partitions(struct check *check)
{
    const struct cluster *cluster = check->facts->cluster;
    check_overruns(check);
    for (guint i = 0; i < cluster->partitions->len; i++) {
        const struct partition *partition = cluster->partitions->pdata[i];
        struct largest largest = largest_in(check, partition);
        check_memory(check, partition, &largest);
        check_demotions(check, partition);
        if (partition == cluster->default_partition)
            check_routes(check, partition, &largest);
        if (largest.whole_gpu && largest.slice)
            add_line(check->warnings,
                     "%s: the partition %s mixes whole GPUs with MIG slices (%s), so a job that "
                     "names no type may get a slice. Give the slices a partition of their own.",
                     check->facts->conf_path, partition->name, largest.slice);
    }
}
