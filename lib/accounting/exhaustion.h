/* When each account and member would have run out, in usage totals that keep their history. */
#ifndef LIB_ACCOUNTING_EXHAUSTION_H
#define LIB_ACCOUNTING_EXHAUSTION_H

#include "lib/accounting/meter.h"

struct exhaustion {
    const char *allocation, *account;
    const char *member; /* NULL for the whole account */
    struct period period;
    const struct unit *unit; /* the first to run out */
    time_t at;
    double granted, used; /* in the whole period */
};

/* Each (struct exhaustion) account or member, and period, in which more was used than granted, the
 * earliest first. Borrows from `meter`. */
GArray *exhaustions_find(const struct meter *meter);

#endif
