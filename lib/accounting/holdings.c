/* What each user and account holds at once, against each cap of one policy. */
#include "lib/accounting/holdings.h"

struct holder {
    struct load held;
    GHashTable *nodes;  /* name -> how many of its jobs are there; only under a cap on nodes */
    GHashTable *shares; /* a claim's `size` -> struct held_share; may be NULL */
    uint64_t version;
};

struct holdings {
    const struct policy *policy;
    bool keeps_shares;
    uint64_t changes;
    GHashTable *users;     /* name -> struct holding */
    GHashTable *holders[]; /* for each cap: name -> struct holder */
};

static void holder_destroy(void *data)
{
    struct holder *holder = data;
    g_clear_pointer(&holder->nodes, g_hash_table_unref);
    g_clear_pointer(&holder->shares, g_hash_table_unref);
    g_free(holder);
}

struct holdings *holdings_create(const struct policy *policy)
{
    struct holdings *holdings =
        g_malloc(sizeof *holdings + policy->caps->len * sizeof(GHashTable *));
    holdings->policy = policy;
    holdings->keeps_shares = policy_is_ordered(policy);
    holdings->changes = 0;
    holdings->users = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < policy->caps->len; i++)
        holdings->holders[i] =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, holder_destroy);
    return holdings;
}

void holdings_destroy(struct holdings *holdings)
{
    if (!holdings)
        return;
    g_hash_table_unref(holdings->users);
    for (guint i = 0; i < holdings->policy->caps->len; i++)
        g_hash_table_unref(holdings->holders[i]);
    g_free(holdings);
}

static void count_for_user(GHashTable *users, const struct claim *claim, int sign)
{
    struct holding *holding = g_hash_table_lookup(users, claim->facts->user);
    if (!holding) {
        holding = g_new0(struct holding, 1);
        g_hash_table_insert(users, g_strdup(claim->facts->user), holding);
    }
    holding->jobs += sign;
    holding->nodes += sign * claim->size->nodes;
    holding->cpus += sign * claim->size->cpus;
    holding->gpus += sign * gpu_list_rounded(&claim->size->gpus);
    if (!holding->jobs)
        g_hash_table_remove(users, claim->facts->user);
}

static void count_nodes(struct holder *holder, GStrv nodes, int sign)
{
    if (!holder->nodes)
        holder->nodes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (; nodes && *nodes; nodes++) {
        int *jobs = g_hash_table_lookup(holder->nodes, *nodes);
        if (!jobs) {
            jobs = g_new0(int, 1);
            g_hash_table_insert(holder->nodes, g_strdup(*nodes), jobs);
        }
        *jobs += sign;
        if (!*jobs)
            g_hash_table_remove(holder->nodes, *nodes);
    }
    holder->held.of[CAP_NODES] = g_hash_table_size(holder->nodes);
}

/* A run that is about to shrink has two claims, so it is the size that tells shares apart. */
static void count_share(struct holder *holder, const struct claim *claim, const struct load *load,
                        int sign)
{
    if (!holder->shares)
        holder->shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (sign < 0) {
        g_hash_table_remove(holder->shares, claim->size);
        return;
    }
    struct held_share *share = g_new(struct held_share, 1);
    *share = (struct held_share){claim->run, claim->nodes, *load};
    g_hash_table_insert(holder->shares, (void *)claim->size, share);
}

void holdings_count(struct holdings *holdings, const struct claim *claim, int sign)
{
    count_for_user(holdings->users, claim, sign);
    for (guint i = 0; i < holdings->policy->caps->len; i++) {
        const struct cap *cap = holdings->policy->caps->pdata[i];
        const char *name = cap_holder(cap, claim->facts);
        if (!name)
            continue;
        struct holder *holder = g_hash_table_lookup(holdings->holders[i], name);
        if (!holder) {
            holder = g_new0(struct holder, 1);
            g_hash_table_insert(holdings->holders[i], g_strdup(name), holder);
        }
        struct load load = cap_load(holdings->policy, cap, claim->estimate, claim->size);
        load_add(&holder->held, &load, sign);
        if (cap->limits[CAP_NODES])
            count_nodes(holder, claim->nodes, sign);
        if (holdings->keeps_shares && claim->run)
            count_share(holder, claim, &load, sign);
        holder->version = ++holdings->changes;
        if (holder->held.of[CAP_JOBS] == 0)
            g_hash_table_remove(holdings->holders[i], name);
    }
}

struct holding holdings_of_user(const struct holdings *holdings, const char *user)
{
    const struct holding *holding = g_hash_table_lookup(holdings->users, user);
    if (!holding)
        return (struct holding){0};
    return *holding;
}

struct load holdings_held(const struct holdings *holdings, guint cap, const char *holder)
{
    const struct holder *found = g_hash_table_lookup(holdings->holders[cap], holder);
    if (!found)
        return (struct load){0};
    return found->held;
}

int64_t holdings_nodes_held(const struct holdings *holdings, guint cap, const char *holder,
                            GStrv nodes)
{
    if (!nodes)
        return 0;
    const struct holder *found = g_hash_table_lookup(holdings->holders[cap], holder);
    if (!found || !found->nodes)
        return 0;
    int64_t held = 0;
    for (; *nodes; nodes++)
        if (g_hash_table_contains(found->nodes, *nodes))
            held++;
    return held;
}

GArray *holdings_shares(const struct holdings *holdings, guint cap, const char *holder)
{
    GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct held_share));
    const struct holder *found = g_hash_table_lookup(holdings->holders[cap], holder);
    if (!found || !found->shares)
        return shares;
    GHashTableIter each;
    g_hash_table_iter_init(&each, found->shares);
    for (void *share; g_hash_table_iter_next(&each, NULL, &share);)
        g_array_append_vals(shares, share, 1);
    return shares;
}

uint64_t holdings_version(const struct holdings *holdings, guint cap, const char *holder)
{
    const struct holder *found = g_hash_table_lookup(holdings->holders[cap], holder);
    if (!found)
        return 0;
    return found->version;
}
