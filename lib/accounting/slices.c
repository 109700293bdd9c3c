/* This cluster's slices of the shared allocations, found by account. */
#include "lib/accounting/slices.h"

#include <math.h>
#include <string.h>

#include "lib/util/text.h"

struct entry {
    const char *allocation, *account, *member;
    time_t period_start;
    struct slice slice;
};

struct slices {
    int references;
    struct policy *policy;
    GHashTable *entries; /* a set of struct entry */
    struct slice empty;
    struct ledger_sync source; /* its id is NULL if there is none */
};

static guint entry_hash(const void *data)
{
    const struct entry *entry = data;
    return g_str_hash(entry->account) * 8191 + g_str_hash(entry->member) +
           (guint)entry->period_start;
}

/* The gate mostly asks with the very texts that an entry has. */
static bool same_text(const char *a, const char *b)
{
    return a == b || (*a == *b && (!*a || !strcmp(a, b)));
}

static gboolean entry_equal(const void *one, const void *other)
{
    const struct entry *a = one;
    const struct entry *b = other;
    return a->period_start == b->period_start && !strcmp(a->account, b->account) &&
           same_text(a->member, b->member) && same_text(a->allocation, b->allocation);
}

static struct slice *open_slice(struct slices *slices, const struct allocation *allocation,
                                const struct figure_id *id)
{
    struct entry key = {allocation->name, id->account, id->member, id->period.start, slices->empty};
    struct entry *entry = g_hash_table_lookup(slices->entries, &key);
    if (!entry) {
        entry = g_new(struct entry, 1);
        *entry = key;
        g_hash_table_add(slices->entries, entry);
    }
    return &entry->slice;
}

static void add(struct slices *slices, const struct ledger_slice *stored)
{
    const struct figure_id *id = &stored->id;
    const struct allocation *allocation = policy_shared_allocation(slices->policy, id->allocation);
    int unit = unit_with_key(&slices->policy->units, id->unit);
    if (!allocation || unit < 0)
        return;
    struct slice *slice = open_slice(slices, allocation, id);
    slice->limits_members |= stored->elsewhere.limits_members;
    slice->size.of[unit] = stored->size;
    slice->figures.of[unit] = stored->elsewhere.figure;
    slice->granted.of[unit] = stored->elsewhere.granted;
    slice->used.of[unit] = stored->elsewhere.used;
    slice->committed.of[unit] = stored->elsewhere.committed;
}

struct slices *slices_create(const struct policy *policy, const struct ledger_sync *sync)
{
    struct slices *slices = g_new(struct slices, 1);
    *slices = (struct slices){
        .references = 1,
        .policy = policy_ref(policy),
        .entries = g_hash_table_new_full(entry_hash, entry_equal, g_free, NULL),
        .empty = {.figures = amounts_all(INFINITY)},
    };
    if (!sync)
        return slices;
    for (guint i = 0; i < sync->slices->len; i++)
        add(slices, &g_array_index(sync->slices, struct ledger_slice, i));
    slices->source = *sync;
    slices->source.peers = g_array_ref(sync->peers);
    slices->source.slices = NULL;
    return slices;
}

struct slices *slices_ref(struct slices *slices)
{
    if (slices)
        g_atomic_int_inc(&slices->references);
    return slices;
}

void slices_unref(struct slices *slices)
{
    if (!slices || !g_atomic_int_dec_and_test(&slices->references))
        return;
    g_hash_table_unref(slices->entries);
    ledger_sync_clear(&slices->source);
    policy_unref(slices->policy);
    g_free(slices);
}

bool slices_fit(const struct slices *slices, const struct policy *policy)
{
    return units_alike(&slices->policy->units, &policy->units);
}

bool slices_are_from(const struct slices *slices, const struct policy *policy,
                     const struct ledger_sync *sync)
{
    const struct ledger_sync *source = &slices->source;
    return slices->policy == policy && source->id == sync->id && source->serial == sync->serial &&
           source->copied == sync->copied;
}

const struct ledger_sync *slices_source(const struct slices *slices)
{
    if (!slices->source.id)
        return NULL;
    return &slices->source;
}

const struct slice *slices_find(const struct slices *slices, const struct allocation *allocation,
                                const char *account, const char *member, time_t period_start)
{
    struct entry key; /* its slice is too large to clear for each decision */
    key.allocation = allocation->name;
    key.account = or_empty(account);
    key.member = or_empty(member);
    key.period_start = period_start;
    const struct entry *entry = g_hash_table_lookup(slices->entries, &key);
    if (!entry)
        return &slices->empty;
    return &entry->slice;
}

const char *shared_scope(const struct policy *policy)
{
    g_autoptr(GString) scope = g_string_new(NULL);
    for (guint i = 0; i < policy->allocations->len; i++) {
        const struct allocation *allocation = policy->allocations->pdata[i];
        if (allocation->shared)
            g_string_append_printf(scope, "allocation %s\n", allocation->name);
    }
    for (int unit = 0; unit < policy->units.count; unit++)
        g_string_append_printf(scope, "unit %s\n", policy->units.of[unit].key);
    return g_intern_string(scope->str);
}

bool allocation_needs_slices(const struct allocation *allocation)
{
    return allocation->shared && !allocation->audit && allocation->exhausted != EXHAUSTED_DEMOTE;
}
