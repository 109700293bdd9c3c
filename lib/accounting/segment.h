/* The pieces in which the meter hands a run to the ledger. */
#ifndef LIB_ACCOUNTING_SEGMENT_H
#define LIB_ACCOUNTING_SEGMENT_H

#include "lib/accounting/run_spec.h"
#include "lib/ledger/ledger.h"

/* How far a run has got, as Slurm has it. */
struct run_progress {
    int64_t seconds; /* without suspended time */
    time_t until;    /* when the last of them ended */
    int64_t limit;   /* seconds, or UNLIMITED */
    int64_t allowed; /* the seconds after which Slurm ends it, by OverTimeLimit too; 0 if never */
    bool open_ended; /* OverTimeLimit=UNLIMITED: `allowed` is its limit, which it may outrun */
    bool suspended, ended;
    enum end_state state; /* once it has ended */
};

/* Seconds of one run, without a break and in one spec. */
struct segment {
    struct run_spec *spec;
    int64_t length;
    struct run_progress progress; /* of the run, at the segment's end */
    bool first, recovered;
    bool closing; /* it ends a run that the ledger has as open */
    /* It ends a recovered run and has no seconds. After a crash the ledger may have that end, and
     * its minimum, already. */
    bool may_repeat_end;
};

void segment_destroy(void *segment);

/* Writes segments, off any lock. Sets `stale` if the ledger did not add just what the usage totals
 * did, as when it has refunded a run. */
bool segments_write(const GPtrArray *segments, struct ledger *ledger, bool *stale, GError **error);

#endif
