/* Allocations, as they bear on one job: its price, and the balances that must cover it. */
#ifndef LIB_ALLOCATIONS_ALLOCATIONS_H
#define LIB_ALLOCATIONS_ALLOCATIONS_H

#include "lib/rules/setting.h"
#include "lib/rules/verdict.h"

/* `granted` includes grants. It and `available` are INFINITY in a currency with no limit. */
struct balance {
    struct hours granted, used, committed, available;
};

/* What the policy gives `account` (in lower case) each period; NULL if it has no part in it. */
const struct hours *allocation_figures(const struct allocation *allocation, const char *account);

/* The balance in the period that holds `at`. False if the figures are not known. */
bool allocation_balance(const struct standing *standing, const struct allocation *allocation,
                        const char *account, time_t at, struct balance *balance);

/* What an hour of a job costs, with GPU charges and the first matching rate. `reading` is NULL for
 * a job that has run, as in job_weigh_gpus. */
struct hours job_price(const struct policy *policy, const struct job_facts *facts,
                       const struct reading *reading, const struct job_size *size);

/* A rewrite: moves a job whose allocation is used up to the lower partitions. */
void allocations_demote(const struct setting *setting, struct job *job, struct verdict *verdict);

/* A check: refuses a job that its account cannot pay for, and remarks on the cost. */
void allocations_admit(const struct setting *setting, const struct reading *reading,
                       struct verdict *verdict);

#endif
