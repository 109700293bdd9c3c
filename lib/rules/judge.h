/* The evaluator that the plugins and the commands share.
 *
 * A submission goes through these passes, in this order:
 *
 *   1. Its account is filled in, and its GPU types are spelled as the cluster spells them, so that
 *      all that follows sees one name for each.
 *   2. The submit options, such as --gpu-type, are applied. They are a part of what the user asks
 *      for, so the rules must see them. If one is bad, the job is refused here.
 *   3. The rules rewrite it, in the order of the file. Each sees what the earlier ones did.
 *   4. The Lua hooks run. They see the rewritten job, and may change it further.
 *   5. Its account is checked, now that no rule or hook can change it.
 *   6. It is demoted if its allocation is used up, which depends on its account and partitions.
 *   7. It is given an upper node count, which depends on the partitions in which it has ended up.
 *   8. It is checked against the rules, caps and allocations in each of its partitions, and against
 *      the nodes that they have.
 *
 * The checks come after the rewrites, so neither a rule nor a hook can take a job round them. They
 * do not stop at the first fault, so the user hears of all of them at once. Judging changes only
 * the job that it is given: it reads usage from the context, and charges and reserves nothing. */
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
