/* What is known of the cluster that a policy is checked against. */
#include "lib/check/facts.h"

#include "lib/util/text.h"

void facts_read_earlier_policy(struct cluster_facts *facts, const struct source *file)
{
    facts->earlier = json_loadb(file->text, file->length, 0, NULL);
}

const json_t *facts_earlier_allocation(const struct cluster_facts *facts, const char *name)
{
    const json_t *list = json_object_get(facts->earlier, "allocations");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        if (!g_strcmp0(json_string_value(json_object_get(entry, "name")), name))
            return entry;
    }
    return NULL;
}

const char *facts_setting(const struct cluster_facts *facts, const char *key)
{
    return or_empty(g_hash_table_lookup(facts->settings, key));
}

void facts_clear(struct cluster_facts *facts)
{
    g_clear_pointer(&facts->qos, g_ptr_array_unref);
    g_clear_pointer(&facts->reservations, g_ptr_array_unref);
    g_clear_pointer(&facts->live_gpu_types, g_ptr_array_unref);
    g_clear_pointer(&facts->grants, g_ptr_array_unref);
    g_clear_pointer(&facts->earlier, json_decref);
}
