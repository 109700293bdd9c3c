/* From Slurm's record of a pending job to what the gate decides on. */
#include "plugins/controller/gate/pending_job.h"

#include "plugins/controller/gate/eligible.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/choices.h"
#include "plugins/controller/slurm/notes.h"
#include "plugins/controller/slurm/record.h"
#include "plugins/controller/slurm/time_limit.h"

struct job *pending_plain_job(const struct context *context, const job_record_t *record,
                              const struct identity *owner)
{
    struct job *job = job_from_record(context, record, owner);
    job_ensure_account(context->policy, job);
    /* Of several reservations, this is the one that Slurm is trying, or has picked. */
    if (record->resv_list && record->resv_ptr)
        field_set(job, &(struct field_value){FIELD_RESERVATION, record->resv_ptr->name, UNSET});
    time_limit_read(record, job);
    return job;
}

static slurm_list *components_of(const job_record_t *record)
{
    if (!record->het_job_id)
        return NULL;
    const job_record_t *leader = find_job_record(record->het_job_id);
    if (!leader)
        return NULL;
    return leader->het_job_list;
}

/* Slurm may be going through the components itself, and list_for_each would lock them. */
bool pending_is_under_way(const job_record_t *record)
{
    slurm_list *components = components_of(record);
    if (!components)
        return false;
    slurm_iterator *each = list_iterator_create(components);
    const job_record_t *other = list_next(each);
    while (other && !IS_JOB_RUNNING(other))
        other = list_next(each);
    list_iterator_destroy(each);
    return other != NULL;
}

const struct partition *record_partition(const struct context *context, const job_record_t *record)
{
    if (!record->part_ptr)
        return NULL;
    return cluster_partition(context->cluster, record->part_ptr->name);
}

static bool was_judged(const job_record_t *record)
{
    return note_get(record, NOTE_REWRITES) != NULL;
}

void pending_job_read(const struct context *context, job_record_t *record,
                      const struct identity *owner, struct queued_job *queued)
{
    NEEDS_STATE();
    unpin_node_count(record);
    slurm_list *components = components_of(record);
    size_t count = 1;
    if (components)
        count = (size_t)list_count(components);
    queued_job_init(queued, pending_plain_job(context, record, owner), was_judged(record), count);
    queued->under_way = pending_is_under_way(record);
    queued->forgiven = note_get(record, NOTE_RECHECK);
    queued->account_given = note_get(record, NOTE_ACCOUNT_GIVEN);
    queued->expands = record->details->expanding_jobid;
    queued->id = record_leader(record)->job_id;
    queued->rank = record_rank(record);
    if (!components)
        return;
    slurm_iterator *each = list_iterator_create(components);
    for (const job_record_t *other; (other = list_next(each));) {
        const struct partition *partition = record_partition(context, other);
        if (other != record && IS_JOB_PENDING(other) && other->details && partition)
            queued_job_add(context, queued, pending_plain_job(context, other, owner),
                           was_judged(other), partition);
    }
    list_iterator_destroy(each);
}

void pending_job_finish(job_record_t *record, struct queued_job *queued)
{
    if (queued->recheck && !verdict_refusal(queued->recheck))
        note_set(record, NOTE_RECHECK, NULL);
    queued_job_clear(queued);
}

bool pending_job_lacks_room(const struct context *context, job_record_t *record,
                            struct queued_job *queued, struct obstacle *obstacle)
{
    const struct job *job = queued->components->job;
    g_autoptr(GPtrArray) qos = choices_of_qos(record, job);
    g_autoptr(GPtrArray) reservations = choices_of_reservation(record, job, context->now);
    return queued_job_lacks_room(context, queued, &(struct choices){qos, reservations}, obstacle);
}
