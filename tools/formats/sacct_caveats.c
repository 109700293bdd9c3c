/* Works out which of a policy's rules turn on what sacct's output cannot tell. */
#include "tools/formats/sacct_caveats.h"

#include "lib/util/text.h"
#include "tools/formats/sacct_fields.h"

#define FIELD_BIT(field) (UINT64_C(1) << (field))

/* The fields of which this file says nothing at all. */
static uint64_t unknown_fields(const struct sacct_reader *sacct)
{
    uint64_t unknown = 0;
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        struct sacct_source source = sacct_source_of(field);
        bool lacks_column = source.kind == SOURCE_COLUMN && !sacct_has(sacct, source.column) &&
                            !sacct_has(sacct, source.alternative);
        if (lacks_column || source.kind == SOURCE_NONE)
            unknown |= FIELD_BIT(field);
    }
    return unknown;
}

/* `items` holds structures that begin with a field. */
static uint64_t fields_in(GArray *items)
{
    uint64_t found = 0;
    for (guint i = 0; i < items->len; i++)
        found |= FIELD_BIT(*(enum field *)(items->data + i * g_array_get_element_size(items)));
    return found;
}

static uint64_t unsure_fields(const struct rule *rule, uint64_t unknown)
{
    /* sacct shows a value for these whether or not the user gave one. */
    static const uint64_t filled_in =
        FIELD_BIT(FIELD_ACCOUNT) | FIELD_BIT(FIELD_PARTITION) | FIELD_BIT(FIELD_QOS) |
        FIELD_BIT(FIELD_TIME) | FIELD_BIT(FIELD_NODES) | FIELD_BIT(FIELD_CPUS) |
        FIELD_BIT(FIELD_MEMORY) | FIELD_BIT(FIELD_MEMORY_PER_CPU) |
        FIELD_BIT(FIELD_MEMORY_PER_GPU) | FIELD_BIT(FIELD_GPU_TYPE) | FIELD_BIT(FIELD_CPUS_PER_GPU);
    uint64_t stated =
        fields_in(rule->defaults) | fields_in(rule->required) | fields_in(rule->forbidden);
    if (rule->route)
        stated |= FIELD_BIT(FIELD_PARTITION);
    uint64_t used = fields_in(rule->sets) | fields_in(rule->appends) | fields_in(rule->minima) |
                    fields_in(rule->maxima);
    const GPtrArray *const lists[] = {rule->selector.when, rule->selector.unless};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; lists[i] && j < lists[i]->len; j++)
            used |= fields_in(lists[i]->pdata[j]);
    return (stated & filled_in) | ((stated | used) & unknown);
}

void sacct_unsure_rules(const struct sacct_reader *sacct, const struct policy *policy,
                        GPtrArray *lines)
{
    uint64_t unknown = unknown_fields(sacct);
    for (guint i = 0; i < policy->rules->len; i++) {
        const struct rule *rule = policy->rules->pdata[i];
        uint64_t unsure = unsure_fields(rule, unknown);
        g_autoptr(GString) names = g_string_new(NULL);
        for (enum field field = 0; field < FIELD_COUNT; field++) {
            if (!(unsure & FIELD_BIT(field)))
                continue;
            append_separated(names, ", ", fields[field].name);
        }
        if (unsure)
            add_line(lines, "So the count for the rule \"%s\" is unsure, as it turns on: %s.",
                     rule->name, names->str);
    }
}

void sacct_caveats(const struct sacct_reader *sacct, const struct policy *policy, GPtrArray *lines)
{
    add_line(lines, "sacct does not tell a value that the user gave from Slurm's default. Each "
                    "counts as given, except the default partition and the QOS normal.");
    add_line(lines,
             "sacct does not show interactive jobs, --exclusive, --begin, our submit options, jobs "
             "that were refused, or GPUs and types missing from AccountingStorageTRES. "
             "Groups are today's.");
    sacct_unsure_rules(sacct, policy, lines);
    if (policy->allocations->len && !sacct_has(sacct, SACCT_START))
        add_line(lines, "The file has no column Start, so no hours were counted.");
    else if (policy->allocations->len)
        add_line(lines, "Hours are counted as the jobs really ran, without those that a rule or a "
                        "cap refuses, and without grants.");
}
