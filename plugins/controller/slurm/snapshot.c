/* From Slurm's node and partition records to the plain cluster. */
#include "plugins/controller/slurm/snapshot.h"

#include "plugins/controller/slurm/default_time.h"
#include "plugins/controller/slurm/digest.h"
#include "plugins/controller/slurm/node_gres.h"

static struct node_kind read_node(const node_record_t *node, uint64_t *digest)
{
    /* Slurm schedules by what slurm.conf says, not by what the node reports. */
    const config_record_t *config = node->config_ptr;
    struct node_kind kind = {
        .cpus = node->cpus_efctv,
        .cores = MAX(1, node->tot_cores - node->core_spec_cnt),
        .sockets = MAX(1, node->tot_sockets),
        .memory = (int64_t)(config->real_memory - MIN(config->real_memory, node->mem_spec_limit)),
    };
    node_gres_read(node, &kind);

    digest_text(digest, node->name);
    digest_text(digest, node->features);
    const int64_t figures[] = {kind.cpus, kind.cores, kind.sockets, kind.memory,
                               kind.explicit_gpus};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        digest_number(digest, (uint64_t)figures[i]);
    for (size_t i = 0; i < kind.gpus.length; i++) {
        digest_text(digest, kind.gpus.of[i].type);
        digest_number(digest, (uint64_t)kind.gpus.of[i].count);
        for (enum sharing sharing = 0; sharing < SHARINGS; sharing++) {
            digest_number(digest, (uint64_t)kind.shares[sharing][i].total);
            digest_number(digest, (uint64_t)kind.shares[sharing][i].per_gpu);
        }
    }
    return kind;
}

static int64_t limit(uint32_t value)
{
    if (value == NO_VAL || value == INFINITE)
        return UNSET;
    return value;
}

/* Slurm keeps "per node" and "per CPU" in one field, where 0 is none. */
static void read_memory(uint64_t own, uint64_t global, int64_t *per_node, int64_t *per_cpu)
{
    uint64_t value = own;
    if (!value)
        value = global;
    int64_t megabytes = (int64_t)(value & ~MEM_PER_CPU);
    if (value == NO_VAL64 || !megabytes)
        return;
    if (value & MEM_PER_CPU)
        *per_cpu = megabytes;
    else
        *per_node = megabytes;
}

static int add_job_default(void *item, void *user_data)
{
    const job_defaults_t *job_default = item;
    struct partition *partition = user_data;
    if (job_default->type == JOB_DEF_CPU_PER_GPU)
        partition->default_cpus_per_gpu = (int64_t)job_default->value;
    else if (job_default->type == JOB_DEF_MEM_PER_GPU)
        partition->default_memory_per_gpu = (int64_t)job_default->value;
    return 0;
}

struct cluster_builder {
    struct cluster *cluster;
    const struct node_kind **kinds; /* by the node's index */
    uint64_t *digest;
};

static bool is_limited(const char *allowed)
{
    return allowed && *allowed && xstrcasecmp(allowed, "ALL") != 0;
}

uint16_t over_time_limit(const part_record_t *partition)
{
    if (partition && partition->over_time_limit != NO_VAL16)
        return partition->over_time_limit;
    return slurm_conf.over_time_limit;
}

static void read_limits(const part_record_t *record, struct partition *partition)
{
    if (record->min_nodes)
        partition->min_nodes = record->min_nodes;
    else
        partition->min_nodes = UNSET;
    partition->max_nodes = limit(record->max_nodes);
    if (record->default_time == INFINITE)
        partition->default_time = UNLIMITED;
    else
        partition->default_time = limit(record->default_time);
    partition->max_time = limit(record->max_time);
    partition->exclusive = !record->max_share || xstrstr(slurm_conf.select_type, "linear");
    partition->overruns = over_time_limit(record) != 0;
    partition->hidden = (record->flags & (PART_FLAG_HIDDEN | PART_FLAG_ROOT_ONLY)) ||
                        !(record->state_up & PARTITION_SUBMIT) ||
                        is_limited(record->allow_groups) || is_limited(record->allow_accounts);
    read_memory(record->def_mem_per_cpu, slurm_conf.def_mem_per_cpu,
                &partition->default_memory_per_node, &partition->default_memory_per_cpu);
    read_memory(record->max_mem_per_cpu, slurm_conf.max_mem_per_cpu,
                &partition->max_memory_per_node, &partition->max_memory_per_cpu);
    if (slurm_conf.job_defaults_list)
        list_for_each(slurm_conf.job_defaults_list, add_job_default, partition);
    if (record->job_defaults_list)
        list_for_each(record->job_defaults_list, add_job_default, partition);
}

static void digest_partition(uint64_t *digest, const struct partition *partition)
{
    digest_text(digest, partition->name);
    const int64_t figures[] = {
        partition->min_nodes,
        partition->max_nodes,
        partition->default_time,
        partition->max_time,
        partition->default_memory_per_node,
        partition->default_memory_per_cpu,
        partition->default_memory_per_gpu,
        partition->max_memory_per_node,
        partition->max_memory_per_cpu,
        partition->default_cpus_per_gpu,
        partition->exclusive,
        partition->overruns,
        partition->hidden,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        digest_number(digest, (uint64_t)figures[i]);
}

static int add_partition(void *item, void *user_data)
{
    part_record_t *record = item;
    struct cluster_builder *builder = user_data;
    if (!layout_fits_partition(record))
        return -1;
    struct partition *partition = cluster_add_partition(builder->cluster, record->name);
    read_limits(record, partition);
    digest_partition(builder->digest, partition);
    digest_number(builder->digest, record == default_part_loc);
    if (record == default_part_loc)
        builder->cluster->default_partition = partition;

    if (!record->node_bitmap)
        return 0;
    int count = (int)MIN(bit_size(record->node_bitmap), node_record_count);
    for (int i = 0; i < count; i++) {
        if (builder->kinds[i] && bit_test(record->node_bitmap, i)) {
            partition_add_node(partition, builder->kinds[i]);
            digest_number(builder->digest, (uint64_t)i);
        }
    }
    return 0;
}

struct cluster *snapshot_take(uint64_t *digest)
{
    struct cluster *cluster = cluster_create(slurm_conf.cluster_name);
    uint16_t select = slurm_conf.select_type_param;
    cluster->whole_cores = select & (SELECT_CORE | SELECT_SOCKET);
    cluster->whole_sockets = select & SELECT_SOCKET;
    cluster->one_task_per_core = select & SELECT_ONE_TASK_PER_CORE;
    cluster->ignores_memory = !(select & SELECT_MEMORY);
    cluster->allows_core_spec = USERS_MAY_SPECIALIZE;
    cluster->find_time_limit = default_time_find;
    *digest = DIGEST_START;
    digest_number(digest, select);
    digest_number(digest, cluster->allows_core_spec);

    g_autofree const struct node_kind **kinds =
        g_new0(const struct node_kind *, node_record_count + 1);
    node_record_t *node;
    for (int i = 0; (node = next_node(&i)) && layout_fits_node(node); i++) {
        struct node_kind kind = read_node(node, digest);
        kinds[i] = cluster_add_node(cluster, node->name, &kind);
        cluster_set_features(cluster, node->name, node->features);
    }
    cluster->takes_new_nodes = slurm_conf.max_node_cnt != NO_VAL &&
                               g_hash_table_size(cluster->nodes) < slurm_conf.max_node_cnt;
    digest_number(digest, cluster->takes_new_nodes);
    struct cluster_builder builder = {cluster, kinds, digest};
    if (part_list && !layout_refused())
        list_for_each_ro(part_list, add_partition, &builder);
    return cluster;
}
