/* Whether a pending job could start but for room, and how it ranks. */
#include "plugins/controller/gate/eligible.h"

#include "lib/gate/reason.h"
#include "plugins/controller/gate/parking.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/notes.h"

/* For how long no room is kept for a job after Slurm has found its nodes to be out of service. */
#define NO_NODES_SECONDS 600

bool eligible_reason_is_turn(uint32_t reason)
{
    return reason == WAIT_NO_REASON || reason == WAIT_PRIORITY || reason == WAIT_RESOURCES ||
           reason == WAIT_BURST_BUFFER_RESOURCE || reason == FAIL_BURST_BUFFER_OP;
}

static bool is_at_array_limit(const job_record_t *record)
{
    if (record->array_task_id == NO_VAL && !record->array_recs)
        return false;
    const job_record_t *array = find_job_record(record->array_job_id);
    return array && array->array_recs && array->array_recs->max_run_tasks &&
           array->array_recs->tot_run_tasks >= array->array_recs->max_run_tasks;
}

/* WAIT_NO_REASON if there is none. Slurm empties the list of dependencies once they are met. */
static uint32_t reason_to_defer(const job_record_t *record, time_t now)
{
    if (!record->priority)
        return WAIT_HELD;
    if (record->details->depend_list && list_count(record->details->depend_list))
        return WAIT_DEPENDENCY;
    if (record->details->begin_time > now)
        return WAIT_TIME;
    if (is_at_array_limit(record))
        return WAIT_ARRAY_TASK_LIMIT;
    return WAIT_NO_REASON;
}

uint32_t eligible_real_reason(const job_record_t *record, time_t now)
{
    /* The hold of a job that was turned back is the gate's own, and is about to be lifted. */
    if (!eligible_reason_is_turn(record->state_reason) ||
        (!record->priority && note_get(record, NOTE_PRIORITY)))
        return record->state_reason;
    uint32_t reason = reason_to_defer(record, now);
    if (reason != WAIT_NO_REASON)
        return reason;
    if (!record->part_ptr_list && record->part_ptr &&
        !(record->part_ptr->state_up & PARTITION_SCHED))
        return WAIT_PART_DOWN;
    return record->state_reason;
}

/* With several partitions, such a reason may be true of only one. */
static bool is_about_a_partition(uint32_t reason)
{
    return reason == WAIT_PART_DOWN || reason == WAIT_PART_INACTIVE ||
           reason == WAIT_PART_TIME_LIMIT || reason == WAIT_PART_NODE_LIMIT ||
           reason == WAIT_PART_CONFIG;
}

static bool is_eligible(const job_record_t *record, time_t now)
{
    if (!IS_JOB_PENDING(record) || IS_JOB_COMPLETING(record) || IS_JOB_REVOKED(record) ||
        !record->details || reason_to_defer(record, now) != WAIT_NO_REASON)
        return false;
    if (!eligible_reason_is_turn(record->state_reason) &&
        !(record->part_ptr_list && is_about_a_partition(record->state_reason)))
        return false;
    if (is_parked(record) && reason_is_bar(record->state_desc))
        return false;
    int64_t no_nodes = note_get_number(record, NOTE_NO_NODES);
    if (no_nodes != UNSET && now - no_nodes < NO_NODES_SECONDS)
        return false;
    return !note_get(record, NOTE_TURNED_BACK);
}

const job_record_t *record_leader(const job_record_t *record)
{
    const job_record_t *leader = NULL;
    if (record->het_job_id)
        leader = find_job_record(record->het_job_id);
    if (leader && leader->details)
        return leader;
    return record;
}

bool eligible_for_room(const job_record_t *record, time_t now)
{
    slurm_list *components = record_leader(record)->het_job_list;
    if (!components)
        return is_eligible(record, now);
    slurm_iterator *each = list_iterator_create(components);
    const job_record_t *component = list_next(each);
    while (component && is_eligible(component, now))
        component = list_next(each);
    list_iterator_destroy(each);
    return !component;
}

/* Slurm may be going through the list itself, and list_for_each would lock it. */
static GPtrArray *partitions_of(const job_record_t *record)
{
    GPtrArray *partitions = g_ptr_array_new();
    if (!record->part_ptr_list) {
        if (record->part_ptr)
            g_ptr_array_add(partitions, record->part_ptr);
        return partitions;
    }
    slurm_iterator *each = list_iterator_create(record->part_ptr_list);
    for (void *partition; (partition = list_next(each));)
        g_ptr_array_add(partitions, partition);
    list_iterator_destroy(each);
    return partitions;
}

static bool is_too_long(const job_record_t *record, const part_record_t *partition)
{
    if (record->qos_ptr && (record->qos_ptr->flags & QOS_FLAG_PART_TIME_LIMIT))
        return false;
    uint32_t minutes = record->time_limit;
    if (record->time_min)
        minutes = record->time_min;
    return minutes != NO_VAL && minutes > partition->max_time;
}

/* The nodes that are not known to be out of service, as of this second. Slurm 24.11 counts no node
 * as available after a restart until it has registered, and that must not cost a job its room. */
static bitstr_t *nodes_in_service(void)
{
    NEEDS_STATE();
    static bitstr_t *nodes;
    static time_t made;
    time_t now = time(NULL);
    if (nodes && made == now && bit_size(nodes) == bit_size(avail_node_bitmap))
        return nodes;
    FREE_NULL_BITMAP(nodes);
    nodes = bit_copy(avail_node_bitmap);
    made = now;
    const node_record_t *node;
    for (int i = 0; (node = next_node(&i)) && i < bit_size(nodes); i++)
        if (!IS_NODE_DOWN(node) && !IS_NODE_DRAIN(node) && !IS_NODE_FAIL(node) &&
            !IS_NODE_FUTURE(node) && !IS_NODE_NO_RESPOND(node))
            bit_set(nodes, i);
    return nodes;
}

static bool has_nodes_among(const job_record_t *record, const part_record_t *partition,
                            bitstr_t *nodes)
{
    bitstr_t *required = record->details->req_node_bitmap;
    if (required && !bit_super_set(required, nodes))
        return false;
    return (uint32_t)bit_overlap(partition->node_bitmap, nodes) >=
           MAX(record->details->min_nodes, 1);
}

static bool has_nodes_in_service(const job_record_t *record, const part_record_t *partition)
{
    if (!partition->node_bitmap || !avail_node_bitmap)
        return false;
    return has_nodes_among(record, partition, avail_node_bitmap) ||
           has_nodes_among(record, partition, nodes_in_service());
}

static bool is_closed(const job_record_t *record, const part_record_t *partition)
{
    return !(partition->state_up & PARTITION_SCHED) || is_too_long(record, partition) ||
           !has_nodes_in_service(record, partition);
}

static bool has_open_partition(const job_record_t *record)
{
    g_autoptr(GPtrArray) partitions = partitions_of(record);
    for (guint i = 0; i < partitions->len; i++)
        if (!is_closed(record, partitions->pdata[i]))
            return true;
    return false;
}

/* The components of a heterogeneous job start together or not at all. */
static bool a_component_is_shut_out(const job_record_t *leader)
{
    if (!leader->het_job_list)
        return false;
    slurm_iterator *each = list_iterator_create(leader->het_job_list);
    const job_record_t *component = list_next(each);
    while (component && component->details && has_open_partition(component))
        component = list_next(each);
    list_iterator_destroy(each);
    return component != NULL;
}

GPtrArray *eligible_closed_partitions(const job_record_t *record)
{
    GPtrArray *closed = g_ptr_array_new();
    bool all_closed = a_component_is_shut_out(record_leader(record));
    g_autoptr(GPtrArray) partitions = partitions_of(record);
    for (guint i = 0; i < partitions->len; i++) {
        const part_record_t *partition = partitions->pdata[i];
        if (all_closed || is_closed(record, partition))
            g_ptr_array_add(closed, partition->name);
    }
    return closed;
}

static uint32_t highest_tier(const job_record_t *record)
{
    if (!record->part_ptr_list && record->part_ptr)
        return record->part_ptr->priority_tier;
    uint32_t tier = 0;
    g_autoptr(GPtrArray) partitions = partitions_of(record);
    for (guint i = 0; i < partitions->len; i++)
        tier = MAX(tier, ((const part_record_t *)partitions->pdata[i])->priority_tier);
    return tier;
}

struct rank record_rank(const job_record_t *record)
{
    const job_record_t *leader = record_leader(record);
    struct rank rank = {.tier = highest_tier(leader),
                        .priority = leader->priority,
                        .submitted = leader->details->submit_time,
                        .id = leader->job_id,
                        .task = leader->array_task_id};
    if (leader->array_job_id)
        rank.id = leader->array_job_id;
    /* While Slurm tries the rest of an array, it gives the record the index of its next task. */
    if (leader->array_recs)
        rank.task = NO_VAL;
    return rank;
}

int64_t record_queued_tasks(const job_record_t *record)
{
    if (!record || !IS_JOB_PENDING(record))
        return 0;
    if (record->array_recs)
        return MAX(record->array_recs->task_cnt, 1);
    return 1;
}
