/* What the priority formula needs of each queued job, and a job's points from that. */
#include "lib/priority/inputs.h"

#include <string.h>

#include "lib/accounting/meter.h"

#define NEIGHBOURS 256 /* so many jobs in a row share a part, for the processor's cache */

static guint owner_hash(const void *key)
{
    const struct priority_owner *owner = key;
    return g_direct_hash(owner->identity) + g_str_hash(owner->account);
}

static gboolean owners_equal(const void *left, const void *right)
{
    const struct priority_owner *a = left;
    const struct priority_owner *b = right;
    return a->identity == b->identity && !strcmp(a->account, b->account) &&
           a->allocation_count == b->allocation_count &&
           !memcmp(a->allocations, b->allocations, a->allocation_count * sizeof *a->allocations);
}

/* `facts` is NULL for a job with no partition. */
static struct priority_owner *owner_ref(struct priority_cache *cache, const struct context *context,
                                        const struct job *job, const struct identity *identity,
                                        const struct job_facts *facts)
{
    const GPtrArray *allocations = context->policy->allocations;
    g_autofree struct priority_owner *wanted =
        g_malloc(sizeof *wanted + allocations->len * sizeof *wanted->allocations);
    *wanted = (struct priority_owner){
        .generation = context->generation, .identity = identity, .account = job->account};
    for (guint i = 0; facts && i < allocations->len; i++) {
        const struct allocation *allocation = allocations->pdata[i];
        if (selector_matches(&allocation->selector, facts))
            wanted->allocations[wanted->allocation_count++] = (guint16)i;
    }

    if (!cache->owners)
        cache->owners = g_hash_table_new(owner_hash, owners_equal);
    struct priority_owner *owner = g_hash_table_lookup(cache->owners, wanted);
    /* An outdated one gives up its place. Were the table to double at each reload, realloc could
     * take 25 ms, under the locks, to tidy what Slurm's threads have freed. */
    if (!owner || owner->generation != context->generation) {
        owner = g_steal_pointer(&wanted);
        owner->account = g_strdup(job->account);
        owner->shares = user_shares(&context->policy->priority, job->user);
        g_hash_table_add(cache->owners, owner);
    }
    owner->references++;
    return owner;
}

static void owner_unref(struct priority_cache *cache, struct priority_owner *owner)
{
    if (--owner->references)
        return;
    if (g_hash_table_lookup(cache->owners, owner) == owner)
        g_hash_table_remove(cache->owners, owner);
    g_free(owner->account);
    g_free(owner);
}

static GHashTable *part_of(struct priority_cache *cache, uint32_t job_id)
{
    GHashTable **part = &cache->parts[job_id / NEIGHBOURS % PRIORITY_CACHE_PARTS];
    if (!*part)
        *part = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return *part;
}

struct priority_inputs *priority_cache_find(struct priority_cache *cache,
                                            const struct context *context, uint32_t job_id)
{
    struct priority_inputs *inputs =
        g_hash_table_lookup(part_of(cache, job_id), GUINT_TO_POINTER(job_id));
    if (!inputs || inputs->owner->generation != context->generation ||
        inputs->owner->identity->replaced)
        return NULL;
    return inputs;
}

void priority_cache_prefetch(struct priority_cache *cache, uint32_t job_id)
{
    __builtin_prefetch(g_hash_table_lookup(part_of(cache, job_id), GUINT_TO_POINTER(job_id)));
}

struct priority_inputs *priority_cache_add(struct priority_cache *cache,
                                           const struct context *context, const struct job *job,
                                           const struct identity *identity)
{
    struct priority_inputs made = {.time = UNLIMITED, .pass = cache->last_pruned + 1};
    struct estimate estimate;
    const struct job_facts *facts = NULL;
    const struct partition *partition = job_first_partition(job, context->cluster);
    if (partition) {
        context_estimate(context, job, partition, &estimate);
        facts = &estimate.facts;
        made.size = size_factor(&context->policy->priority, context->cluster, &estimate.least);
        made.time = facts->time;
    }
    made.owner = owner_ref(cache, context, job, identity, facts);

    GHashTable *part = part_of(cache, job->id);
    struct priority_inputs *inputs = g_hash_table_lookup(part, GUINT_TO_POINTER(job->id));
    if (inputs) {
        owner_unref(cache, inputs->owner);
    } else {
        inputs = g_new(struct priority_inputs, 1);
        g_hash_table_insert(part, GUINT_TO_POINTER(job->id), inputs);
        cache->count++;
    }
    *inputs = made;
    return inputs;
}

/* Drops the entries that no pass from that number on has seen. `part` may be NULL. */
static void drop_unseen(struct priority_cache *cache, GHashTable *part, unsigned pass)
{
    if (!part)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, part);
    for (struct priority_inputs *inputs; g_hash_table_iter_next(&each, NULL, (void **)&inputs);) {
        if (inputs->pass >= pass)
            continue;
        owner_unref(cache, inputs->owner);
        g_hash_table_iter_remove(&each);
        cache->count--;
    }
}

bool priority_cache_prune(struct priority_cache *cache, const struct priority_pass *pass, int part)
{
    cache->last_pruned = pass->number;
    if (cache->count <= pass->jobs)
        return false;
    drop_unseen(cache, cache->parts[part], pass->number);
    return true;
}

void priority_cache_clear(struct priority_cache *cache)
{
    for (int part = 0; part < PRIORITY_CACHE_PARTS; part++) {
        drop_unseen(cache, cache->parts[part], G_MAXUINT);
        g_clear_pointer(&cache->parts[part], g_hash_table_unref);
    }
    g_clear_pointer(&cache->owners, g_hash_table_unref);
}

struct period priority_period(const struct context *context)
{
    /* The table has it worked out already. */
    struct period period;
    if (context->meter && context->meter->totals->overall &&
        usage_table_period(context->meter->totals->overall, context->now, &period))
        return period;
    return period_at(context->policy->zone, context->policy->priority.period, context->now);
}

static void look_up_usage(const struct context *context, struct priority_owner *owner)
{
    const struct usage_source *source = context->usage_source;
    owner->usage = source->usage(source->user_data, owner->identity->name, context->now);
    owner->standing = account_standing(context, owner->account);
    for (guint i = 0; i < owner->allocation_count; i++)
        standing_count(&owner->standing, context,
                       context->policy->allocations->pdata[owner->allocations[i]], owner->account);
}

static struct candidate candidate_of(const struct priority_inputs *inputs, time_t eligible_since,
                                     time_t now)
{
    struct candidate candidate = {
        .usage = inputs->owner->usage,
        .shares = inputs->owner->shares,
        .standing = inputs->owner->standing,
        .size = inputs->size,
        .time = inputs->time,
        .extra = inputs->extra,
    };
    if (eligible_since)
        candidate.eligible = MAX(now - eligible_since, 0);
    return candidate;
}

void priority_pass_see(struct priority_pass *pass, struct priority_inputs *inputs)
{
    inputs->pass = pass->number;
    pass->jobs++;
}

int64_t priority_pass_points(const struct context *context, struct priority_pass *pass,
                             const struct priority_inputs *inputs, time_t eligible_since)
{
    const struct priority_policy *policy = &context->policy->priority;
    if (pass->now != context->now || pass->generation != context->generation) {
        pass->now = context->now;
        pass->generation = context->generation;
        pass->half = half_usage(context->policy, context->cluster, priority_period(context));
    }
    if (inputs->owner->pass != pass->number) {
        inputs->owner->pass = pass->number;
        look_up_usage(context, inputs->owner);
    }
    struct candidate candidate = candidate_of(inputs, eligible_since, context->now);
    return priority_score(policy, pass->half, &candidate).points;
}

struct rating priority_rate(const struct context *context, const struct priority_inputs *inputs,
                            time_t eligible_since)
{
    const struct priority_policy *policy = &context->policy->priority;
    look_up_usage(context, inputs->owner);
    struct rating rating = {.candidate = candidate_of(inputs, eligible_since, context->now),
                            .period = priority_period(context)};
    rating.half = half_usage(context->policy, context->cluster, rating.period);
    rating.score = priority_score(policy, rating.half, &rating.candidate);
    return rating;
}
