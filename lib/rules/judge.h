/* The evaluator that the plugins and the commands share. */
#ifndef LIB_RULES_JUDGE_H
#define LIB_RULES_JUDGE_H

#include "lib/policy/context.h"
#include "lib/policy/verdict.h"

/* What is known of a submission beyond the job itself. All of it may be zero. */
struct submission {
    const char *default_account, *default_qos; /* from Slurm's associations */
    bool no_association;      /* the user has none with the account that the job names */
    const GPtrArray *earlier; /* of struct job: the components before it, in a heterogeneous job */
    /* An interactive job's steps take their GPUs for each node from the job, and not from what the
     * user typed, as after salloc --gres. */
    bool steps_follow_gres;
};

/* Applies the submit options, rewrites `job` in place and checks it. */
struct verdict *judge_submission(const struct context *context, const struct submission *submission,
                                 struct job *job);

/* Judges `job`, which is `previous` with an update merged in. Only a fault that the update adds
 * or worsens refuses it. */
struct verdict *judge_update(const struct context *context, const struct job *previous,
                             struct job *job);

/* Only the rules' checks, on the job as it stands. */
struct verdict *judge_by_rules(const struct context *context, struct job *job);

/* Why a queued job may not spend its account, as when its owner has left it; or NULL. */
char *judge_membership(const struct context *context, const struct job *job);

/* An operator's update skips the rules. All that is left is to keep the job's size known. */
struct verdict *judge_operator_update(const struct context *context, const struct job *previous,
                                      struct job *job);

#endif
