/* Works out a run's items from its spans, and appends what a correction changes of them. */
#include "lib/ledger/amend.h"

#include <string.h>

guint run_key_hash(const void *key)
{
    const struct run_key *run = key;
    return run->job_id * 8191 + (guint)run->start;
}

gboolean run_key_equal(const void *a, const void *b)
{
    const struct run_key *one = a;
    const struct run_key *other = b;
    return one->job_id == other->job_id && one->start == other->start;
}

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
        .profiles = profiles_create(ledger),
        .items = g_array_new(FALSE, FALSE, sizeof(struct item)),
    };
    amendment->record.number = 0;
}

void amendment_clear(struct amendment *amendment)
{
    profiles_destroy(amendment->profiles);
    g_hash_table_unref(amendment->totals);
    g_array_unref(amendment->items);
}

void amendment_split(struct amendment *amendment, int64_t id, time_t at)
{
    for (guint i = 0; i < amendment->items->len; i++) {
        struct item *item = &g_array_index(amendment->items, struct item, i);
        if ((id && item->row.id != id) || at <= item->row.since || at >= item->row.until)
            continue;
        struct item rest = *item;
        item->row.until = rest.row.since = at;
        rest.row.counted = 0;
        g_array_insert_val(amendment->items, i + 1, rest);
    }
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
    amendment_split(amendment, row->corrects, row->since);
    amendment_split(amendment, row->corrects, row->until);
    for (guint i = 0; i < amendment->items->len; i++) {
        struct item *item = &g_array_index(amendment->items, struct item, i);
        if (item->row.id != row->corrects || item->row.since < row->since ||
            item->row.until > row->until)
            continue;
        if (row->kind == SPAN_REFUND)
            keyed_add(ledger, &item->refund, &price, 1);
        else if (row->kind == SPAN_TRANSFER)
            item->row.profile = row->profile; /* the later span of each pair is the receiving one */
        else
            keyed_add(ledger, &item->price, &price, 1);
    }
}

bool amendment_take_run(struct amendment *amendment, struct run_key run, const GArray *spans)
{
    struct ledger *ledger = amendment->ledger;
    sqlite3_stmt *stored = db_query(ledger,
                                    "SELECT state, end_state, seconds, profile, refunded,"
                                    " core_seconds, gpu_seconds, unit_seconds FROM runs" OF_RUN,
                                    "ii", (int64_t)run.job_id, (int64_t)run.start);
    if (!db_next(ledger, stored)) {
        db_fail_damaged(ledger, "a run that has spans is missing");
        return false;
    }
    amendment->run = (struct run_in_hand){
        .key = run,
        .state = (enum run_state)sqlite3_column_int(stored, 0),
        .end_state = db_end_state(stored, 1),
        .seconds = sqlite3_column_int64(stored, 2),
        .profile = sqlite3_column_int64(stored, 3),
        .refunded = sqlite3_column_double(stored, 4),
        .cost = db_keyed(ledger, stored, 5),
    };
    sqlite3_reset(stored);
    g_array_set_size(amendment->items, 0);
    struct span_row row;
    for (guint i = 0; i < spans->len; i++)
        if (span_row_read(ledger, g_array_index(spans, int64_t, i), &row))
            take_span(amendment, &row);
    return !ledger->error;
}

static struct account_change *change_of(struct amendment *amendment, struct profile *profile)
{
    if (!profile->note)
        profile->note = g_hash_table_lookup(amendment->totals, profile->account);
    if (!profile->note) {
        struct account_change *change = g_new(struct account_change, 1);
        *change = (struct account_change){.account = g_strdup(profile->account),
                                          .last_run = -1,
                                          .touches = {INT64_MAX, INT64_MIN}};
        g_hash_table_insert(amendment->totals, change->account, change);
        profile->note = change;
    }
    return profile->note;
}

static void add_to_totals(struct amendment *amendment, const struct span_row *row,
                          const struct keyed *price)
{
    struct profile *profile = profile_with_id(amendment->profiles, row->profile);
    if (!profile)
        return;
    struct account_change *change = change_of(amendment, profile);
    double seconds = (double)(row->until - row->since);
    keyed_add(amendment->ledger, &change->seconds, price, seconds);
    keyed_add(amendment->ledger, &amendment->run.added, price, seconds);
    if (row->job_id && change->last_run != amendment->runs)
        change->runs++;
    change->last_run = amendment->runs;
    change->touches.start = MIN(change->touches.start, row->since);
    change->touches.end = MAX(change->touches.end, MAX(row->until, row->since + 1));
    change->unsaved = true;
    amendment->run.changed = true;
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

void amendment_refund(struct amendment *amendment, double percent)
{
    struct run_in_hand *run = &amendment->run;
    run->refunded = MAX(run->refunded, percent);
    for (guint i = 0; i < amendment->items->len; i++)
        amendment_set_refund(amendment, &g_array_index(amendment->items, struct item, i),
                             run->refunded);
}

void amendment_note_refund(struct amendment *amendment)
{
    static const struct keyed nothing;
    if (!amendment->items->len)
        return;
    struct span_row row =
        correcting_row(&g_array_index(amendment->items, struct item, 0), SPAN_REFUND);
    add_to_totals(amendment, &row, &nothing);
    append(amendment, row, &nothing);
}

static void move(struct amendment *amendment, const struct item *item, int64_t profile)
{
    struct keyed net = item->price;
    keyed_add(amendment->ledger, &net, &item->refund, 1);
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
}

void amendment_transfer(struct amendment *amendment, const char *account)
{
    for (guint i = 0; i < amendment->items->len; i++) {
        const struct item *item = &g_array_index(amendment->items, struct item, i);
        const struct profile *profile = profile_with_id(amendment->profiles, item->row.profile);
        if (!profile || !strcmp(profile->account, account))
            continue;
        struct job_facts facts = {0};
        profile_describe(profile, &facts);
        facts.account = account;
        if (!amendment->dry_run)
            amendment->run.profile = profile_id(amendment->ledger, &facts);
        move(amendment, item, amendment->run.profile);
    }
}

void amendment_finish_run(struct amendment *amendment)
{
    struct run_in_hand *run = &amendment->run;
    if (!run->changed)
        return;
    amendment->runs++;
    if (amendment->dry_run)
        return;
    struct keyed cost = run->cost;
    if (amendment->record.kind != SPAN_TRANSFER)
        keyed_add(amendment->ledger, &cost, &run->added, 1);
    g_autofree char *json = keyed_json(&cost);
    db_run(amendment->ledger,
           "UPDATE runs SET core_seconds = ?3, gpu_seconds = ?4, unit_seconds = ?5, refunded = ?6,"
           " profile = ?7" OF_RUN,
           "iiddtdi", (int64_t)run->key.job_id, (int64_t)run->key.start, cost.core, cost.gpu, json,
           run->refunded, run->profile);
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
