/* Adds past runs from Slurm's accounting, and counts no second twice. */
#include "lib/ledger/past.h"

#include <stdlib.h>

#include "lib/ledger/amend.h"

#define ZONE_STEP 900              /* seconds: all zones are whole quarter-hours apart */
#define ZONE_SHIFT_MAX (26 * 3600) /* from UTC-12 to UTC+14 */
#define STAMPS_APART_MAX                                                                           \
    60 /* seconds by which sacct and the controller may differ on one moment                       \
        */

struct stored_run {
    time_t start, until;
    enum run_state state;
    int64_t seconds;
};

static bool read_run(struct ledger *ledger, sqlite3_stmt *row, struct stored_run *run)
{
    if (!db_next(ledger, row))
        return false;
    *run = (struct stored_run){
        .start = sqlite3_column_int64(row, 0),
        .until = sqlite3_column_int64(row, 1),
        .state = (enum run_state)sqlite3_column_int(row, 2),
        .seconds = sqlite3_column_int64(row, 3),
    };
    sqlite3_reset(row);
    return true;
}

/* The job's last run to start by `time`. A job that scrontab repeats has any number. */
static bool last_run_by(struct ledger *ledger, uint32_t job_id, time_t time, struct stored_run *run)
{
    return read_run(ledger,
                    db_query(ledger,
                             "SELECT start, until, state, seconds FROM runs"
                             " WHERE job_id = ? AND start <= ? ORDER BY start DESC LIMIT 1",
                             "ii", (int64_t)job_id, (int64_t)time),
                    run);
}

/* Whether a record that begins at `start` is a part of a run that began no later than its end. */
static bool is_part_of(const struct stored_run *run, time_t start)
{
    return run->start >= start || run->state == RUN_OPEN || start < run->until ||
           (start == run->until && run->state == RUN_UNFINISHED);
}

/* Files may be imported in any order, so a later run may have counted the job already. */
static bool is_counted(struct ledger *ledger, uint32_t job_id)
{
    return db_run(ledger, "SELECT 1 FROM runs WHERE job_id = ? AND NOT restart LIMIT 1", "i",
                  (int64_t)job_id);
}

static void import_one(struct batch *batch, struct ledger_past *past)
{
    struct ledger *ledger = batch->ledger;
    struct ledger_entry entry = past->entry;
    struct stored_run run;
    past->added = 0;
    past->cost = (struct amounts){0};
    if (past->other_start && last_run_by(ledger, entry.job_id, past->other_start, &run) &&
        run.start == past->other_start) {
        entry.until += past->other_start - entry.start;
        entry.start = past->other_start;
    }

    entry.restart = last_run_by(ledger, entry.job_id, MAX(entry.start, entry.until - 1), &run);
    past->known = entry.restart && is_part_of(&run, entry.start);
    if (past->known) {
        /* An open run is the controller's to meter. */
        if (run.state != RUN_UNFINISHED || entry.until < run.until)
            return;
        if (run.start != entry.start)
            entry.seconds = run.seconds + MIN(entry.until - run.until, entry.seconds);
        entry.start = run.start;
    }
    entry.restart = entry.restart || is_counted(ledger, entry.job_id);
    past->added = batch_add(batch, &entry, entry.ended ? RUN_ENDED : RUN_UNFINISHED);
    past->cost = keyed_hours(ledger, &batch->charged);
}

bool ledger_import(struct ledger *ledger, struct ledger_past *pasts, size_t count, bool dry_run,
                   GError **error)
{
    struct batch batch = batch_begin(ledger);
    /* 32 MB: a batch of many users' runs touches a page of the index for each. */
    db_script(ledger, "PRAGMA cache_size = -32000");
    for (size_t i = 0; i < count; i++)
        import_one(&batch, &pasts[i]);
    if (dry_run)
        return db_discard(ledger, error);
    return batch_end(&batch, error);
}

/* Whether import_one would take the record for a run that is plainly not its own. */
static bool is_stranger(struct ledger *ledger, const struct ledger_past *past)
{
    const struct ledger_entry *entry = &past->entry;
    struct stored_run run;
    if (!last_run_by(ledger, entry->job_id, MAX(entry->start, entry->until - 1), &run) ||
        !is_part_of(&run, entry->start))
        return false;
    if (db_run(ledger, "SELECT (SELECT text FROM texts WHERE id = user) <> ?3 FROM runs" OF_RUN,
               "iit", (int64_t)entry->job_id, (int64_t)run.start, entry->facts.user))
        return true;
    if (run.start == entry->start || past->other_start)
        return false;
    /* The record of a job that was resized begins later than its run, but lies within it. */
    return entry->start < run.start - STAMPS_APART_MAX ||
           (run.state == RUN_ENDED && entry->until > run.until + STAMPS_APART_MAX) ||
           (entry->facts.name &&
            db_run(ledger, "SELECT (SELECT text FROM texts WHERE id = name) <> ?3 FROM runs" OF_RUN,
                   "iit", (int64_t)entry->job_id, (int64_t)run.start, entry->facts.name));
}

bool ledger_compare(struct ledger *ledger, const struct ledger_past *pasts, size_t count,
                    struct ledger_likeness *likeness, GError **error)
{
    db_begin(ledger, DB_READ);
    for (size_t i = 0; i < count; i++) {
        const struct ledger_entry *entry = &pasts[i].entry;
        if (!likeness->stranger && is_stranger(ledger, &pasts[i]))
            likeness->stranger = entry->job_id;
        struct stored_run run;
        if (last_run_by(ledger, entry->job_id, entry->start, &run) && run.start == entry->start) {
            likeness->same++;
            continue;
        }
        sqlite3_stmt *rows = db_query(
            ledger, "SELECT start, seconds, restart, state FROM runs WHERE job_id = ? LIMIT 2", "i",
            (int64_t)entry->job_id);
        if (!db_next(ledger, rows))
            continue;
        int64_t shift = entry->start - sqlite3_column_int64(rows, 0);
        bool alike = sqlite3_column_int64(rows, 1) == entry->seconds &&
                     !sqlite3_column_int(rows, 2) && sqlite3_column_int(rows, 3) == RUN_ENDED &&
                     !pasts[i].other_start;
        if (alike && !db_next(ledger, rows) && shift % ZONE_STEP == 0 &&
            llabs(shift) <= ZONE_SHIFT_MAX) {
            likeness->shifted++;
            likeness->job_id = entry->job_id;
            likeness->shift = shift;
        }
    }
    return db_end(ledger, error);
}
