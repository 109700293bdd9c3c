/* Adds past runs from Slurm's accounting, which may tell of a run otherwise than the controller
 * did: sacct gives a job a new record, with a new start, each time it is resized. */
#ifndef LIB_LEDGER_PAST_H
#define LIB_LEDGER_PAST_H

#include "lib/ledger/ledger.h"

struct ledger_past {
    /* `seconds` are those of this record alone, and `ended` is false if the job was resized at
     * `until`. The ledger works out `restart`. */
    struct ledger_entry entry;
    time_t other_start; /* the other time that its start may mean, if the clocks went back; or 0 */

    bool known;          /* out: the ledger had the run */
    int64_t added;       /* out: seconds */
    struct amounts cost; /* out: the hours added, with the minimum and less any refund */
};

/* Adds what is new in each, all or none. With `dry_run`, works that out and writes nothing. */
bool ledger_import(struct ledger *ledger, struct ledger_past *pasts, size_t count, bool dry_run,
                   GError **error);

/* Signs that records were read in the wrong time zone, which would count their runs twice. */
struct ledger_likeness {
    int64_t same;    /* records whose run the ledger has, with that very start */
    int64_t shifted; /* those whose job ran once, for just as long, some quarter-hours away */
    uint32_t job_id; /* one of the latter, */
    int64_t shift;   /* and by how many seconds its record is later than the ledger's */
};

bool ledger_compare(struct ledger *ledger, const struct ledger_past *pasts, size_t count,
                    struct ledger_likeness *likeness, GError **error);

#endif
