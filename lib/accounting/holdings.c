/* What each user and account holds at once, against each cap of one policy. */
#include "lib/accounting/holdings.h"

#include <math.h>

struct holder {
    struct load held;
    GHashTable *nodes; /* name -> how many of its jobs are there; only under a cap on nodes */
};

struct holdings {
    const struct policy *policy;
    GHashTable *users;     /* name -> struct holding */
    GHashTable *holders[]; /* for each cap: name -> struct holder */
};

static void holder_destroy(void *data)
{
    struct holder *holder = data;
    g_clear_pointer(&holder->nodes, g_hash_table_unref);
    g_free(holder);
}

struct holdings *holdings_create(const struct policy *policy)
{
    struct holdings *holdings =
        g_malloc(sizeof *holdings + policy->caps->len * sizeof(GHashTable *));
    holdings->policy = policy;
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
        if (isfinite(cap->max[CAP_NODES]))
            count_nodes(holder, claim->nodes, sign);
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
