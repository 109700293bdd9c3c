/* Works out a run's items from its spans, and appends what a correction changes of them. */
#include "lib/ledger/amend.h"

static void account_change_destroy(void *data)
{
    struct account_change *change = data;
    g_free(change->account);
    g_free(change);
}

void amendment_init(struct amendment *amendment, struct ledger *ledger,
                    const struct ledger_correction *record, bool dry_run)
{
    *amendment = (struct amendment){
        .ledger = ledger,
        .record = *record,
        .dry_run = dry_run,
        .totals = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, account_change_destroy),
        .accounts = g_hash_table_new(NULL, NULL),
        .items = g_array_new(FALSE, FALSE, sizeof(struct item)),
    };
    amendment->record.number = 0;
}

void amendment_clear(struct amendment *amendment)
{
    g_hash_table_unref(amendment->accounts);
    g_hash_table_unref(amendment->totals);
    g_array_unref(amendment->items);
}

static struct item *item_with_id(GArray *items, int64_t id)
{
    for (guint i = 0; i < items->len; i++)
        if (g_array_index(items, struct item, i).row.id == id)
            return &g_array_index(items, struct item, i);
    return NULL;
}

static void take_span(struct amendment *amendment, const struct span_row *row)
{
    struct ledger *ledger = amendment->ledger;
    struct keyed price = span_row_price(ledger, row);
    if (!row->corrects) {
        struct item item = {.row = *row, .price = price};
        g_array_append_val(amendment->items, item);
        return;
    }
    struct item *item = item_with_id(amendment->items, row->corrects);
    if (!item)
        db_fail_damaged(ledger, "a part of a run that was corrected is missing");
    else if (row->kind == SPAN_REFUND)
        keyed_add(ledger, &item->refund, &price, 1);
    else if (row->kind == SPAN_TRANSFER)
        item->row.profile = row->profile; /* the later span of each pair is the receiving one */
    else
        keyed_add(ledger, &item->price, &price, 1);
}

void amendment_take_run(struct amendment *amendment, const int64_t *spans, size_t count)
{
    g_array_set_size(amendment->items, 0);
    amendment->changed = false;
    struct span_row row;
    for (size_t i = 0; i < count && span_row_read(amendment->ledger, spans[i], &row); i++)
        take_span(amendment, &row);
}

static struct account_change *change_of(struct amendment *amendment, int64_t profile)
{
    struct account_change *change =
        g_hash_table_lookup(amendment->accounts, GINT_TO_POINTER(profile));
    if (change)
        return change;
    sqlite3_stmt *row =
        db_query(amendment->ledger, "SELECT account FROM profiles WHERE id = ?", "i", profile);
    const char *account = "";
    if (db_next(amendment->ledger, row))
        account = db_text(row, 0);
    change = g_hash_table_lookup(amendment->totals, account);
    if (!change) {
        change = g_new(struct account_change, 1);
        *change = (struct account_change){
            .account = g_strdup(account), .last_run = -1, .touches = {INT64_MAX, INT64_MIN}};
        g_hash_table_insert(amendment->totals, change->account, change);
    }
    g_hash_table_insert(amendment->accounts, GINT_TO_POINTER(profile), change);
    return change;
}

static void add_to_totals(struct amendment *amendment, const struct span_row *row,
                          const struct keyed *price)
{
    struct account_change *change = change_of(amendment, row->profile);
    keyed_add(amendment->ledger, &change->seconds, price, (double)(row->until - row->since));
    if (row->job_id && change->last_run != amendment->runs)
        change->runs++;
    change->last_run = amendment->runs;
    change->touches.start = MIN(change->touches.start, row->since);
    change->touches.end = MAX(change->touches.end, MAX(row->until, row->since + 1));
    change->unsaved = true;
    amendment->changed = true;
}

/* Returns the new span's id. */
static int64_t append(struct amendment *amendment, struct span_row row, const struct keyed *price)
{
    struct ledger *ledger = amendment->ledger;
    struct ledger_correction *record = &amendment->record;
    if (amendment->dry_run)
        return 0;
    if (!record->number) {
        db_run(ledger, "INSERT INTO corrections VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", "iittttt",
               (int64_t)record->kind, (int64_t)record->made, record->by, record->reason, record->id,
               record->jobs, record->to);
        record->number = db_inserted_id(ledger);
    }
    row.correction = record->number;
    span_row_set_price(ledger, &row, price);
    span_row_append(ledger, &row);
    return row.id;
}

static struct span_row correcting_row(const struct item *item, enum span_kind kind)
{
    struct span_row row = item->row;
    row.kind = kind;
    row.corrects = item->row.id;
    row.counted = 0;
    return row;
}

/* Appends a span that takes `amount`, which is a part of the item, to `target`. */
static void adjust(struct amendment *amendment, struct item *item, enum span_kind kind,
                   struct keyed *amount, const struct keyed *target)
{
    struct keyed difference = *target;
    keyed_add(amendment->ledger, &difference, amount, -1);
    if (keyed_is_zero(&difference) || item->row.until == item->row.since)
        return;
    struct span_row row = correcting_row(item, kind);
    add_to_totals(amendment, &row, &difference);
    int64_t id = append(amendment, row, &difference);
    if (!item->row.id)
        item->row.id = id;
    *amount = *target;
}

void amendment_set_price(struct amendment *amendment, struct item *item, const struct keyed *price)
{
    adjust(amendment, item, amendment->record.kind, &item->price, price);
}

void amendment_set_refund(struct amendment *amendment, struct item *item, double percent)
{
    struct keyed refund = {0};
    keyed_add(amendment->ledger, &refund, &item->price, -percent / 100);
    adjust(amendment, item, SPAN_REFUND, &item->refund, &refund);
}

static struct keyed net_price(struct ledger *ledger, const struct item *item)
{
    struct keyed net = item->price;
    keyed_add(ledger, &net, &item->refund, 1);
    return net;
}

void amendment_move(struct amendment *amendment, struct item *item, int64_t profile)
{
    struct keyed net = net_price(amendment->ledger, item);
    struct keyed taken = {0};
    keyed_add(amendment->ledger, &taken, &net, -1);

    struct span_row from = correcting_row(item, SPAN_TRANSFER);
    struct span_row to = from;
    to.profile = profile;
    from.counted = -item->row.counted;
    to.counted = item->row.counted;
    if (item->row.kind == SPAN_RUN) {
        from.flags |= SPAN_TIME_OUT;
        to.flags |= SPAN_TIME_IN;
    }
    add_to_totals(amendment, &from, &taken);
    append(amendment, from, &taken);
    append(amendment, to, &net);
    item->row.profile = profile;
}

void amendment_finish_run(struct amendment *amendment, double percent_refunded)
{
    struct ledger *ledger = amendment->ledger;
    if (!amendment->changed)
        return;
    amendment->runs++;
    if (amendment->dry_run)
        return;
    struct keyed cost = {0};
    const struct item *item = NULL;
    for (guint i = 0; i < amendment->items->len; i++) {
        item = &g_array_index(amendment->items, struct item, i);
        struct keyed net = net_price(ledger, item);
        keyed_add(ledger, &cost, &net, (double)(item->row.until - item->row.since));
    }
    if (!item)
        return;
    g_autofree char *json = keyed_json(&cost);
    db_run(ledger,
           "UPDATE runs SET core_seconds = ?3, gpu_seconds = ?4, unit_seconds = ?5, refunded = ?6,"
           " profile = ?7" OF_RUN,
           "iiddtdi", item->row.job_id, item->row.start, cost.core, cost.gpu, json,
           percent_refunded, item->row.profile);
}

void amendment_save(struct amendment *amendment)
{
    if (amendment->dry_run)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, amendment->totals);
    for (struct account_change *change; g_hash_table_iter_next(&each, NULL, (void **)&change);) {
        if (!change->unsaved)
            continue;
        g_autofree char *json = keyed_json(&change->seconds);
        db_run(amendment->ledger,
               "INSERT OR REPLACE INTO correction_totals VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
               "itiiiddt", amendment->record.number, change->account, change->runs,
               (int64_t)change->touches.start, (int64_t)change->touches.end, change->seconds.core,
               change->seconds.gpu, json);
        change->unsaved = false;
    }
}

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

/* A span of no seconds may have been corrected, and lie beyond where the search stopped. */
static void drop_empty_corrections(struct ledger *ledger, GArray *spans)
{
    for (guint i = spans->len; i-- > 0;)
        if (db_run(ledger, "SELECT corrects AND since = until FROM spans WHERE id = ?", "i",
                   g_array_index(spans, int64_t, i)))
            g_array_remove_index(spans, i);
}

void refund_ended_run(struct batch *batch, const struct ledger_entry *entry, int64_t seconds)
{
    g_autoptr(GArray) spans = spans_of_ended_run(batch, entry, seconds);
    drop_empty_corrections(batch->ledger, spans);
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
    amendment_take_run(&amendment, (const int64_t *)(void *)spans->data, spans->len);
    for (guint i = 0; i < amendment.items->len; i++)
        amendment_set_refund(&amendment, &g_array_index(amendment.items, struct item, i), 100);
    /* A run that cost nothing is marked too, so that it stays free if it is repriced. */
    amendment.changed = true;
    amendment_finish_run(&amendment, 100);
    amendment_save(&amendment);
    amendment_clear(&amendment);
}
