/* The state that the three controller plugins share, and the one mutex that guards it. */
#include "plugins/controller/runtime/state.h"

#include <pthread.h>

#include "plugins/controller/slurm/snapshot.h"

/* Nodes report their GPUs without touching any of Slurm's timestamps. */
#define SNAPSHOT_FRESH_NS INT64_C(5000000000)

struct state state;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static enum task holder;
static int64_t held_since;

static struct {
    uint64_t digest, nodes;
    time_t partitions_changed, conf_changed, taken;
    int64_t taken_ns;
} snapshot;

static int64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static int add_node_count(void *partition, void *sum)
{
    *(uint64_t *)sum += ((const part_record_t *)partition)->total_nodes;
    return 0;
}

/* Slurm touches no timestamp of the partitions when a dynamic node joins or leaves them. */
static uint64_t count_partition_nodes(void)
{
    uint64_t sum = 0;
    if (part_list)
        list_for_each_ro(part_list, add_node_count, &sum);
    return sum;
}

static bool snapshot_is_stale(time_t now)
{
    /* Slurm's stamps are in seconds: a second change in the same one shows only afterwards. */
    bool same_second = snapshot.taken == MAX(last_part_update, slurm_conf.last_update);
    return snapshot.partitions_changed != last_part_update ||
           snapshot.conf_changed != slurm_conf.last_update ||
           (same_second && now != snapshot.taken) ||
           state.cluster->partitions->len != (guint)(part_list ? list_count(part_list) : 0) ||
           snapshot.nodes != count_partition_nodes() ||
           held_since - snapshot.taken_ns > SNAPSHOT_FRESH_NS;
}

static void refresh_cluster(time_t now)
{
    if (layout_refused() || !snapshot_is_stale(now))
        return;
    uint64_t digest;
    struct cluster *cluster = snapshot_take(&digest);
    if (digest == snapshot.digest) {
        cluster_destroy(cluster);
    } else {
        cluster_destroy(state.cluster);
        state.cluster = cluster;
        state.generation++;
        state.stir.everyone = true;
    }
    snapshot.digest = digest;
    snapshot.nodes = count_partition_nodes();
    snapshot.partitions_changed = last_part_update;
    snapshot.conf_changed = slurm_conf.last_update;
    snapshot.taken = now;
    snapshot.taken_ns = held_since;
}

void state_lock(enum task task, struct context *context)
{
    pthread_mutex_lock(&mutex);
    holder = task;
    held_since = monotonic_ns();
    if (!context)
        return;
    *context = (struct context){
        .policy = state.site->policy,
        .hooks = state.site->hooks,
        .cluster = state.cluster,
        .usage_source = state.meter ? &state.meter->usage_source : &no_usage_source,
        .now = time(NULL),
        .associations = accounting_enforce & ACCOUNTING_ENFORCE_ASSOCS,
    };
}

void state_lock_fresh(enum task task, struct context *context)
{
    state_lock(task, context);
    refresh_cluster(context->now);
    context->cluster = state.cluster;
}

void state_enter(struct context *context)
{
    state_lock_fresh(TASK_SUBMIT, context);
    if (!state.policy_loaded)
        context->policy = NULL;
}

void state_leave(void)
{
    struct timing *timing = &state.timings[holder];
    int64_t held = monotonic_ns() - held_since;
    timing->calls++;
    timing->total_ns += held;
    timing->longest_ns = MAX(timing->longest_ns, held);
    pthread_mutex_unlock(&mutex);
}

static void mark(GHashTable **set, const char *name)
{
    if (!*set)
        *set = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (name && !g_hash_table_contains(*set, name))
        g_hash_table_add(*set, g_strdup(name));
}

void state_stir(const char *user, const char *account)
{
    if (!state.meter)
        return;
    mark(&state.stir.users, user);
    mark(&state.stir.accounts, account);
}
