/* A notice: an account has reached one of the thresholds in an allocation's `notify`. */
#ifndef LIB_NOTICE_NOTICE_H
#define LIB_NOTICE_NOTICE_H

#include "lib/accounting/balance.h"

/* It borrows from a policy. */
struct notice {
    const struct allocation *allocation;
    const struct account *account;
    struct balance balance;
    time_t at;
    double used;   /* the threshold, as a fraction; 0 if it is one of days */
    int unit;      /* the first that has reached it */
    int days_left; /* the threshold; 0 if it is one of use */
};

/* Adds to `notices` one for each threshold of use that the account has reached at present, and one
 * for the last threshold of days. Whether they have been sent is for the caller to know. */
void notices_find(const struct context *context, const struct allocation *allocation,
                  const struct account *account, GArray *notices);

/* What tells it from the account's other notices of the period: "used 80%", or "30 days before
 * 2028-01-19". So an award that is extended gets a notice of its new end too. */
struct shown notice_threshold(const struct notice *notice);

#endif
