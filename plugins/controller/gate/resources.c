/* What Slurm has given a job: its nodes, cores and GPUs. */
#include "plugins/controller/gate/resources.h"

#include "plugins/controller/gate/pending_job.h"
#include "plugins/controller/slurm/digest.h"
#include "plugins/controller/slurm/labels.h"
#include "plugins/controller/slurm/node_gres.h"

/* Where a GRES entry has its count for each node. Slurm fills them in at different moments. */
enum gres_source {
    SOURCE_SELECTED,  /* by the node's index in the cluster; only while the job begins */
    SOURCE_ALLOCATED, /* by its place in the job */
    SOURCE_REQUESTED, /* the same on every node */
};

struct gpu_counter {
    const struct policy *policy;
    const struct node_kind **kinds; /* of the job's nodes; an entry may be NULL */
    const int *indices;
    uint32_t nodes;
    bool whole; /* the job has its nodes to itself */
    enum gres_source source;
    struct gpu_list *gpus;
};

/* An untyped GPU is the heaviest that its node has, until Slurm says which it picked. */
static const char *heaviest_type(const struct policy *policy, const struct node_kind *kind)
{
    const char *heaviest = NULL;
    double most = -1;
    for (size_t i = 0; kind && i < kind->gpus.length; i++) {
        double weight = gpu_type_weight(policy->gpu_types, kind->gpus.of[i].type);
        if (weight > most) {
            most = weight;
            heaviest = kind->gpus.of[i].type;
        }
    }
    return heaviest;
}

static uint64_t count_on_node(const struct gpu_counter *counter, const gres_job_state_t *gres,
                              uint32_t node)
{
    uint32_t index = (uint32_t)counter->indices[node];
    if (counter->source == SOURCE_SELECTED && gres->gres_cnt_node_select &&
        index < gres->total_node_cnt)
        return gres->gres_cnt_node_select[index];
    if (counter->source == SOURCE_ALLOCATED && gres->gres_cnt_node_alloc && node < gres->node_cnt)
        return gres->gres_cnt_node_alloc[node];
    if (counter->source == SOURCE_REQUESTED)
        return gres->gres_per_node;
    return 0;
}

static void add_gpus(struct gpu_list *gpus, const char *type, int64_t count)
{
    if (!gpu_list_add(gpus, type, count) && !gpu_list_add(gpus, NULL, count))
        gpus->of[0].count += count;
}

/* The devices that the job has on the node; NULL if Slurm has not said. */
static bitstr_t *devices_on_node(const struct gpu_counter *counter, const gres_job_state_t *gres,
                                 uint32_t node)
{
    uint32_t index = (uint32_t)counter->indices[node];
    if (counter->source == SOURCE_SELECTED && gres->gres_bit_select && index < gres->total_node_cnt)
        return gres->gres_bit_select[index];
    if (counter->source == SOURCE_ALLOCATED && gres->gres_bit_alloc && node < gres->node_cnt)
        return gres->gres_bit_alloc[node];
    return NULL;
}

/* Until Slurm says which GPU the shares are on, it is one on which they are worth the most. */
static struct gpu_device costliest_device(const struct node_kind *kind, enum sharing sharing,
                                          const char *type)
{
    struct gpu_device costliest = {NULL, 0};
    for (size_t i = 0; kind && i < kind->gpus.length; i++) {
        struct gpu_device device = {kind->gpus.of[i].type, kind->shares[sharing][i].per_gpu};
        if (device.shares && !g_strcmp0(device.type, type))
            return device;
        if (device.shares && (!costliest.shares || device.shares < costliest.shares))
            costliest = device;
    }
    return costliest;
}

/* Shares that lie on several GPUs are taken to be spread by the size of each. */
static void add_shares(const struct gpu_counter *counter, const gres_job_state_t *gres,
                       enum sharing sharing, uint32_t node, int64_t count)
{
    const node_record_t *record = node_record_table_ptr[counter->indices[node]];
    bitstr_t *devices = devices_on_node(counter, gres, node);
    int size = 0;
    if (devices)
        size = (int)bit_size(devices);
    int64_t offered = 0;
    for (int i = 0; i < size; i++)
        if (bit_test(devices, i))
            offered += node_gres_device(record, sharing, i).shares;
    for (int i = 0; offered && i < size; i++)
        if (bit_test(devices, i))
            gpu_list_add_part(counter->gpus, node_gres_device(record, sharing, i).type,
                              (double)count / (double)offered);
    if (offered)
        return;
    struct gpu_device device = costliest_device(counter->kinds[node], sharing, gres->type_name);
    double part = 1;
    if (device.shares)
        part = (double)count / (double)device.shares;
    gpu_list_add_part(counter->gpus, device.type, part);
}

/* Whether the job has all the node's GPUs, whatever it asked for. */
static bool has_all_gpus(const struct gpu_counter *counter, uint32_t node)
{
    const struct node_kind *kind = counter->kinds[node];
    return counter->whole && kind && kind->gpus.length && !kind->explicit_gpus;
}

static int count_entry(void *item, void *user_data)
{
    const gres_state_t *entry = item;
    const struct gpu_counter *counter = user_data;
    enum sharing sharing = sharing_named(entry->gres_name);
    if (sharing == SHARINGS && xstrcmp(entry->gres_name, "gpu") != 0)
        return 0;
    const gres_job_state_t *gres = entry->gres_data;
    for (uint32_t node = 0; node < counter->nodes; node++) {
        uint64_t count = count_on_node(counter, gres, node);
        if (!count || count == NO_CONSUME_VAL64 || has_all_gpus(counter, node))
            continue;
        if (sharing != SHARINGS)
            add_shares(counter, gres, sharing, node, (int64_t)count);
        else if (gres->type_name)
            add_gpus(counter->gpus, gres->type_name, (int64_t)count);
        else
            add_gpus(counter->gpus, heaviest_type(counter->policy, counter->kinds[node]),
                     (int64_t)count);
    }
    return 0;
}

static bool count_from(struct gpu_counter *counter, slurm_list *entries, enum gres_source source)
{
    counter->source = source;
    if (entries)
        list_for_each(entries, count_entry, counter);
    return counter->gpus->length > 0;
}

static void count_whole_nodes(const struct gpu_counter *counter)
{
    for (uint32_t node = 0; node < counter->nodes; node++) {
        const struct node_kind *kind = counter->kinds[node];
        for (size_t i = 0; has_all_gpus(counter, node) && i < kind->gpus.length; i++)
            add_gpus(counter->gpus, kind->gpus.of[i].type, kind->gpus.of[i].count);
    }
}

/* A job is still pending while it begins, and may carry flags such as JOB_UPDATE_DB. */
static bool is_beginning(const job_record_t *record)
{
    return IS_JOB_PENDING(record) && !IS_JOB_COMPLETING(record);
}

/* A job that is beginning has no list of what it was allocated. On 22.05, neither has one that
 * started before its node registered. */
static void count_gpus(struct gpu_counter *counter, const job_record_t *record)
{
    bool counted;
    if (is_beginning(record))
        counted = count_from(counter, record->gres_list_req, SOURCE_SELECTED);
    else
        counted = count_from(counter, record->gres_list_alloc, SOURCE_ALLOCATED) ||
                  count_from(counter, record->gres_list_req, SOURCE_ALLOCATED);
    if (!counted)
        count_from(counter, record->gres_list_req, SOURCE_REQUESTED);
    count_whole_nodes(counter);
}

/* With --core-spec or --thread-spec, Slurm counts only what the tasks may use, although no other
 * job can have the rest. */
static void count_kept_cores(const struct gpu_counter *counter, struct job_size *size)
{
    int64_t cpus = 0;
    int64_t cores = 0;
    for (uint32_t node = 0; node < counter->nodes; node++) {
        if (counter->kinds[node]) {
            cpus += counter->kinds[node]->cpus;
            cores += counter->kinds[node]->cores;
        }
    }
    size->cpus = MAX(size->cpus, cpus);
    size->cores = MAX(size->cores, cores);
}

static void read_nodes(const struct context *context, const job_record_t *record, bool whole,
                       struct run_spec *spec)
{
    job_resources_t *given = record->job_resrcs;
    bitstr_t *bitmap = record->node_bitmap;
    if (given && given->node_bitmap)
        bitmap = given->node_bitmap;
    /* After a restart, a job that has finished has only its nodes' names. */
    bitstr_t *named = NULL;
    if (!bitmap && record->nodes) {
        NAMES_TO_BITMAP(record->nodes, &named);
        bitmap = named;
    }
    uint32_t most = 0;
    if (bitmap)
        most = (uint32_t)bit_set_count(bitmap);
    g_autofree const struct node_kind **kinds = g_new(const struct node_kind *, most + 1);
    g_autofree int *indices = g_new(int, most + 1);
    spec->nodes = g_new0(char *, most + 1);

    uint32_t count = 0;
    int first = 0;
    int last = -1;
    if (most) {
        first = (int)bit_ffs(bitmap);
        last = (int)MIN(bit_fls(bitmap), node_record_count - 1);
    }
    for (int i = first; i <= last; i++) {
        const node_record_t *node = node_record_table_ptr[i];
        if (!node || !bit_test(bitmap, i))
            continue;
        indices[count] = i;
        kinds[count] = g_hash_table_lookup(context->cluster->nodes, node->name);
        spec->nodes[count++] = g_strdup(node->name);
    }
    FREE_NULL_BITMAP(named);
    struct job_size *size = &spec->size;
    size->nodes = count;
    if (!count)
        size->nodes = record->total_nodes;
    size->cpus = record->total_cpus;
    size->cores = 0;
    if (given && given->core_bitmap)
        size->cores = bit_set_count(given->core_bitmap);
    if (!size->cores)
        size->cores = size->cpus;
    struct gpu_counter counter = {.policy = context->policy,
                                  .kinds = kinds,
                                  .indices = indices,
                                  .nodes = count,
                                  .whole = whole};
    counter.gpus = &size->gpus;
    count_gpus(&counter, record);
    if (whole)
        count_kept_cores(&counter, size);
}

/* In megabytes, on all its nodes. Where Slurm hands out no memory, it is what the job asked for. */
static int64_t memory_given(const job_record_t *record, const struct estimate *estimate)
{
    const job_resources_t *given = record->job_resrcs;
    int64_t total = 0;
    for (uint32_t node = 0; given && given->memory_allocated && node < given->nhosts; node++)
        total += (int64_t)given->memory_allocated[node];
    if (total)
        return total;
    return estimate->least.total_memory;
}

struct run_spec *resources_read(const struct context *context, job_record_t *record,
                                const struct identity *owner)
{
    const struct partition *partition = record_partition(context, record);
    if (!partition || !record->details)
        return NULL;
    g_autoptr(job_t) job = pending_plain_job(context, record, owner);
    struct estimate estimate;
    context_estimate(context, job, partition, &estimate);
    labels_apply(record, is_beginning(record), &estimate.facts);

    struct run_spec model = {
        .job_id = record->job_id,
        .start = record->start_time,
        .restart = record->restart_cnt > 0,
        .facts = estimate.facts,
    };
    if (record->array_task_id != NO_VAL) {
        model.array_job_id = record->array_job_id;
        model.array_task_id = record->array_task_id;
    }
    read_nodes(context, record, estimate.facts.exclusive, &model);
    model.size.total_memory = memory_given(record, &estimate);
    facts_set_size(&model.facts, &model.size, context->policy->gpu_types);
    return run_spec_create(context->policy, &model);
}

uint64_t resources_fingerprint(const job_record_t *record)
{
    const uint64_t figures[] = {
        is_beginning(record), record->total_cpus,         (uint64_t)record->resize_time,
        record->qos_id,       labels_are_missing(record),
    };
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        digest_number(&digest, figures[i]);
    digest_text(&digest, record->account);
    digest_text(&digest, record->part_ptr ? record->part_ptr->name : NULL);
    return digest;
}
