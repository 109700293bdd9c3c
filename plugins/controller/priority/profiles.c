/* What the priority formula needs of each queued job. */
#include "plugins/controller/priority/profiles.h"

#include <string.h>

#include "lib/priority/formula.h"
#include "plugins/controller/runtime/walk.h"
#include "plugins/controller/runtime/worker.h"

/* Growing or pruning one table of a long queue would hold the state for too long. Neighbours in the
 * queue share a table, for the cache's sake. */
#define TABLES 32
#define NEIGHBOURS 256

static GHashTable *tables[TABLES]; /* job id -> struct profile */
static GHashTable *payers;         /* a set of struct payer */
static size_t count;
static unsigned last_pruned; /* a new profile counts as seen by the next pruning */

static guint payer_hash(const void *key)
{
    const struct payer *payer = key;
    return g_direct_hash(payer->owner) + g_str_hash(payer->account);
}

static gboolean payers_equal(const void *left, const void *right)
{
    const struct payer *a = left;
    const struct payer *b = right;
    return a->owner == b->owner && !strcmp(a->account, b->account) &&
           a->allocation_count == b->allocation_count &&
           !memcmp(a->allocations, b->allocations, a->allocation_count * sizeof *a->allocations);
}

/* `facts` is NULL for a job with no partition. */
static struct payer *payer_ref(const struct policy *policy, const struct job *job,
                               const struct identity *owner, const struct job_facts *facts)
{
    g_autofree struct payer *wanted =
        g_malloc(sizeof *wanted + policy->allocations->len * sizeof *wanted->allocations);
    *wanted =
        (struct payer){.generation = state.generation, .owner = owner, .account = job->account};
    for (guint i = 0; facts && i < policy->allocations->len; i++)
        if (selector_matches(&((struct allocation *)policy->allocations->pdata[i])->selector,
                             facts))
            wanted->allocations[wanted->allocation_count++] = (guint16)i;

    if (!payers)
        payers = g_hash_table_new(payer_hash, payers_equal);
    struct payer *payer = g_hash_table_lookup(payers, wanted);
    /* An outdated one gives up its place. Were the table to double at each reload, realloc could
     * take 25 ms, under the locks, to tidy what Slurm's threads have freed. */
    if (!payer || payer->generation != state.generation) {
        payer = g_steal_pointer(&wanted);
        payer->account = g_strdup(job->account);
        payer->shares = user_shares(&policy->priority, job->user);
        g_hash_table_add(payers, payer);
    }
    payer->references++;
    return payer;
}

static void profile_destroy(void *profile)
{
    struct payer *payer = ((struct profile *)profile)->payer;
    if (!--payer->references) {
        if (g_hash_table_lookup(payers, payer) == payer)
            g_hash_table_remove(payers, payer);
        g_free(payer->account);
        g_free(payer);
    }
    g_free(profile);
    count--;
}

static GHashTable *table_of(uint32_t job_id)
{
    GHashTable **table = &tables[job_id / NEIGHBOURS % TABLES];
    if (!*table)
        *table = g_hash_table_new_full(NULL, NULL, NULL, profile_destroy);
    return *table;
}

struct profile *profile_find(uint32_t job_id)
{
    struct profile *profile = g_hash_table_lookup(table_of(job_id), GUINT_TO_POINTER(job_id));
    if (!profile || profile->payer->generation != state.generation ||
        profile->payer->owner->replaced)
        return NULL;
    return profile;
}

struct profile *profile_make(const struct context *context, const struct job *job,
                             const struct identity *owner)
{
    const struct policy *policy = context->policy;
    struct profile *profile = g_new(struct profile, 1);
    *profile = (struct profile){.time = UNLIMITED, .seen = last_pruned + 1};
    struct estimate estimate;
    g_autoptr(GPtrArray) partitions = job_partitions(job, context->cluster);
    if (partitions->len) {
        job_estimate(job, context->cluster, partitions->pdata[0], policy, &estimate);
        profile->size = size_factor(&policy->priority, context->cluster, &estimate.least);
        profile->time = estimate.facts.time;
    }
    profile->payer = payer_ref(policy, job, owner, partitions->len ? &estimate.facts : NULL);
    g_hash_table_insert(table_of(job->id), GUINT_TO_POINTER(job->id), profile);
    count++;
    return profile;
}

static gboolean is_unseen(void *job_id, void *profile, void *seen)
{
    (void)job_id;
    return ((struct profile *)profile)->seen < *(unsigned *)seen;
}

void profiles_prune(unsigned seen, size_t kept)
{
    for (int i = 0; i < TABLES; i++) {
        state_lock(TASK_UPKEEP, NULL);
        last_pruned = seen;
        bool needed = count > kept;
        if (needed && tables[i])
            g_hash_table_foreach_remove(tables[i], is_unseen, &seen);
        state_leave();
        if (!needed)
            return;
        rest(PAUSE_MS);
    }
}
