/* The meter follows each run from its start to its end, and touches no disk.
 *
 * A running job counts in three places, and the meter changes them together. What it holds is in
 * the holdings, against caps. What it has used is in the usage totals. What it may still use, up to
 * its time limit, is committed there. Its seconds only grow: a clock that is set back refunds
 * nothing.
 *
 * Used seconds are also cut into segments, which wait for the ledger. So the usage totals are
 * always the ledger, plus those segments, plus each run's `unwritten` seconds. meter_install relies
 * on that to bring tables that were read from the ledger up to date. */
#ifndef LIB_ACCOUNTING_METER_H
#define LIB_ACCOUNTING_METER_H

#include "lib/accounting/segment.h"
#include "lib/accounting/usage_totals.h"

/* While the ledger cannot be written, this many segments wait for it. Later ones are dropped,
 * except the ends of runs that it has been told of. */
#define UNWRITTEN_MAX 200000

struct run {
    uint32_t job_id;
    unsigned seen; /* the caller's, for meter_drop_unseen */
    time_t start;
    struct run_spec *spec;     /* NULL once it has ended */
    struct run_spec *foreseen; /* one that it may be about to take; it holds both meanwhile */
    uint64_t fingerprint;      /* the caller's, to tell when it needs a new spec */
    struct run_progress progress;
    struct amounts cost; /* so far; like each spec's price, in the units of the meter's policy */

    int64_t allowed;     /* as in its progress, while it was running; or UNLIMITED */
    int64_t ceiling;     /* it is charged no more seconds than this */
    int64_t doubted;     /* its seconds when it was given that ceiling */
    bool runs_on;        /* it is open-ended, and was seen to run past its limit */
    int64_t unwritten;   /* the last so many seconds are in no segment yet */
    bool announced;      /* it has had a segment */
    bool recovered;      /* it began before the meter did */
    bool counted;        /* the totals have counted it as a job */
    struct period ahead; /* what it has committed */
    int64_t behind;      /* its seconds before that */
};

struct meter {
    struct usage_totals *totals;
    struct holdings *holdings;
    struct usage_source usage_source;
    GHashTable *runs;    /* job id -> struct run; an ended one stays while Slurm has its job */
    GPtrArray *segments; /* not yet in the ledger, oldest first */
    int64_t dropped;     /* segments lost to UNWRITTEN_MAX */
};

struct meter *meter_create(const struct policy *policy);
void meter_destroy(struct meter *meter);
void meter_follow(struct meter *meter, const struct policy *policy);

/* meter_source.c: looks usage up in the meter. */
struct usage_source meter_usage_source(const struct meter *meter);

struct run *meter_run(const struct meter *meter, uint32_t job_id);

/* The next run that has not ended, from an iterator over `runs`; NULL after the last. */
struct run *meter_next_running(GHashTableIter *each);

/* Starts a run, and takes `spec`. An earlier one of the job is ended; or forgotten, if it never
 * got going. */
struct run *meter_begin(struct meter *meter, struct run_spec *spec);

/* The same for a run that began before the meter did. The ledger alone knows how much of its past
 * is new, so that part reaches the usage totals when they are next read. */
struct run *meter_recover(struct meter *meter, struct run_spec *spec, struct run_progress progress);

/* Charges what is new in `progress`, and commits the rest of the time limit from `now`. */
void meter_advance(struct meter *meter, struct run *run, struct run_progress progress, time_t now);

/* Gives a running job another size, owner or price from here on, and takes `spec`. */
void meter_set_spec(struct meter *meter, struct run *run, struct run_spec *spec);

/* Counts `spec` beside the run's own, against caps and commitments, but charges nothing for it.
 * Takes `spec`, which replaces an earlier one and may be NULL. */
void meter_foresee(struct meter *meter, struct run *run, struct run_spec *spec);

/* Charges the last `added` seconds of a past run that no ledger is to hear of, as in a replay. If
 * it has ended, it pays its minimum too; but if the policy refunds its state, it pays neither. */
void meter_charge_past(struct meter *meter, const struct charged_run *run,
                       struct run_progress progress, int64_t added, bool new_job);

/* Forgets a start that Slurm took back. */
void meter_revoke(struct meter *meter, struct run *run);

/* Ends each run whose `seen` is not `seen`, with the seconds that it has so far, and forgets it.
 * True if one was still running. */
bool meter_drop_unseen(struct meter *meter, unsigned seen);

/* Makes segments of what running jobs have used so far. */
void meter_cut(struct meter *meter);

/* Hands over the segments; meter_put_back returns those that could not be written. */
GPtrArray *meter_take(struct meter *meter);
void meter_put_back(struct meter *meter, GPtrArray *segments);

/* Installs tables that were loaded since the last write, and brings them up to date. */
void meter_install(struct meter *meter, GPtrArray *tables);

#endif
