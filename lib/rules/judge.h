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

/* Whether a demoted job may go back to the partitions that `placed` has. It has been checked only
 * where it is, and the move itself would skip the rules. This is a move_judge. */
bool judge_move(const struct context *context, const struct job *job, const struct job *placed);

/* An operator's update skips the rules. All that is left is to keep the job's size known. */
struct verdict *judge_operator_update(const struct context *context, const struct job *previous,
                                      struct job *job);

#endif
