/* What the policy found in a job. Rules, Lua hooks, caps and allocations all report here.
 *
 * A verdict is a list of findings, in the order in which they were made. It has no flag for the
 * outcome: a job is refused exactly when the list holds a fault that is not an audit's. So removing
 * a fault, as the judge of an update does, is all that it takes to forgive it. A finding with
 * `audit` says what would have happened, and the user sees it only with --explain-policy.
 *
 * A finding owns copies of its strings, so a verdict may outlive the job and the policy. Its text
 * may quote what a user typed, which finding_line makes safe to print. */
#ifndef LIB_POLICY_VERDICT_H
#define LIB_POLICY_VERDICT_H

#include "lib/policy/policy.h"

enum finding_kind {
    FINDING_MATCH,      /* a rule or hook applied; it has no text */
    FINDING_REWRITE,    /* "Set the partition to mig." */
    FINDING_WARNING,    /* always shown to the user */
    FINDING_FAULT,      /* refuses the job: a sentence on what is wrong, and one on the fix */
    FINDING_REMARK,     /* shown only by --explain-policy: the cost, say */
    FINDING_LOG,        /* for the controller's log only */
    FINDING_HOOK_ERROR, /* for the log only: file, line and traceback, on several lines */
};

struct finding {
    enum finding_kind kind;
    char *rule; /* the rule, hook, cap or allocation; NULL for what is built in */
    char *text;
    bool audit; /* it would have happened, and did not */

    /* Of a fault. An update may keep a fault of the same rule and subject, if `excess` does not
     * grow. */
    enum field subject; /* picks Slurm's error code; FIELD_COUNT if none fits */
    double excess;
    bool too_little; /* the job lacks something, where most faults have too much */
    bool over_limit; /* it is a cap or a balance that refuses */
};

struct verdict {
    GPtrArray *findings; /* of struct finding */
    char *demoted_from;  /* the job's partitions before an allocation moved it, or NULL */
};

struct verdict *verdict_create(void);
void verdict_destroy(struct verdict *verdict);
typedef struct verdict verdict_t; /* for g_autoptr */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(verdict_t, verdict_destroy)

/* Adds a finding and returns it, with no subject, for the caller to fill in. */
struct finding *verdict_add(struct verdict *verdict, enum finding_kind kind, const char *rule,
                            bool audit, const char *format, ...) G_GNUC_PRINTF(5, 6);

/* Drops each finding that says what an earlier one says. */
void verdict_drop_repeats(struct verdict *verdict);

/* The first fault that is not an audit's; NULL if the job is accepted. */
const struct finding *verdict_refusal(const struct verdict *verdict);

/* The finding as one printable line, with its rule's name in brackets. */
char *finding_line(const struct finding *finding);

/* What the user is told, a line for each finding; NULL if nothing. */
char *verdict_message(const struct verdict *verdict, const struct policy *policy,
                      const struct job *job);

#endif
