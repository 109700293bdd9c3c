/* Rebuilds a job's request from a row of sacct's output. */
#include "tools/formats/sacct_job.h"

#include "tools/formats/sacct_fields.h"
#include "tools/formats/sacct_run.h"

/* Whether the job's partitions have nodes, and none with that much memory. */
static bool outgrows_nodes(const struct job *job, const struct cluster *cluster, int64_t memory)
{
    int64_t most = 0;
    g_autoptr(GPtrArray) partitions = job_partitions(job, cluster);
    for (guint i = 0; i < partitions->len; i++) {
        const GArray *groups = ((const struct partition *)partitions->pdata[i])->groups;
        for (guint j = 0; j < groups->len; j++)
            most = MAX(most, g_array_index(groups, struct node_group, j).kind->memory);
    }
    return most && memory > most;
}

/* sacct gives a job's totals, and not the options that led to them. `job` is new, so what this does
 * not set stays UNSET. */
static void rebuild_size(const struct cluster *cluster, const struct sacct_row *row,
                         struct job *job)
{
    /* A request with no node count is recorded as if for one node. */
    bool spread = row->allocated.nodes > MAX(row->requested.nodes, 1);
    const struct sacct_resources *size = &row->requested;
    if (row->requested.cpus <= 0 || (spread && row->allocated.cpus > 0))
        size = &row->allocated;
    int64_t nodes = MAX(size->nodes, 1);
    job->min_nodes = nodes;
    if (row->allocated.nodes > 0 || nodes > 1)
        job->max_nodes = nodes;
    job->tasks = MAX(size->cpus, nodes);
    int64_t memory = size->memory;
    if (memory <= 0)
        memory = row->allocated.memory;
    /* Slurm accepted the job, so if one node cannot hold it, its memory goes with its CPUs. */
    if (job->max_nodes == UNSET && outgrows_nodes(job, cluster, memory))
        job->memory_per_cpu = (memory + job->tasks - 1) / job->tasks;
    else if (memory > 0)
        job->memory_per_node = (memory + nodes - 1) / nodes;
    const struct gpu_list *gpus = &size->gpus;
    if (!gpus->length)
        gpus = &row->allocated.gpus;
    for (size_t i = 0; i < gpus->length; i++)
        gpu_list_add(&job->gpus[GPUS_PER_JOB], sacct_gpu_type(cluster, gpus->of[i].type),
                     gpus->of[i].count);
    for (enum sharing sharing = 0; sharing < SHARINGS && !gpus->length; sharing++)
        job->shares[GPUS_PER_JOB][sharing].count = size->shares[sharing];
}

/* sacct does not tell a default from a choice. The default partition and the QOS "normal" are taken
 * to be defaults, and every other text to be the user's choice. */
static void rebuild_texts(const struct cluster *cluster, const struct sacct_row *row,
                          struct job *job)
{
    for (enum field field = 0; field < FIELD_COUNT; field++) {
        char **text = field_in_job(job, field);
        if (text)
            *text = g_strdup(sacct_field_text(row, field));
    }
    const struct partition *usual = cluster->default_partition;
    if (usual && !g_strcmp0(usual->name, job->partition))
        g_clear_pointer(&job->partition, g_free);
    if (!g_strcmp0(job->qos, "normal"))
        g_clear_pointer(&job->qos, g_free);
}

struct job *sacct_rebuild_job(const struct sacct_row *row, const struct cluster *cluster)
{
    struct job *job = job_create();
    job->user = row->text[SACCT_USER];
    rebuild_texts(cluster, row, job);
    job->time = row->time_limit;
    if (row->array_job_id)
        job->array_tasks = 1;
    rebuild_size(cluster, row, job);
    return job;
}
