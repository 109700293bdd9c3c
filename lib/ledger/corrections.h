/* What reports need beside the spans: who corrected what and why, and how each run ended. */
#ifndef LIB_LEDGER_CORRECTIONS_H
#define LIB_LEDGER_CORRECTIONS_H

#include "lib/ledger/scan.h"

/* Who made a refund for one of the policy's `refund_states`. */
#define BY_THE_POLICY "(policy)"

/* What one correction did to one account. A minimum charge is no correction. */
struct ledger_correction {
    int64_t number; /* as in a detailed span's `correction`; later ones have higher numbers */
    enum span_kind kind;
    time_t made;
    const char *by, *reason;
    const char *id;   /* the admin's own, or NULL */
    const char *jobs; /* as they were named: "123 124_7"; "" for a charge or a reprice */
    const char *account;
    const char *to; /* where a transfer moved the charge; NULL for the other kinds */
    /* What it added to the account's usage, so negative for a refund. A transfer added the opposite
     * to `to`. This is over all time: add up the spans for a period's part. */
    struct amounts hours;
    int64_t runs;          /* of this account that it changed */
    struct period touches; /* the usage that it changed lies within this */
};

/* Calls `each` for the corrections that changed usage within `period`, the oldest first, and once
 * for each account. The strings last for the call, which runs under a lock on the file. */
bool ledger_corrections(struct ledger *ledger, struct period period,
                        void (*each)(const struct ledger_correction *correction, void *user_data),
                        void *user_data, GError **error);

struct ledger_outcome {
    uint32_t job_id; /* with `start`, the run to look up */
    time_t start;
    bool running;
    enum end_state state; /* END_UNKNOWN if it runs, ended unseen, or is from format 1 */
    double refunded;      /* percent */
};

/* Fills in each. It holds a lock for a few thousand at a time, and is quickest in order of id. */
bool ledger_outcomes(struct ledger *ledger, struct ledger_outcome *outcomes, size_t count,
                     GError **error);

#endif
