/* Finds what is valid in a policy, and yet wrong: above all, parts of it that would bind nobody.
 * `sitepolicy check` prints the findings, and the controller logs them. */
#ifndef LIB_CHECK_CHECK_H
#define LIB_CHECK_CHECK_H

#include "lib/check/facts.h"
#include "lib/check/plugins.h"

/* Each list gets lines (char *). A note says what was not checked, or gives advice. */
struct check_findings {
    GPtrArray *errors, *warnings, *notes;
};

struct check_findings check_findings_create(void);
void check_findings_clear(struct check_findings *findings);

/* Checks all but the users and groups, naming `file` in messages. It waits for nothing, but may
 * compute for seconds. */
void check_policy(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                  struct check_findings *findings);

/* Looks up the users and groups that the policy names, and so may wait for the directory. Of
 * `facts` it reads only the flags. */
void check_people(const char *file, const struct policy *policy, const struct cluster_facts *facts,
                  struct check_findings *findings);

/* Which of our plugins the settings name. */
struct loaded_plugins check_configured_plugins(const struct cluster_facts *facts);

#endif
