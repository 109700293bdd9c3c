/* Balances: what an account has, and whether it can pay for a job.
 *
 * A job may start only if its account can pay for its whole time limit, in each period that it
 * would touch. From then on that much is committed, and turns into use as the job runs. So under
 * `hold` and `reject`, use never passes what was granted, however many jobs start at once. */
#ifndef LIB_ACCOUNTING_BALANCE_H
#define LIB_ACCOUNTING_BALANCE_H

#include "lib/accounting/grants.h"
#include "lib/accounting/price.h"
#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* `granted` includes grants. It and `available` are INFINITY in a unit with no limit. */
struct balance {
    struct amounts granted, used, committed, available;
    struct period period;
};

/* Whether the job is charged to the allocation, if its account has a part in it. */
bool allocation_applies(const struct allocation *allocation, const struct job_facts *facts);

/* What the policy gives `account` (in lower case) each period; NULL if it has no part in it. */
const struct amounts *allocation_figures(const struct allocation *allocation, const char *account);

/* The account's figures in the policy, which it must have, plus its grants for the period. */
struct amounts allocation_granted(const struct allocation *allocation, const char *account,
                                  struct period period, const struct grants *grants);

/* `figures` may be NULL, for none. */
struct balance balance_of(const struct amounts *figures,
                          const struct account_totals *account_totals);

/* The balance in the period that holds `at`. False if the figures are not known. */
bool allocation_balance(const struct usage_source *usage_source,
                        const struct allocation *allocation, const char *account, time_t at,
                        struct balance *balance);

/* What a job, or one component of it, will spend: `price` each hour from its start. */
struct spending {
    struct amounts price;
    int64_t minutes; /* or UNLIMITED */
};

/* The most that a job that has yet to start will spend. */
struct spending spending_of(const struct context *context, const struct estimate *estimate);

enum cover {
    COVER_ENOUGH,
    COVER_SHORT,    /* the fields below say how */
    COVER_UNLISTED, /* the account has no part in the allocation */
    COVER_UNKNOWN,  /* the ledger has not been read */
};

struct shortfall {
    enum cover cover;
    enum unit unit;
    double needed; /* in the balance's period */
    struct balance balance;
    bool later; /* that period is after the one in which the jobs start */
};

/* "until 2027-02-01", or for a later period, "from 2027-02-01 to 2027-03-01". */
char *shortfall_span(const struct shortfall *shortfall, GTimeZone *zone);

/* The minutes that an account must be able to pay for, if the job is to start: its --time-min,
 * to which its limit can be cut. 0 if it needs its whole limit. */
int64_t job_least_time(const struct job *job, const struct job_facts *facts);

/* Whether the account can pay for jobs that start together at `start`, in each period that they
 * would touch. Under `demote`, anything that is left at the start is enough. */
struct shortfall allocation_shortfall(const struct context *context,
                                      const struct allocation *allocation, const char *account,
                                      const struct spending *jobs, size_t count, time_t start);

/* Adds a fault under the allocation's name. Its own message, if it has one, replaces `advice`. A
 * fault with no `subject` is a want of hours. */
void allocation_add_fault(const struct allocation *allocation, enum field subject, double excess,
                          const char *text, const char *advice, struct verdict *verdict);

#endif
