/* An allocation, as the policy has it: what each account is given, and for which periods. */
#ifndef LIB_POLICY_ALLOCATION_H
#define LIB_POLICY_ALLOCATION_H

#include "lib/policy/unit.h"
#include "lib/util/calendar.h"

#define CARRY_OVER_MAX 60 /* periods */
#define TREE_DEPTH_MAX 32 /* an account and those above it */

enum exhausted {
    EXHAUSTED_HOLD,
    EXHAUSTED_REJECT,
    EXHAUSTED_DEMOTE,
};

/* Everywhere here, a unit with no figure is INFINITY. */
struct award {
    struct period period; /* it ends at the midnight after its last day */
    struct amounts figures;
};

struct member_limit {
    char *name; /* a user, or a glob */
    struct amounts figures;
    bool is_share[UNITS_MAX]; /* the figure is a fraction of what the account is granted */
};

/* An entry of an allocation's `accounts`, already merged with `default`; or `default` itself. */
struct budget {
    char *account;          /* in lower case; NULL for `default` */
    struct amounts figures; /* for each calendar period */
    GArray *awards;         /* of struct award, the earliest first; NULL with calendar periods */
    /* The figure comes from `default`, so it does not bind the accounts under this one. */
    bool from_default[UNITS_MAX];
    bool awards_from_default;   /* so it is above no account, although it may be a parent */
    GPtrArray *members;         /* of struct member_limit, in the file's order; or NULL */
    GHashTable *named_members;  /* user -> one of those that is no glob; or NULL */
    GPtrArray *glob_members;    /* the others; or NULL */
    bool members_from_default;  /* so they do not bind the accounts under this one either */
    const struct budget *above; /* of the nearest account above this one that has an entry */
    bool is_parent;             /* there are accounts under it */
};

/* When an account's managers are mailed. Neither list is NULL, and both are in rising order. */
struct notify {
    GArray *used;      /* of double: fractions of what is granted */
    GArray *days_left; /* of int */
};

struct allocation {
    char *name;
    GStrv was; /* its earlier names; never NULL */
    struct selector selector;
    bool audit;
    bool shared; /* its figures are those of all the centre's clusters together */
    char *message;
    GTimeZone *zone;           /* the policy's */
    const struct units *units; /* likewise */
    struct cycle cycle;
    int carry_over; /* periods */
    double borrow;  /* a fraction of the figure */
    struct notify notify;
    enum exhausted exhausted;
    bool ordered;            /* hours are kept for the highest-ranked job that waits for them */
    GHashTable *demote_to;   /* partition -> partition; never NULL */
    struct budget *fallback; /* `default`, or NULL */
    GHashTable *accounts;    /* name in lower case -> struct budget; never NULL */
    GHashTable *above;       /* account -> the budget of the nearest above it; never NULL */
    /* The same for allocations that add up their runs alike: see usage_table_is. */
    char *layout;
};

void budget_destroy(void *data);
void allocation_destroy(void *data);

/* Whether that is its name, or once was. */
bool allocation_is_called(const struct allocation *allocation, const char *name);

/* Whether one period's balance bears on the next. */
static inline bool allocation_carries(const struct allocation *allocation)
{
    return allocation->carry_over > 0 || allocation->borrow > 0;
}

/* Whether it mails anyone about thresholds. */
static inline bool allocation_notifies(const struct allocation *allocation)
{
    return !allocation->audit &&
           (allocation->notify.used->len || allocation->notify.days_left->len);
}

/* Whether it is ordered, and makes jobs wait for hours. */
static inline bool allocation_keeps_hours(const struct allocation *allocation)
{
    return allocation->ordered && !allocation->audit && allocation->exhausted != EXHAUSTED_DEMOTE;
}

/* The account's entry, or else `default`; NULL if there is neither. `account` is in lower case. */
const struct budget *allocation_budget(const struct allocation *allocation, const char *account);

/* The entry of the nearest account above it that has one, or NULL. */
const struct budget *allocation_budget_above(const struct allocation *allocation,
                                             const char *account);

/* Whether the account has a part in the allocation: a budget of its own, or one above it. */
bool allocation_covers(const struct allocation *allocation, const char *account);

/* An account whose balance binds another's jobs. */
struct payer {
    const char *account;
    const struct budget *budget;
};

/* Fills `payers` with the account itself, if it has a budget, and then each above it that has an
 * entry. Returns how many there are. */
int allocation_payers(const struct allocation *allocation, const char *account,
                      struct payer payers[TREE_DEPTH_MAX]);

/* Whether what the account `charged`, which is the payer or under it, uses of the unit counts for
 * the payer. */
bool payer_counts_unit(const struct payer *payer, const char *charged, int unit);

/* Whether one of the account's payers has no award that holds `at`. Never true with calendar
 * periods. */
bool allocation_lacks_award(const struct allocation *allocation, const char *account, time_t at);

/* The account's period that holds `at`. False if that is outside all of its own awards. */
bool allocation_period(const struct allocation *allocation, const char *account, time_t at,
                       struct period *period);

/* When the first of the account's periods to begin after `at` does. False if none will. */
bool allocation_next_start(const struct allocation *allocation, const char *account, time_t at,
                           time_t *start);

/* What the policy gives for the period that holds `at`; NULL if that is outside all awards. */
const struct amounts *budget_figures(const struct budget *budget, time_t at);

/* Whether it has a figure for the unit, in any of its periods. Members' limits do not count. */
bool budget_limits(const struct budget *budget, int unit);

/* Whether any of its budgets does, or any member's limit. It looks at them all. */
bool allocation_limits(const struct allocation *allocation, int unit);

/* The first award that ends after `at`, or NULL. */
const struct award *budget_award_from(const struct budget *budget, time_t at);

/* The award that the ledger's record of that period is of, although its dates may have been edited
 * since: the first that starts or ends with it, or shares most of its days. NULL if there is none.
 */
const struct award *budget_award_on_record(const struct budget *budget, struct period recorded);

/* The limit that applies to the user, or NULL. An exact name wins over a glob. */
const struct member_limit *budget_member(const struct budget *budget, const char *user);

/* The same, if the limit binds that job, whose account may be under the payer. */
const struct member_limit *payer_member(const struct payer *payer, const struct job_facts *facts);

#endif
