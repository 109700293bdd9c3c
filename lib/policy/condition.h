/* `when` and `unless`: which jobs a rule, a cap, an allocation or a rate applies to. */
#ifndef LIB_POLICY_CONDITION_H
#define LIB_POLICY_CONDITION_H

#include "lib/job/field.h"

/* One key of a condition. A flag has min == max. */
struct clause {
    enum field field;
    GStrv globs;
    int64_t min, max; /* 0 and UNLIMITED where not given */
    /* For `account_under`, whose field is FIELD_ACCOUNT: the policy's accounts by name. The clause
     * then also matches each account under one that its globs match. NULL for any other key. */
    GHashTable *tree;
};

#define ACCOUNT_UNDER "account_under"

/* The clause's key in the policy. */
const char *clause_key(const struct clause *clause);

/* Each is NULL, or a list of conditions of which any may match; a condition is a GArray of
 * struct clause, of which all must. */
struct selector {
    GPtrArray *when, *unless;
    /* The same for selectors that are written alike, and whose `account_under` takes in the same
     * accounts; "" for one that matches all. */
    char *key;
};

/* Allocates nothing. Accounts, QOSs and GPU types ignore letter case. */
bool selector_matches(const struct selector *selector, const struct job_facts *facts);

/* Whether it can match some job of this user, with these groups and this account. No other fact is
 * looked at. */
bool selector_may_match_owner(const struct selector *selector, const struct job_facts *owner);

/* Whether `text`, which may be NULL, matches any of `globs`. */
bool globs_match(GStrv globs, const char *text, bool ignore_case);
bool globs_match_group(GStrv globs, const char *const *groups);

/* Whether it has no wildcard, and so matches only itself. */
bool glob_is_literal(const char *glob);

/* The clause on `field` in a condition, which may be NULL; or NULL. */
const struct clause *condition_clause(const GArray *condition, enum field field);

/* Whether any of its conditions has a clause on `field`. */
bool selector_uses(const struct selector *selector, enum field field);

/* Frees what the selector holds. */
void selector_clear(struct selector *selector);

#endif
