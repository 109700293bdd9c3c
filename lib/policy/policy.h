/* The policy file, parsed. A policy never changes once made, so any thread may read it. */
#ifndef LIB_POLICY_POLICY_H
#define LIB_POLICY_POLICY_H

#include "lib/policy/condition.h"
#include "lib/util/calendar.h"

struct gpu_type {
    char *name;
    GStrv aliases;
    int64_t memory; /* megabytes, or UNSET */
    char *slice_of;
    double weight, charge;
};

/* A limit in `min` or `max`: a double, as a ratio need not be whole. */
struct bound {
    enum field field;
    double limit;
};

/* In a rule, a cap and an allocation, `audit` is also set by a whole-policy audit. */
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

enum cap_resource {
    CAP_GPUS,
    CAP_NODES,
    CAP_CPUS,
    CAP_JOBS,
    CAP_RESOURCES,
};

struct cap {
    char *name;
    struct selector selector;
    bool audit;
    char *message;
    bool per_account;
    GStrv gpu_types;           /* globs; NULL for all */
    double max[CAP_RESOURCES]; /* INFINITY where there is none */
};

enum unit {
    UNIT_CORE_HOURS,
    UNIT_GPU_HOURS,
    UNIT_COUNT,
};

extern const char *const currency_keys[UNIT_COUNT + 1]; /* "core_hours" */

/* An amount of each currency; as a price, what one hour of a job costs. */
struct amounts {
    double of[UNIT_COUNT];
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
    GHashTable *demote_to; /* partition -> partition; never NULL */
    /* A currency with no figure is INFINITY. An account's entry is already merged with `default`.
     */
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
    double cores_per_gpu;    /* default 1 */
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

/* The entry for a GPU type, by name or alias in any letter case; or NULL. */
const struct gpu_type *policy_gpu_type(const struct policy *policy, const char *name);

/* NULL if it has none of that name. */
const struct allocation *policy_allocation(const struct policy *policy, const char *name);

/* Whether `name` is only an alias. In a list of globs, the parser puts each after its type. */
bool policy_is_alias(const struct policy *policy, const char *name);

/* Whether the type is a MIG slice: by its `slice_of`, or else by a name that ends as 3g.71gb. */
bool policy_is_slice(const struct policy *policy, const char *type);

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
