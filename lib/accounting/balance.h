/* Allocations, as they bear on one job: its price, and the balances that must cover it. */
#ifndef LIB_ACCOUNTING_BALANCE_H
#define LIB_ACCOUNTING_BALANCE_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* `granted` includes grants. It and `available` are INFINITY in a currency with no limit. */
struct balance {
    struct amounts granted, used, committed, available;
    struct period period;
};

/* What the policy gives `account` (in lower case) each period; NULL if it has no part in it. */
const struct amounts *allocation_figures(const struct allocation *allocation, const char *account);

/* `figures` may be NULL, for none. */
struct balance balance_of(const struct amounts *figures,
                          const struct account_totals *account_totals);

/* The balance in the period that holds `at`. False if the figures are not known. */
bool allocation_balance(const struct usage_source *usage_source,
                        const struct allocation *allocation, const char *account, time_t at,
                        struct balance *balance);

/* The factor of the first rate that matches, or 1. */
double job_rate(const struct policy *policy, const struct job_facts *facts);

/* What an hour of a job costs, with GPU charges and the first matching rate. `estimate` is NULL for
 * a job that has run, as in job_weigh_gpus. */
struct amounts job_price(const struct policy *policy, const struct job_facts *facts,
                         const struct estimate *estimate, const struct job_size *size);

extern const char *const currency_names[UNIT_COUNT]; /* "core-hours" */

/* What a job, or one component of it, will spend: `price` each hour from its start. */
struct spending {
    struct amounts price;
    int64_t minutes; /* or UNLIMITED */
};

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

/* "120.0 core-hours and 4.0 GPU-hours"; the GPU-hours only if there are any. */
char *describe_hours(const struct amounts *hours);

bool allocations_can_demote(const struct policy *policy);

/* A rewrite: moves a job whose allocation is used up to the lower partitions. */
void allocations_demote(const struct context *context, struct job *job, struct verdict *verdict);

/* A check: refuses a job that its account cannot pay for, and remarks on the cost. */
void allocations_admit(const struct context *context, const struct estimate *estimate,
                       struct verdict *verdict);

#endif
