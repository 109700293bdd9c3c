/* What the gate does to Slurm's record of a pending job. */
#include "plugins/controller/gate/parking.h"

#include "lib/gate/reason.h"
#include "plugins/controller/runtime/lock_check.h"
#include "plugins/controller/slurm/notes.h"

/* NOTE_PRIORITY has the job's priority, shifted left by one to make room for this flag. */
#define WAS_SET_DIRECTLY 1

bool is_parked(const job_record_t *record)
{
    return IS_JOB_PENDING(record) && record->state_reason == FAIL_BURST_BUFFER_OP;
}

static void park_with(job_record_t *record, const char *reason)
{
    if (is_parked(record) && !record->start_time && !xstrcmp(record->state_desc, reason))
        return;
    if (record->state_reason == WAIT_NODE_NOT_AVAIL)
        note_set_number(record, NOTE_NO_NODES, time(NULL));
    xfree(record->state_desc);
    record->state_desc = xstrdup(reason);
    record->state_reason = FAIL_BURST_BUFFER_OP;
    record->start_time = 0;
    last_job_update = time(NULL);
}

void park(job_record_t *record, const struct obstacle *obstacle, const struct policy *policy)
{
    NEEDS_SLURM_LOCK();
    /* Anyone who can see the job sees its reason. */
    bool is_private = (slurm_conf.private_data & PRIVATE_DATA_USAGE) &&
                      !(slurm_conf.private_data & PRIVATE_DATA_JOBS);
    struct obstacle shown = *obstacle;
    if (shown.kept && (slurm_conf.private_data & PRIVATE_DATA_JOBS))
        shown.other_job = 0;
    g_autofree char *reason = reason_format(&shown, policy, is_private);
    park_with(record, reason);
}

void unpark(job_record_t *record)
{
    xfree(record->state_desc);
    record->state_reason = WAIT_NO_REASON;
    note_set(record, NOTE_TURNED_BACK, NULL);
    last_job_update = time(NULL);
}

void pin_node_count(job_record_t *record, int64_t nodes)
{
    if (nodes == UNSET || nodes < record->details->min_nodes)
        return;
    note_set_number(record, NOTE_RANGE, record->details->max_nodes);
    note_set_number(record, NOTE_PINNED, nodes);
    record->details->max_nodes = (uint32_t)nodes;
}

void unpin_node_count(job_record_t *record)
{
    int64_t range = note_get_number(record, NOTE_RANGE);
    if (range == UNSET)
        return;
    /* Unless an update has set it since. */
    if (record->details->max_nodes == note_get_number(record, NOTE_PINNED))
        record->details->max_nodes = (uint32_t)range;
    note_set(record, NOTE_RANGE, NULL);
    note_set(record, NOTE_PINNED, NULL);
}

void turn_back(job_record_t *record, time_t now)
{
    note_set_number(record, NOTE_TURNED_BACK, now);
    int64_t noted = (int64_t)record->priority << 1;
    if (record->direct_set_prio)
        noted |= WAS_SET_DIRECTLY;
    note_set_number(record, NOTE_PRIORITY, noted);
}

void lift_turn_back_hold(job_record_t *record)
{
    int64_t noted = note_get_number(record, NOTE_PRIORITY);
    if (noted == UNSET)
        return;
    note_set(record, NOTE_PRIORITY, NULL);
    /* Unless a person has released it, or held it: that sets direct_set_prio. */
    if (record->priority || (record->direct_set_prio && !(noted & WAS_SET_DIRECTLY)))
        return;
    record->priority = (uint32_t)(noted >> 1);
    record->state_reason = FAIL_BURST_BUFFER_OP;
    last_job_update = time(NULL);
}
