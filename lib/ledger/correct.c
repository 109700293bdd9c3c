/* Refunds and transfers of jobs, and charges that are no job's. */
#include <string.h>

#include "lib/ledger/walk.h"

#define RUNS_PER_LOCK 50000 /* that a search passes over */

static struct ledger_target read_target(sqlite3_stmt *row)
{
    return (struct ledger_target){
        .job_id = (uint32_t)sqlite3_column_int64(row, 0),
        .array_job_id = (uint32_t)sqlite3_column_int64(row, 1),
        .array_task_id = (uint32_t)sqlite3_column_int64(row, 2),
        .user = g_intern_string(db_text(row, 3)),
        .account = g_intern_string(db_text(row, 4)),
        .start = sqlite3_column_int64(row, 5),
        .until = sqlite3_column_int64(row, 6),
        .restart = sqlite3_column_int(row, 7),
        .running = sqlite3_column_int(row, 8) == RUN_OPEN,
        .state = db_end_state(row, 9),
        .refunded = sqlite3_column_double(row, 10),
    };
}

static int by_start(const void *one, const void *other)
{
    const struct ledger_target *a = one;
    const struct ledger_target *b = other;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return COMPARE(a->job_id, b->job_id);
}

/* No index finds an array's tasks, so this reads all the runs. */
GArray *ledger_find_runs(struct ledger *ledger, const GArray *ids, GError **error)
{
    g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
    int64_t lowest = INT64_MAX;
    int64_t highest = 0;
    for (guint i = 0; i < ids->len; i++) {
        uint32_t id = g_array_index(ids, uint32_t, i);
        g_hash_table_add(wanted, GUINT_TO_POINTER(id));
        lowest = MIN(lowest, id);
        highest = MAX(highest, id);
    }
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(struct ledger_target));
    for (int64_t after = 0, last = 0; after < UINT32_MAX; after = last) {
        db_begin(ledger, DB_READ);
        last =
            db_run(ledger, "SELECT job_id FROM runs WHERE job_id > ? ORDER BY 1 LIMIT 1 OFFSET ?",
                   "ii", after, (int64_t)RUNS_PER_LOCK);
        if (!last)
            last = UINT32_MAX;
        sqlite3_stmt *rows =
            db_query(ledger,
                     "SELECT job_id, array_job_id, array_task_id, profiles.user, account, start,"
                     " until, restart, state, end_state, refunded"
                     " FROM runs CROSS JOIN profiles ON profiles.id = profile"
                     " WHERE job_id > ?1 AND job_id <= ?2"
                     " AND (+job_id BETWEEN ?3 AND ?4 OR array_job_id BETWEEN ?3 AND ?4)",
                     "iiii", after, last, lowest, highest);
        while (db_next(ledger, rows)) {
            struct ledger_target target = read_target(rows);
            if (g_hash_table_contains(wanted, GUINT_TO_POINTER(target.job_id)) ||
                g_hash_table_contains(wanted, GUINT_TO_POINTER(target.array_job_id)))
                g_array_append_val(targets, target);
        }
        if (!db_end(ledger, error))
            return NULL;
    }
    g_array_sort(targets, by_start);
    return g_steal_pointer(&targets);
}

/* A refund or a transfer. */
struct of_jobs {
    GHashTable *targets; /* struct run_key -> struct ledger_target */
    double percent;
    const char *account; /* NULL for a refund */
};

static bool is_target(struct run_key run, G_GNUC_UNUSED time_t until, void *of_jobs)
{
    return g_hash_table_contains(((struct of_jobs *)of_jobs)->targets, &run);
}

static void correct_target(struct amendment *amendment, void *user_data)
{
    struct of_jobs *of_jobs = user_data;
    struct ledger_target *target = g_hash_table_lookup(of_jobs->targets, &amendment->run.key);
    target->running = amendment->run.state == RUN_OPEN;
    target->refunded = amendment->run.refunded;
    if (target->running)
        return;
    if (of_jobs->account)
        amendment_transfer(amendment, of_jobs->account);
    else
        amendment_refund(amendment, of_jobs->percent);
    if (!amendment->run.changed && amendment->run.refunded > target->refunded)
        amendment_note_refund(amendment);
    target->changed = amendment->run.changed;
    target->hours = keyed_hours(amendment->ledger, &amendment->run.added);
}

static bool correct_targets(struct ledger *ledger, const struct ledger_request *request,
                            enum span_kind kind, GArray *targets, struct of_jobs of_jobs,
                            struct ledger_result *result, GError **error)
{
    g_autoptr(GHashTable) by_run = g_hash_table_new_full(run_key_hash, run_key_equal, g_free, NULL);
    of_jobs.targets = by_run;
    struct walk walk = {{INT64_MAX, INT64_MIN}, is_target, correct_target, &of_jobs};
    for (guint i = 0; i < targets->len; i++) {
        struct ledger_target *target = &g_array_index(targets, struct ledger_target, i);
        struct run_key *key = g_new(struct run_key, 1);
        *key = (struct run_key){target->job_id, target->start};
        g_hash_table_replace(by_run, key, target);
        walk.period.start = MIN(walk.period.start, target->start);
        /* A run that nobody saw end may have gone on since it was found. */
        if (target->running || target->state == END_UNKNOWN)
            walk.period.end = INT64_MAX;
        walk.period.end = MAX(walk.period.end, MAX(target->start, target->until));
    }
    return walk_runs(ledger, request, kind, of_jobs.account, &walk, result, error);
}

bool ledger_refund(struct ledger *ledger, const struct ledger_request *request, GArray *targets,
                   double percent, struct ledger_result *result, GError **error)
{
    return correct_targets(ledger, request, SPAN_REFUND, targets,
                           (struct of_jobs){.percent = percent}, result, error);
}

bool ledger_transfer(struct ledger *ledger, const struct ledger_request *request, GArray *targets,
                     const char *account, struct ledger_result *result, GError **error)
{
    return correct_targets(ledger, request, SPAN_TRANSFER, targets,
                           (struct of_jobs){.account = account}, result, error);
}

static bool find_earlier_charge(struct ledger *ledger, const char *id, struct ledger_result *result)
{
    sqlite3_stmt *row = db_query(ledger,
                                 "SELECT account, core_seconds, gpu_seconds, unit_seconds"
                                 " FROM corrections CROSS JOIN correction_totals ON correction = id"
                                 " WHERE given_id = ? AND given_id <> ''",
                                 "t", id);
    if (!db_next(ledger, row))
        return false;
    struct keyed seconds = db_keyed(ledger, row, 1);
    struct amounts hours = keyed_hours(ledger, &seconds);
    result_add(result, db_text(row, 0), 0, &hours);
    return true;
}

static void add_charge(struct amendment *amendment, const struct ledger_charge *charge)
{
    struct ledger *ledger = amendment->ledger;
    struct item item = {.row = span_row_of(ledger, &(struct ledger_entry){.facts = charge->facts})};
    item.row.start = item.row.since = charge->at;
    item.row.until = charge->at + 1;
    struct amounts seconds = {0};
    amounts_add(&seconds, &charge->hours, 3600);
    struct keyed price = keyed_from(&seconds, &ledger->units);
    amendment_set_price(amendment, &item, &price);
    amendment_save(amendment);
}

bool ledger_charge(struct ledger *ledger, const struct ledger_request *request,
                   const struct ledger_charge *charge, bool *repeated, struct ledger_result *result,
                   GError **error)
{
    struct amendment amendment;
    amendment_for(&amendment, ledger, request, SPAN_CHARGE, NULL);
    struct batch batch = batch_begin(ledger);
    *result = amendment_result(&amendment);
    *repeated = find_earlier_charge(ledger, request->id, result);
    if (!*repeated) {
        add_charge(&amendment, charge);
        result_add(result, charge->facts.account, 0, &charge->hours);
    }
    amendment_clear(&amendment);
    if (request->dry_run || *repeated)
        return db_discard(ledger, error);
    return batch_end(&batch, error);
}
