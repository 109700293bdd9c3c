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

/* The part of a run, at one size and price, that lies in the period asked for. */
struct ledger_span {
    uint32_t job_id, array_job_id, array_task_id;
    time_t start; /* of the run */
    time_t since, until;
    bool counted; /* its job first started in the period, and is counted with this span */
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
    void (*each)(const struct ledger_span *span, void *user_data);
    bool (*progress)(double fraction, void *user_data); /* may be NULL; false ends the scan */
    void *user_data;
    const char *account, *user; /* if not NULL, only theirs */
};

/* Holds a lock on the file for a few thousand rows at a time. `each` runs under that lock, so it
 * must not wait for anything. */
bool ledger_scan(struct ledger *ledger, const struct ledger_scan *scan, GError **error);

/* Whether a scan must be `detailed` for the selector to be judged. */
bool selector_needs_detail(const struct selector *selector);

#endif
