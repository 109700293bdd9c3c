/* Finds what is lost, or starts afresh, when this policy replaces the one in force. */
#include "lib/check/parts.h"

/* The name of an earlier allocation that carried, and that none answers to now; or NULL. */
static const char *dropped_carrier(const struct check *check)
{
    const json_t *list = json_object_get(check->facts->earlier, "allocations");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        const char *name = json_string_value(json_object_get(entry, "name"));
        bool carried = json_object_get(entry, "carry_over") || json_object_get(entry, "borrow");
        if (name && carried && !policy_allocation_ever_called(check->policy, name))
            return name;
    }
    return NULL;
}

static bool is_new(const struct check *check, const struct allocation *allocation)
{
    for (GStrv name = allocation->was; *name; name++)
        if (facts_earlier_allocation(check->facts, *name))
            return false;
    return !facts_earlier_allocation(check->facts, allocation->name);
}

void check_edits(struct check *check)
{
    const struct policy *policy = check->policy;
    const char *dropped = dropped_carrier(check);
    for (guint i = 0; dropped && i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation_carries(allocation) && is_new(check, allocation))
            check_add(check, check->warnings,
                      "allocations[%u].name: is new, so what accounts carried over or borrowed "
                      "under \"%s\" is dropped. To keep it, add \"was\": [\"%s\"].",
                      i, dropped, dropped);
    }
    const json_t *earlier_units = json_object_get(check->facts->earlier, "units");
    for (int unit = UNITS_BUILT_IN; unit < policy->units.count; unit++)
        if (!json_object_get(earlier_units, policy->units.of[unit].key))
            check_add(check, check->notes,
                      "units.%s: is new, so past runs have cost none of it. To charge them, run "
                      "sitepolicy reprice once the policy is in force.",
                      policy->units.of[unit].key);
}
