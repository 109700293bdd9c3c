/* Balances: what an account, or one of its members, has in a period. */
#ifndef LIB_ACCOUNTING_BALANCE_H
#define LIB_ACCOUNTING_BALANCE_H

#include "lib/policy/context.h"

#define TOLERANCE_HOURS 1e-7 /* far below a core-second */

/* `granted` and `available` are INFINITY in a unit with no limit. */
struct balance {
    struct amounts granted; /* the figure, with grants and with `carried` */
    struct amounts carried; /* from earlier periods; negative while a debt is repaid */
    struct amounts borrowable;
    struct amounts used, committed;
    struct amounts available; /* granted and borrowable, less used and committed */
    struct period period;

    /* If it is shared, those are the centre's, and these are set too. */
    bool shared;
    bool members_elsewhere; /* another cluster limits members of the account */
    struct amounts used_elsewhere;
    struct amounts available_here; /* without a sync; no more than `available` */
};

/* Whether the job is charged to the allocation, if its account has a part in it. */
bool allocation_applies(const struct allocation *allocation, const struct job_facts *facts);

/* The account's figures for the period of `totals`: as the ledger has them if it is over, and else
 * as the policy has. They have no limit if only an account above it has one. */
const struct amounts *period_figures(const struct budget *budget,
                                     const struct account_totals *totals);

/* `allocation` and `carried` may be NULL. */
void balance_set(struct balance *balance, const struct allocation *allocation,
                 const struct amounts *figures, const struct account_totals *totals,
                 const struct amounts *carried);

/* What the account brings into the period that holds `at`, if the allocation carries anything. */
bool allocation_carry(const struct usage_source *source, const struct allocation *allocation,
                      const struct payer *payer, time_t at, struct carry *carry);

/* The balance in the period that holds `at`. False if the figures are not known, or if the account
 * has no award then. With awards, one that has no budget of its own has no balance. */
bool allocation_balance(const struct usage_source *source, const struct allocation *allocation,
                        const char *account, time_t at, struct balance *balance);

/* The same for a balance that binds jobs at `at`. So it is also false in an award that the ledger
 * remembers and the policy has withdrawn. */
bool payer_balance(const struct usage_source *source, const struct allocation *allocation,
                   const struct payer *payer, time_t at, struct balance *balance);

/* What `limit`, which may be NULL, comes to within the account's balance. */
struct amounts member_figures(const struct units *units, const struct member_limit *limit,
                              const struct balance *whole);

/* A user's own balance within the account's, `whole`. With no limit on that member, or for NULL as
 * the `limit`, it only says what they have used and committed. False if that is not known. */
bool member_balance(const struct usage_source *source, const struct allocation *allocation,
                    const char *account, const char *user, const struct member_limit *limit,
                    const struct balance *whole, struct balance *balance);

/* Whether it is given none of the unit, as opposed to having used up or borrowed what it is. */
bool balance_has_none(const struct balance *balance, int unit);

#endif
