/* The plain cluster, made again when Slurm's nodes or partitions change. */
#include "plugins/controller/slurm/cluster_cache.h"

#include "plugins/controller/runtime/invalidate.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/snapshot.h"

/* Nodes report their GPUs without touching any of Slurm's timestamps. */
#define SNAPSHOT_FRESH_NS INT64_C(5000000000)

/* Guarded by the state. */
static struct {
    struct cluster *cluster;
    uint64_t digest, nodes;
    time_t partitions_changed, conf_changed, taken;
    int64_t taken_ns;
} cache;

const struct cluster *cluster_cache_get(void)
{
    NEEDS_STATE();
    if (!cache.cluster)
        cache.cluster = cluster_create(slurm_conf.cluster_name);
    return cache.cluster;
}

static int add_node_count(void *partition, void *sum)
{
    /* The bits from 40 up count the partitions themselves. */
    *(uint64_t *)sum += ((const part_record_t *)partition)->total_nodes + (UINT64_C(1) << 40);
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

static bool is_stale(time_t now, int64_t now_ns)
{
    /* Slurm's stamps are in seconds: a second change in the same one shows only afterwards. */
    bool same_second = cache.taken == MAX(last_part_update, slurm_conf.last_update);
    return cache.partitions_changed != last_part_update ||
           cache.conf_changed != slurm_conf.last_update || (same_second && now != cache.taken) ||
           cache.nodes != count_partition_nodes() || now_ns - cache.taken_ns > SNAPSHOT_FRESH_NS;
}

void cluster_cache_refresh(time_t now, int64_t now_ns)
{
    NEEDS_SLURM_LOCK();
    NEEDS_STATE();
    if (layout_refused() || !is_stale(now, now_ns))
        return;
    uint64_t digest;
    struct cluster *cluster = snapshot_take(&digest);
    if (digest == cache.digest) {
        cluster_destroy(cluster);
    } else {
        cluster_destroy(cache.cluster);
        cache.cluster = cluster;
        invalidate((struct state_change){.kind = CHANGE_CONFIGURATION});
    }
    cache.digest = digest;
    cache.nodes = count_partition_nodes();
    cache.partitions_changed = last_part_update;
    cache.conf_changed = slurm_conf.last_update;
    cache.taken = now;
    cache.taken_ns = now_ns;
}
