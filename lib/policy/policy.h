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

#include "lib/job/end_state.h"
#include "lib/policy/allocation.h"
#include "lib/policy/cap.h"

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

struct rate {
    struct selector selector;
    double factor;
};

struct account {
    char *name;          /* in lower case */
    GStrv users, groups; /* globs; never NULL */
    /* NULL at the top. The tree has no loop, and is at most TREE_DEPTH_MAX deep. */
    const struct account *parent;
    GStrv managers; /* users, with Slurm's coordinators; never NULL */
    char *email;    /* or NULL */
    double shares;
    bool listed;           /* the policy has an entry for it */
    bool in_slurm;         /* the policy has Slurm's tree, and that has it */
    char *stated_parent;   /* what that entry says, even where Slurm's tree is used; or NULL */
    uint64_t digest_below; /* of the names of all accounts under it; 0 if there are none */
};

enum factor {
    FACTOR_FAIRSHARE,
    FACTOR_JOB_COUNT,
    FACTOR_ALLOCATION,
    FACTOR_AGE,
    FACTOR_SIZE,
    FACTOR_TIME,
    FACTOR_ACCOUNT_FAIRSHARE,
    FACTOR_PACE,
    FACTORS,
};

extern const char *const factor_names[FACTORS + 1];

struct priority_policy {
    bool present;
    enum period_kind period;
    double weights[FACTORS]; /* each at most 100,000,000 */
    GHashTable *shares;      /* user -> double; never NULL */
    int unit;                /* the one in which usage is counted */
    struct amounts worth;    /* what each unit counts for in fairshare, in that one */
    double half_usage;       /* in that unit; 0 for the default */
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
    struct units units;
    GStringChunk *unit_texts;
    bool refunds[END_STATES];     /* a run that ends so is refunded */
    GPtrArray *accounts;          /* of struct account: the policy's own, and Slurm's */
    GHashTable *accounts_by_name; /* the same */
    bool has_accounts;            /* their lists of members decide who may use an account */
    bool has_slurms_tree;         /* see policy_places_account */
    bool accounts_from_slurm;     /* it asks for Slurm's tree, even if Slurm does not enforce it */
    bool states_members;          /* it has users, groups or default accounts of its own */
    bool uses_account_under;
    GPtrArray *warnings;                 /* lines for `check`, on what only the parser can see */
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

/* The same, by its name or one under `was`. */
const struct allocation *policy_allocation_ever_called(const struct policy *policy,
                                                       const char *name);

/* The same. `name` is in lower case, or NULL. */
const struct account *policy_account(const struct policy *policy, const char *name);

/* A mail program takes a word that begins with - for an option, and some take one with | or / for
 * a command or a file. The parser refuses those, but Slurm's coordinators may have any name. */
bool can_be_mailed(const char *name);

/* Whether it has an `email`, or a manager who can be mailed. */
bool account_has_recipient(const struct account *account);

/* False if the policy goes by Slurm's tree, and its copy of that lacks the account. So nobody can
 * say yet what lies above it. */
bool policy_places_account(const struct policy *policy, const char *name);

/* Whether an enforced cap or allocation gives each account room or hours of its own. */
bool policy_limits_accounts(const struct policy *policy);

/* Whether an enforced cap or allocation keeps room for the highest-ranked job. */
bool policy_is_ordered(const struct policy *policy);

/* Whether a job's account bears on any rule, cap, allocation or rate. */
bool policy_uses_accounts(const struct policy *policy);

/* Whether it goes by Slurm's accounts, on a cluster with slurmdbd that has `enforced` associations
 * or not. One in which no account bears on anything does without. */
bool policy_takes_tree(const struct policy *policy, bool enforced);

/* Whether it would decide otherwise if Slurm's accounts, or their parents, were other ones. */
bool policy_uses_tree(const struct policy *policy);

/* The accounts (const char *, in file order) that the `accounts` section gives a user. */
GPtrArray *policy_accounts_of(const struct policy *policy, const char *user,
                              const char *const *groups);

/* Where Slurm's associations do not decide: the account of a job that names none, which is the
 * user's default, only or personal one, in lower case. NULL if the user must choose. */
char *policy_default_account(const struct policy *policy, const char *user,
                             const char *const *groups);

#endif
