/* Finds what is valid in a policy, and yet wrong: above all, parts of it that would bind nobody.
 * `sitepolicy check` prints the findings, and the controller logs them. */
#ifndef LIB_REVIEW_REVIEW_H
#define LIB_REVIEW_REVIEW_H

#include "lib/policy/features.h"
#include "lib/review/facts.h"

/* Each list gets lines (char *). A note says what was not checked, or gives advice. */
struct review_findings {
    GPtrArray *errors, *warnings, *notes;
};

struct review_findings review_findings_create(void);
void review_findings_clear(struct review_findings *findings);

/* Reviews all but the users and groups, naming `file` in messages. It waits for nothing, but may
 * compute for seconds. */
void review_policy(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                   struct review_findings *findings);

/* Looks up the users and groups that the policy names, and so may wait for the directory. Of
 * `facts` it reads only the flags. */
void review_people(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                   struct review_findings *findings);

/* Which of our plugins the settings name. */
struct loaded_plugins review_configured_plugins(const struct cluster_facts *facts);

#endif
