/* The corrections in a report: what each added to each account's usage, within the report's dates
 * and filters, and who made it and why. */
#ifndef TOOLS_SITEPOLICY_USAGE_CORRECTIONS_H
#define TOOLS_SITEPOLICY_USAGE_CORRECTIONS_H

#include "lib/ledger/corrections.h"

/* A transfer has one for each side. The texts are interned. */
struct correction_row {
    int64_t number;
    const char *account;
    struct amounts cost; /* in seconds of each unit */
    enum span_kind kind;
    time_t made;
    const char *by, *reason, *jobs;
    const char *id, *to; /* as in struct ledger_correction */
};

/* A set of struct correction_row, to which spans are added. */
GHashTable *corrections_create(void);

/* `account` is the span's, interned. */
void corrections_add(GHashTable *corrections, const struct ledger_span *span, const char *account);

/* Looks up who made them. Returns their rows, the oldest first, which last as long as the set. */
GPtrArray *corrections_list(GHashTable *corrections, struct ledger *ledger, GError **error);

/* A copy in which each account's automatic refunds for one reason make one row, as there may be
 * thousands. */
GPtrArray *corrections_folded(const GPtrArray *rows);

#endif
