/* Finds entries of a unit's charge that price no job, and ways for jobs to run free. */
#include "lib/check/parts.h"
#include "lib/policy/formula.h"

static const struct tariff *tariff_at(const struct unit *unit, guint index)
{
    return unit->tariffs->pdata[index];
}

static void check_tariff(struct check *check, const struct unit *unit, guint index)
{
    const struct tariff *tariff = tariff_at(unit, index);
    guint first = 0;
    while (!selector_covers(check, &tariff_at(unit, first)->selector, &tariff->selector))
        first++;
    if (first < index)
        check_add(check, check->warnings,
                  "units.%s.charge[%u]: is never used, as charge[%u] matches its jobs first. Put "
                  "the narrower entry above the wider one.",
                  unit->key, index, first);
    const struct cluster *cluster = check->facts->cluster;
    if (cluster && cluster->ignores_memory && formula_uses(tariff->per_hour, TOTAL_MEMORY_GB))
        check_add(check, check->warnings,
                  "units.%s.charge[%u].per_hour: charges for memory, but Slurm does not hand "
                  "memory out, so a job can use more than it pays for. Use CR_Core_Memory, or the "
                  "like, in SelectTypeParameters.",
                  unit->key, index);
}

static bool may_charge_in(const struct unit *unit, const char *partition)
{
    for (guint i = 0; unit->tariffs && i < unit->tariffs->len; i++)
        if (may_match_in(&tariff_at(unit, i)->selector, partition))
            return true;
    return !unit->tariffs;
}

/* `limited` has a bit for each unit that each allocation limits. */
static void check_free_partition(struct check *check, const guint *limited, const char *partition)
{
    const struct policy *policy = check->policy;
    guint binding = 0;
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (may_match_in(&allocation->selector, partition))
            binding |= limited[i];
    }
    const char *key = NULL;
    for (int unit = 0; unit < policy->units.count; unit++) {
        if (!(binding & 1U << unit))
            continue;
        if (may_charge_in(&policy->units.of[unit], partition))
            return;
        key = policy->units.of[unit].key;
    }
    if (key)
        check_add(check, check->warnings,
                  "units.%s.charge: has no entry for the partition %s, so no allocation limits "
                  "the jobs there. Add one, with \"per_hour\": 0 if they are meant to be free.",
                  key, partition);
}

static void check_free_partitions(struct check *check)
{
    const struct policy *policy = check->policy;
    g_autofree guint *limited = g_new0(guint, policy->allocations->len);
    for (guint i = 0; i < policy->allocations->len; i++)
        for (int unit = 0; unit < policy->units.count; unit++)
            if (allocation_limits(policy->allocations->pdata[i], unit))
                limited[i] |= 1U << unit;
    const GPtrArray *partitions = check->facts->cluster->partitions;
    for (guint i = 0; i < partitions->len; i++)
        check_free_partition(check, limited,
                             ((const struct partition *)partitions->pdata[i])->name);
}

static void check_refunds(struct check *check)
{
    static const enum end_state by_choice[] = {END_COMPLETED, END_FAILED,        END_CANCELLED,
                                               END_TIMEOUT,   END_OUT_OF_MEMORY, END_REQUEUED};
    for (size_t i = 0; i < G_N_ELEMENTS(by_choice); i++)
        if (check->policy->refunds[by_choice[i]])
            check_add(check, check->warnings,
                      "refund_states: any user can make a job end as %s once its work is done, and "
                      "so pay nothing. Refund such jobs one by one, with sitepolicy refund.",
                      end_state_names[by_choice[i]]);
}

void check_units(struct check *check)
{
    const struct units *units = &check->policy->units;
    for (int unit = UNITS_BUILT_IN; unit < units->count; unit++)
        for (guint i = 0; i < units->of[unit].tariffs->len; i++)
            check_tariff(check, &units->of[unit], i);
    if (check->facts->cluster && units->count > UNITS_BUILT_IN)
        check_free_partitions(check);
    check_refunds(check);
}
