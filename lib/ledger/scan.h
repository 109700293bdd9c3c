/* Reads what was used in any stretch of time, for totals and reports.
 *
 * A run is stored as spans, each at one size and price. Only its last span can be open, and still
 * grow. A closed span never changes, and is given a higher id than all before it. A scan reads the
 * open spans and the highest id in one transaction, and then the closed spans up to that id, a
 * block at a time. So it sees the ledger as it was at one moment, and each second exactly once,
 * although it lets writers in between the blocks. If the file is replaced meanwhile, the scan
 * fails. The spans come in no particular order. */
#ifndef LIB_LEDGER_SCAN_H
#define LIB_LEDGER_SCAN_H

#include "lib/ledger/ledger.h"

/* The file stores these numbers. */
enum span_kind {
    SPAN_RUN,
    SPAN_MINIMUM, /* makes up a short run's minimum charge */
    SPAN_REFUND,
    SPAN_TRANSFER,
    SPAN_CHARGE, /* of no job: its job_id is 0 */
    SPAN_REPRICE,
    SPAN_KINDS,
};

extern const char *const span_kind_names[SPAN_KINDS]; /* "refund" */

/* The part of a run, at one size and price, that lies in the period asked for. Or an adjustment: a
 * span that adds to what was charged, or with a negative price takes from it, and is no time for
 * which a job ran. One that corrects a run has that run's facts and times. */
struct ledger_span {
    uint32_t job_id, array_job_id, array_task_id;
    time_t start; /* of the run */
    time_t since, until;
    /* 1 if its job first started in the period, and is counted with this span; -1 if a transfer
     * takes that count away; or 0. */
    int counted;
    enum span_kind kind;
    int ran;            /* 1 if a job ran in it, -1 if a transfer takes that time away, or 0 */
    int64_t correction; /* its number, or 0; only in a scan that is detailed or numbered */
    struct amounts price;
    /* Unless the scan is `detailed`, the ids, name, work_dir, flags and figures are unset.
     * The name and work_dir last for the call, and the other strings for the scan. */
    const struct job_facts *facts;
    /* NULL at first, and then the caller's own: shared by the spans of one user, account and
     * partition, so that what they add up in is looked up only once. */
    void **note;
};

struct ledger_scan {
    struct period period;
    bool detailed;
    bool numbered; /* gives each span's `correction`, at far less cost than `detailed` */
    void (*each)(const struct ledger_span *span, void *user_data);
    bool (*progress)(double fraction, void *user_data); /* may be NULL; false ends the scan */
    void *user_data;
    const char *account, *user; /* if not NULL, only theirs */
    /* If not 0, only that job's, or those of that array's tasks. The scan is then detailed. */
    uint32_t job_id;
};

/* Holds a lock on the file for a few thousand rows at a time. `each` runs under that lock, so it
 * must not wait for anything. */
bool ledger_scan(struct ledger *ledger, const struct ledger_scan *scan, GError **error);

/* Whether the span counts against an allocation with that selector. A charge that names neither
 * a partition nor a QOS counts against all. */
bool ledger_span_matches(const struct ledger_span *span, const struct selector *selector);

/* The seconds that the span adds to the time for which jobs ran: none for most adjustments, but a
 * transfer moves them from one account to the other. */
int64_t ledger_span_seconds(const struct ledger_span *span);

/* Whether a scan must be `detailed` for the selector to be judged. */
bool selector_needs_detail(const struct selector *selector);

#endif
