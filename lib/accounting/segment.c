/* Writes the segments of runs to the ledger. */
#include "lib/accounting/segment.h"

void segment_destroy(void *segment)
{
    run_spec_unref(((struct segment *)segment)->spec);
    g_free(segment);
}

bool segments_write(const GPtrArray *segments, struct ledger *ledger, bool *stale, GError **error)
{
    g_autoptr(GPtrArray) entries = g_ptr_array_new_full(segments->len, g_free);
    int64_t expected = 0;
    bool differs = false;
    for (guint i = 0; i < segments->len; i++) {
        const struct segment *segment = segments->pdata[i];
        const struct run_spec *spec = segment->spec;
        struct ledger_entry *entry = g_new(struct ledger_entry, 1);
        *entry = (struct ledger_entry){.job_id = spec->job_id,
                                       .start = spec->start,
                                       .array_job_id = spec->array_job_id,
                                       .array_task_id = spec->array_task_id,
                                       .restart = spec->restart,
                                       .facts = spec->facts,
                                       .size = spec->size,
                                       .units = &spec->policy->units,
                                       .state = segment->progress.state,
                                       .price = spec->price,
                                       .seconds = segment->progress.seconds,
                                       .until = segment->progress.until,
                                       .ended = segment->progress.ended};
        entry->refunded = entry->ended && spec->policy->refunds[entry->state];
        g_ptr_array_add(entries, entry);
        expected += segment->length;
        if (segment->recovered || segment->may_repeat_end || entry->refunded)
            differs = true;
    }
    int64_t added = 0;
    if (!ledger_write(ledger, entries, &added, error))
        return false;
    if (differs || added != expected)
        *stale = true;
    return true;
}
