/* The QOSs and reservations among which Slurm's schedulers choose for a queued job. */
#include "plugins/controller/choices.h"

/* Slurm may be going through a job's lists itself, and list_for_each would lock them. */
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

static void add_magnetic(GPtrArray *names, job_record_t *record, time_t now)
{
    job_queue_req_t request = {
        .job_ptr = record, .job_queue = list_create(xfree_ptr), .part_ptr = record->part_ptr};
    job_resv_append_magnetic(&request);
    for (job_queue_rec_t *entry; (entry = list_pop(request.job_queue));) {
        const slurmctld_resv_t *reservation = entry->resv_ptr;
        if (reservation && reservation->start_time <= now && now < reservation->end_time)
            g_ptr_array_add(names, g_strdup(reservation->name));
        xfree(entry);
    }
    list_destroy(request.job_queue);
}

GPtrArray *choices_of_reservation(job_record_t *record, time_t now)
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
        add_magnetic(names, record, now);
    return names;
}
