/* The ledger: every run and every grant, in one SQLite file.
 *
 * No second of a run is counted twice. An entry says how far its run has got in all, and the ledger
 * adds only the seconds that it does not have yet. So a caller that is not sure whether a write
 * went through can repeat it, and a later entry makes up for one that was lost. Seconds are never
 * taken back, and they keep the price at which they were added. Each write is one transaction,
 * which happens as a whole or not at all. A file that is damaged, or from a newer release, is
 * reported and left as it is.
 *
 * All of this may block on the disk, so never call it under Slurm's locks. A handle belongs to one
 * thread. Functions that take a GError return false or NULL with it set. */
#ifndef LIB_LEDGER_LEDGER_H
#define LIB_LEDGER_LEDGER_H

#include "lib/job/end_state.h"
#include "lib/policy/policy.h"

#define LEDGER_FILE "sitepolicy.db" /* in StateSaveLocation */

#define LEDGER_ERROR ledger_error_quark()
GQuark ledger_error_quark(void);

/* After any of these the handle stays usable, and the call can be repeated. If the file is
 * replaced, the handle moves to the new one. It never makes a file for one that was removed. */
enum ledger_error {
    LEDGER_ERROR_MISSING,
    LEDGER_ERROR_BUSY,
    LEDGER_ERROR_DAMAGED,
    LEDGER_ERROR_NEWER,
    LEDGER_ERROR_DISK,      /* full, read-only, forbidden or failing */
    LEDGER_ERROR_STATEMENT, /* SQLite refused one, and did not blame the file */
};

/* How far a run has got. A run is known by its job's id and its start. Entries may be repeated, or
 * lost: the ledger adds only the seconds that it does not have, as the ones that end at `until`. */
struct ledger_entry {
    uint32_t job_id;
    uint32_t array_job_id, array_task_id; /* 0 and 0 unless it is an array's task */
    bool restart;                         /* not the job's first run */
    bool ended; /* the first end wins: later entries for the run are ignored */
    time_t start;
    struct job_facts facts; /* with an account, in lower case, and what it holds */
    struct job_size size;
    const struct units *units; /* those of `price`; NULL for the handle's */
    struct price price;        /* of the added seconds */
    /* These count once it has ended. If it ran, the ledger then adds price_top_up() as a charge in
     * its first second. If it is `refunded`, the ledger then gives back all that it has cost. */
    enum end_state state;
    bool refunded;
    int64_t seconds; /* since its start, without suspended time */
    time_t until;
};

struct ledger_grant {
    char *account, *allocation;
    time_t period_start;
    time_t period_end;    /* 0 in a grant from format 1 */
    struct amounts hours; /* negative for a debit */
    const char
        *other_unit; /* when read: the key, interned, of a unit that `hours` has no row for */
    time_t made;
    char *by, *reason;
    char *id; /* the admin's own, which no other grant has; or NULL */
};

/* What one user has charged to one account. */
struct ledger_total {
    char *account, *user;
    struct amounts seconds; /* of each unit, with corrections */
    int64_t jobs;           /* first runs that started in the period */
    /* For ledger_totals_cut: when one of its runs started, and one of its seconds. No cut parts
     * those from the others. */
    time_t start, since;
};

/* A run that has ended, and what it cost in all. */
struct ledger_run {
    uint32_t job_id, array_job_id, array_task_id;
    const char *user, *account, *partition, *name;
    time_t start, end;
    int64_t seconds;
    struct amounts cost; /* in hours, with corrections */
    enum end_state state;
};

/* With `create`, makes the file if there is none. An older format is read as it is, and migrated by
 * the first write, so its balances are known even while it cannot be written. Never changes a file
 * that is damaged, emptied or newer: the error says which, and what to do. */
struct ledger *ledger_open(const char *path, bool create, GError **error);
void ledger_close(struct ledger *ledger);

/* The same, but the handle waits `seconds` for another process's lock, and not just one. */
struct ledger *ledger_open_waiting(const char *path, bool create, int seconds, GError **error);

/* Whether the file was of an earlier format when it was last read, so that a write migrates it. */
bool ledger_needs_migration(const struct ledger *ledger);

/* From now on, amounts go in and come out in the rows of `units`, whose keys it copies. At first
 * those are the built-in ones. The file has amounts by key, and keeps those of any other unit. */
void ledger_use_units(struct ledger *ledger, const struct units *units);

/* Writes all the entries (struct ledger_entry) in order, or none. `added`, if not NULL, gets the
 * sum of their new seconds. */
bool ledger_write(struct ledger *ledger, const GPtrArray *entries, int64_t *added, GError **error);

/* Ends each open run that this handle has written no entry for, with the seconds that it has so
 * far: Slurm has forgotten it. Should an entry for it come after all, the run goes on. */
bool ledger_end_forgotten(struct ledger *ledger, GError **error);

/* The totals (struct ledger_total) of the runs that match `selector`, within `period`. The answer
 * is remembered in the file if that can be written, so that asking again costs only what is new:
 * ask now and then, and the next start has little to read. */
GPtrArray *ledger_totals(struct ledger *ledger, const struct selector *selector,
                         struct period period, GError **error);

/* The times (time_t) at which an account's usage is to be parted, in rising order; or NULL. */
typedef const GArray *ledger_cuts(const char *account, void *user_data);

/* The same over all time, for awards, which each have their own dates. An account and a user have
 * one total for each stretch between two cuts in which runs started, and each in which those ran.
 * The answer is remembered under `name`, for as long as no cut falls inside one of its totals. */
GPtrArray *ledger_totals_cut(struct ledger *ledger, const struct selector *selector,
                             const char *name, ledger_cuts *cuts, void *user_data, GError **error);

/* Calls `each` for the user's last `limit` runs to end, the oldest first. */
bool ledger_recent(struct ledger *ledger, const char *user, int limit,
                   void (*each)(const struct ledger_run *run, void *user_data), void *user_data,
                   GError **error);

/* Does nothing if an earlier grant has its id. */
bool ledger_grant(struct ledger *ledger, const struct ledger_grant *grant, GError **error);

/* All the grants (struct ledger_grant), the oldest first. */
GPtrArray *ledger_grants(struct ledger *ledger, GError **error);

/* A moment in the period that the grant is for, also if the policy's time zone has changed. */
time_t ledger_grant_moment(const struct ledger_grant *grant);

/* Sets `known` if any run has been charged to the account. */
bool ledger_knows_account(struct ledger *ledger, const char *account, bool *known, GError **error);

/* Sets `changed` if another process has written or replaced the file since the last call, or
 * since it was opened. Cheap enough to poll. */
bool ledger_changed(struct ledger *ledger, bool *changed, GError **error);

#endif
