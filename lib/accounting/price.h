/* What an hour of a job costs, in each unit. */
#ifndef LIB_ACCOUNTING_PRICE_H
#define LIB_ACCOUNTING_PRICE_H

#include "lib/policy/policy.h"

/* The factor of the first rate that matches, or 1. */
double job_rate(const struct policy *policy, const struct job_facts *facts);

/* The first entry of the unit's `charge` that matches, or NULL. */
const struct tariff *job_tariff(const struct unit *unit, const struct job_facts *facts);

/* Whether the same rate, and in each unit the same formula, apply to both. */
bool jobs_pay_alike(const struct policy *policy, const struct job_facts *a,
                    const struct job_facts *b);

/* What an hour of a job costs, with GPU charges and the first matching rate. `estimate` is NULL for
 * a job that has run, as in job_weigh_gpus. */
struct price job_price(const struct policy *policy, const struct job_facts *facts,
                       const struct estimate *estimate, const struct job_size *size);

/* The most that an hour of a job that has yet to start can cost. */
struct price estimate_price(const struct policy *policy, const struct estimate *estimate);

#endif
