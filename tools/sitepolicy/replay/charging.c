/* Charges each second of a run once, however many records tell of it. */
#include "tools/sitepolicy/replay/charging.h"

/* Seconds that were charged before their run was known to have ended. */
struct part {
    int64_t seconds;
    time_t until;
    struct price price;
};

struct open_run {
    time_t start;
    time_t record_start, until; /* of its latest record */
    int64_t seconds;
    GArray *parts; /* of struct part */
};

struct charging {
    struct meter *meter;
    GHashTable *records;   /* a record's key -> twice its seconds, plus 1 if it ends its run */
    GHashTable *open_runs; /* a job's key -> struct open_run */
};

/* This is FNV-1a: a million hashes take far less room than the ids as text. */
void *row_key(const struct sacct_row *row, time_t start)
{
    const uint64_t prime = UINT64_C(0x100000001b3);
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (const char *letter = row->id; *letter; letter++)
        hash = (hash ^ (unsigned char)*letter) * prime;
    return GSIZE_TO_POINTER((hash * prime ^ (uint64_t)start) * prime);
}

guint row_key_hash(const void *key)
{
    return (guint)((uint64_t)(uintptr_t)key >> 32 ^ (uintptr_t)key);
}

static void open_run_destroy(void *run)
{
    g_array_unref(((struct open_run *)run)->parts);
    g_free(run);
}

struct charging *charging_create(struct meter *meter)
{
    struct charging *charging = g_new(struct charging, 1);
    *charging = (struct charging){
        .meter = meter,
        .records = g_hash_table_new(row_key_hash, NULL),
        .open_runs = g_hash_table_new_full(row_key_hash, NULL, NULL, open_run_destroy),
    };
    return charging;
}

void charging_destroy(struct charging *charging)
{
    g_hash_table_unref(charging->records);
    g_hash_table_unref(charging->open_runs);
    g_free(charging);
}

/* Sets `added` to the seconds that no earlier row gave. False if the row tells nothing new. */
static bool take_record(struct charging *charging, const struct sacct_row *row, int64_t *added)
{
    void *key = row_key(row, row->start);
    void *value = NULL;
    bool known = g_hash_table_lookup_extended(charging->records, key, NULL, &value);
    int64_t charged = (int64_t)(GPOINTER_TO_SIZE(value) / 2);
    bool had_ended = GPOINTER_TO_SIZE(value) % 2 == 1;
    *added = MAX(row->seconds - charged, 0);
    if (had_ended || (known && !*added && !sacct_ended(row)))
        return false;
    g_hash_table_insert(charging->records, key,
                        GSIZE_TO_POINTER((charged + *added) * 2 + sacct_ended(row)));
    return true;
}

/* The run that the row carries on, or NULL if it begins one. */
static struct open_run *run_so_far(const struct charging *charging, const struct sacct_row *row)
{
    struct open_run *run = g_hash_table_lookup(charging->open_runs, row_key(row, 0));
    if (run && (row->start == run->record_start || row->start == run->until))
        return run;
    return NULL;
}

static void keep_part(struct charging *charging, const struct sacct_row *row, struct part part)
{
    struct open_run *run = run_so_far(charging, row);
    if (!run) {
        run = g_new(struct open_run, 1);
        *run = (struct open_run){.start = row->start,
                                 .parts = g_array_new(FALSE, FALSE, sizeof(struct part))};
        g_hash_table_insert(charging->open_runs, row_key(row, 0), run);
    }
    run->record_start = row->start;
    run->until = part.until;
    run->seconds += part.seconds;
    g_array_append_val(run->parts, part);
}

static void refund_parts(struct meter *meter, const struct open_run *run,
                         const struct job_facts *facts)
{
    for (guint i = 0; i < run->parts->len; i++) {
        const struct part *part = &g_array_index(run->parts, struct part, i);
        struct price back = {0};
        amounts_add(&back.per_hour, &part->price.per_hour, -1);
        meter_charge_past(meter, &(struct charged_run){facts, &back, run->start},
                          (struct run_progress){.until = part->until}, part->seconds, false);
    }
}

bool charging_add(struct charging *charging, const struct sacct_row *row,
                  const struct sacct_run *run, bool new_job)
{
    int64_t added;
    if (!take_record(charging, row, &added))
        return false;
    struct charged_run charged = {&run->facts, &run->price, row->start};
    struct run_progress progress = {
        .seconds = added, .until = row->end, .ended = sacct_ended(row), .state = run->state};
    if (!row->end)
        progress.until = row->start + row->seconds;
    const struct open_run *earlier = run_so_far(charging, row);
    if (earlier) {
        charged.start = earlier->start;
        progress.seconds += earlier->seconds;
    }
    meter_charge_past(charging->meter, &charged, progress, added, new_job);

    if (!progress.ended) {
        keep_part(charging, row, (struct part){added, progress.until, run->price});
    } else if (earlier) {
        if (charging->meter->totals->policy->refunds[run->state])
            refund_parts(charging->meter, earlier, &run->facts);
        g_hash_table_remove(charging->open_runs, row_key(row, 0));
    }
    return true;
}
