/* The QOSs and reservations among which Slurm's schedulers choose for a queued job. */
#include "plugins/controller/slurm/choices.h"

#include "plugins/controller/slurm/node_gres.h"

bool choices_are_listed(const job_record_t *record)
{
    return QOS_LIST(record) || record->resv_list;
}

static void add_names(GPtrArray *names, slurm_list *records, size_t name_offset)
{
    slurm_iterator *each = list_iterator_create(records);
    for (void *record; (record = list_next(each));)
        g_ptr_array_add(names, g_strdup(G_STRUCT_MEMBER(char *, record, name_offset)));
    list_iterator_destroy(each);
}

GPtrArray *choices_of_qos(const job_record_t *record, const struct job *job)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (QOS_LIST(record))
        add_names(names, QOS_LIST(record), offsetof(slurmdb_qos_rec_t, name));
    if (!names->len)
        g_ptr_array_add(names, g_strdup(job->qos));
    return names;
}

static bool has_enough_gpus(const node_record_t *node, const struct job *job)
{
    struct node_kind kind = {0};
    node_gres_read(node, &kind);
    int64_t needed = gpu_list_total(&job->gpus[GPUS_PER_NODE]);
    if (job_asks_gpus(job) || job_asks_shares(job))
        needed = MAX(needed, 1);
    return gpu_list_total(&kind.gpus) >= needed;
}

static bool has_node(bitstr_t *nodes, int index)
{
    return nodes && index < bit_size(nodes) && bit_test(nodes, index);
}

/* A reservation that could never run the job is no way round a limit. */
static bool could_run_in(const slurmctld_resv_t *reservation, const job_record_t *record,
                         const struct job *job)
{
    bitstr_t *nodes = reservation->node_bitmap;
    if (!nodes || (reservation->flags & (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES)))
        return true;
    int64_t missing = MAX(job->min_nodes, 1);
    int last = (int)MIN(bit_fls(nodes), node_record_count - 1);
    for (int i = (int)MAX(bit_ffs(nodes), 0); missing && i <= last; i++) {
        const node_record_t *node = node_record_table_ptr[i];
        bool in_partition = record->part_ptr_list || has_node(record->part_ptr->node_bitmap, i);
        if (node && in_partition && has_node(nodes, i) && has_enough_gpus(node, job))
            missing--;
    }
    return !missing;
}

static void add_magnetic(GPtrArray *names, job_record_t *record, const struct job *job, time_t now)
{
    job_queue_req_t request = {
        .job_ptr = record, .job_queue = list_create(xfree_ptr), .part_ptr = record->part_ptr};
    job_resv_append_magnetic(&request);
    for (job_queue_rec_t *entry; (entry = list_pop(request.job_queue));) {
        const slurmctld_resv_t *reservation = entry->resv_ptr;
        if (reservation && reservation->start_time <= now && now < reservation->end_time &&
            could_run_in(reservation, record, job))
            g_ptr_array_add(names, g_strdup(reservation->name));
        xfree(entry);
    }
    list_destroy(request.job_queue);
}

GPtrArray *choices_of_reservation(job_record_t *record, const struct job *job, time_t now)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    if (record->resv_list)
        add_names(names, record->resv_list, offsetof(slurmctld_resv_t, name));
    if (names->len)
        return names;
    /* While Slurm tries a job in a magnetic reservation, the job seems to name it. */
    if (record->resv_name && !(record->bit_flags & JOB_MAGNETIC)) {
        g_ptr_array_add(names, g_strdup(record->resv_name));
        return names;
    }
    g_ptr_array_add(names, NULL);
    if (record->part_ptr && !record->het_job_id)
        add_magnetic(names, record, job, now);
    return names;
}
