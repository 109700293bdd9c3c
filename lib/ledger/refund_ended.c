/* Refunds a run as it ends, for the policy's `refund_states`. */
#include "lib/ledger/amend.h"

/* Puts the ids of the run's spans in (`after`, `last`] before those in `spans`, until its own
 * spans make up the `missing` seconds. Returns whether they do. */
static bool find_spans(struct ledger *ledger, const struct ledger_entry *entry, int64_t after,
                       int64_t last, GArray *spans, int64_t *missing)
{
    sqlite3_stmt *rows =
        db_query(ledger,
                 "SELECT id, kind, until - since FROM spans" OF_RUN
                 " AND id > ?3 AND id <= ?4 ORDER BY id DESC",
                 "iiii", (int64_t)entry->job_id, (int64_t)entry->start, after, last);
    while (db_next(ledger, rows)) {
        int64_t id = sqlite3_column_int64(rows, 0);
        /* A span of no seconds costs nothing, and the one that it corrects may not be reached. */
        if (sqlite3_column_int64(rows, 2) > 0)
            g_array_prepend_val(spans, id);
        if (sqlite3_column_int(rows, 1) != SPAN_RUN)
            continue;
        *missing -= sqlite3_column_int64(rows, 2);
        if (*missing <= 0)
            return true;
    }
    return false;
}

/* No index finds a run's spans, but those of a run that has just ended are among the newest. */
static GArray *spans_of_ended_run(struct batch *batch, const struct ledger_entry *entry,
                                  int64_t seconds)
{
    struct ledger *ledger = batch->ledger;
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(int64_t));
    if (find_spans(ledger, entry, batch->last_span, INT64_MAX, spans, &seconds))
        return spans;
    sqlite3_stmt *blocks =
        db_query(ledger, "SELECT id FROM blocks WHERE latest >= ? ORDER BY id DESC", "i",
                 (int64_t)entry->start);
    while (db_next(ledger, blocks)) {
        int64_t after = sqlite3_column_int64(blocks, 0) * SPANS_PER_BLOCK - 1;
        int64_t last = MIN(after + SPANS_PER_BLOCK, batch->last_span);
        if (find_spans(ledger, entry, after, last, spans, &seconds))
            break;
    }
    return spans;
}

void refund_ended_run(struct batch *batch, const struct ledger_entry *entry, int64_t seconds)
{
    g_autoptr(GArray) spans = spans_of_ended_run(batch, entry, seconds);
    g_autofree char *reason = g_strconcat("the run ended in ", end_state_names[entry->state], NULL);
    char job[32];
    if (entry->array_job_id)
        g_snprintf(job, sizeof job, "%u_%u", entry->array_job_id, entry->array_task_id);
    else
        g_snprintf(job, sizeof job, "%u", entry->job_id);
    struct ledger_correction record = {.kind = SPAN_REFUND,
                                       .made = entry->until,
                                       .by = BY_THE_POLICY,
                                       .reason = reason,
                                       .jobs = job};

    struct amendment amendment;
    amendment_init(&amendment, batch->ledger, &record, false);
    if (amendment_take_run(&amendment, (struct run_key){entry->job_id, entry->start}, spans)) {
        amendment_refund(&amendment, 100);
        /* A run that cost nothing is marked too, so that it stays free if it is repriced. */
        amendment.run.changed = true;
        amendment_finish_run(&amendment);
        keyed_add(batch->ledger, &batch->charged, &amendment.run.added, 1);
    }
    amendment_save(&amendment);
    amendment_clear(&amendment);
}
