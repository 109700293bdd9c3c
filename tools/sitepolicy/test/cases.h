/* A file of test cases: jobs, and what a policy should make of each. */
#ifndef TOOLS_SITEPOLICY_TEST_CASES_H
#define TOOLS_SITEPOLICY_TEST_CASES_H

#include <jansson.h>

#include "tools/common/offline_judge.h"

enum case_outcome {
    OUTCOME_ACCEPTED, /* only as an expectation: either of the next two */
    OUTCOME_UNCHANGED,
    OUTCOME_REWRITTEN,
    OUTCOME_REFUSED,
};

extern const char *const outcome_names[];

/* Each list is NULL if nothing is expected of it, and empty if there must be none. */
struct expectation {
    enum case_outcome outcome;
    GStrv rules, messages, warnings, audits, lua_errors;
    GArray *fields; /* of struct field_value, whose texts are borrowed */
    bool has_priority;
    int64_t priority;
    struct amounts cost; /* the most that it can be; NAN where the case gives none */
};

/* Its strings are borrowed from the JSON. */
struct test_case {
    const char *name, *options, *update;
    GPtrArray *components; /* of struct job: one, unless the job is heterogeneous */
    GStrv groups;
    struct submission submission;
    time_t now;
    struct usage usage;
    struct holding running;
    struct amounts balance;     /* NAN where the case gives none */
    struct amounts member_used; /* by its owner, in each account that pays for it */
    struct expectation expected;
};

struct cases {
    json_t *json;
    GPtrArray *list; /* of struct test_case */
};

/* On failure returns NULL, and adds a line (char *) for each mistake to `errors`. */
struct cases *cases_parse(const struct source *file, const struct policy *policy,
                          GPtrArray *errors);
void cases_destroy(struct cases *cases);

struct case_result {
    enum case_outcome outcome;
    const char *not_judged; /* the parts of the policy that were left out, and why; or NULL */
    char *message;          /* what the user is told, or NULL */
    GPtrArray *differences; /* a line (char *) for each expectation that was not met */
};

struct case_result case_run(const struct test_case *test, struct offline_judge *judge);
void case_result_clear(struct case_result *result);

#endif
