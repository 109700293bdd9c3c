/* The policy file, parsed.
 *
 * policy_parse returns a policy only if the file has no mistake, so the code that uses one need not
 * check its values again. After that a policy never changes, apart from its atomic count of
 * references. Any thread may therefore read it without a lock, and a reload makes a new policy
 * while the old one lives on for those who hold it. Its lists are in the order of the file, which
 * is the order in which rules and rates apply. The names of its accounts are in lower case. If the
 * whole policy is in audit mode, `audit` is also set in each rule, cap and allocation, so code that
 * has one of those need look at only one flag. */
#ifndef LIB_POLICY_POLICY_H
#define LIB_POLICY_POLICY_H

#include "lib/policy/cap.h"
#include "lib/policy/unit.h"
#include "lib/util/calendar.h"

/* A limit in `min` or `max`: a double, as a ratio need not be whole. */
struct bound {
    enum field field;
    double limit;
};

struct rule {
    char *name;
    struct selector selector;
    bool audit;
    char *message;

    GArray *defaults, *sets, *appends; /* of struct field_value; never NULL */
    char *route;                       /* a comma list */
    bool override;

    GArray *required, *forbidden; /* of enum field; never NULL */
    bool forbid_all;
    GArray *minima, *maxima; /* of struct bound; never NULL */
    char *warn;
};

enum exhausted {
    EXHAUSTED_HOLD,
    EXHAUSTED_REJECT,
    EXHAUSTED_DEMOTE,
};

struct allocation {
    char *name;
    struct selector selector;
    bool audit;
    char *message;
    enum period_kind period;
    enum exhausted exhausted;
    bool ordered;          /* hours are kept for the highest-ranked job that waits for them */
    GHashTable *demote_to; /* partition -> partition; never NULL */
    /* A unit with no figure is INFINITY. An account's entry is already merged with `default`. */
    struct amounts *fallback; /* `default`, or NULL */
    GHashTable *accounts;     /* name in lower case -> struct amounts; never NULL */
};

struct rate {
    struct selector selector;
    double factor;
};

struct account {
    char *name;          /* in lower case */
    GStrv users, groups; /* globs; never NULL */
};

enum factor {
    FACTOR_FAIRSHARE,
    FACTOR_JOB_COUNT,
    FACTOR_ALLOCATION,
    FACTOR_AGE,
    FACTOR_SIZE,
    FACTOR_TIME,
    FACTORS,
};

extern const char *const factor_names[FACTORS + 1];

struct priority_policy {
    bool present;
    enum period_kind period;
    double weights[FACTORS]; /* each at most 100,000,000 */
    GHashTable *shares;      /* user -> double; never NULL */
    struct amounts worth;    /* what each unit counts for in fairshare, in core-hours */
    double half_usage;       /* core-hours; 0 for the default */
    double half_jobs;
    int64_t max_age; /* minutes */
    bool favour_large;
    int interval; /* seconds */
};

struct lua_policy {
    bool skip_on_error;
    int time_limit_ms;
    int64_t memory_limit; /* megabytes */
};

/* The lists are never NULL. */
struct policy {
    int references;
    GTimeZone *zone;
    char *zone_name; /* NULL for the machine's own */
    char *help;
    bool audit;
    char *decision_log; /* an absolute path, or NULL */
    GPtrArray *gpu_types, *rules, *caps, *allocations, *rates;
    GPtrArray *accounts; /* of struct account */
    bool has_accounts;
    bool names_groups;                   /* in a condition, or as an account's members */
    struct account_index *account_index; /* finds a user's accounts */
    GHashTable *default_accounts;        /* user -> account in lower case; never NULL */
    struct priority_policy priority;
    struct lua_policy lua;
};

/* Parses `text`, naming `file` in messages. On failure returns NULL, and adds a line (char *)
 * for each mistake to `errors`. Reads the time zone's file: never call it under Slurm's locks. */
struct policy *policy_parse(const char *file, const char *text, size_t length, GPtrArray *errors);
struct policy *policy_ref(const struct policy *policy);
void policy_unref(struct policy *policy);

/* NULL if it has none of that name. */
const struct allocation *policy_allocation(const struct policy *policy, const char *name);

/* Whether an enforced cap or allocation gives each account room or hours of its own. */
bool policy_limits_accounts(const struct policy *policy);

/* Whether an enforced cap or allocation keeps room for the highest-ranked job. */
bool policy_is_ordered(const struct policy *policy);

/* Whether a job's account bears on any rule, cap, allocation or rate. */
bool policy_uses_accounts(const struct policy *policy);

/* The accounts (const char *, in file order) that the `accounts` section gives a user. */
GPtrArray *policy_accounts_of(const struct policy *policy, const char *user,
                              const char *const *groups);

/* Where Slurm's associations do not decide: the account of a job that names none, which is the
 * user's default, only or personal one, in lower case. NULL if the user must choose. */
char *policy_default_account(const struct policy *policy, const char *user,
                             const char *const *groups);

#endif
