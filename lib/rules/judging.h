/* One job on its way through the passes, and the passes themselves. Private to lib/rules.
 *
 * Estimating a job is costly, and each rule needs the estimates, so they are kept here for as long
 * as `fresh` is set. They borrow the job's strings. A pass that changes the job must therefore go
 * through judging_set, or clear `fresh` itself: otherwise later passes would judge the job as it
 * was, and might read freed memory. For the same reason, do not keep what judging_estimates returns
 * across a change. There is always at least one estimate: a job with no partition that exists is
 * estimated in no_partition. */
#ifndef LIB_RULES_JUDGING_H
#define LIB_RULES_JUDGING_H

#include "lib/job/estimates.h"
#include "lib/rules/judge.h"

/* Who chose the job's partitions. */
enum placement {
    PLACED_BY_NOBODY,
    PLACED_BY_OPTION, /* --gpu-type or --gpu-mem: a rule may know better */
    PLACED_BY_RULE,
    PLACED_BY_USER,
};

struct judging {
    const struct context *context;
    const struct submission *submission;
    struct job *job;
    struct verdict *verdict;
    struct judging *before; /* in an update, the job as it was; else NULL */
    bool foreign_account;   /* not the user's, so its balance is not for them to see */
    enum placement placement;
    const struct rule *route; /* the first that would have placed the job, had the user not */

    struct estimates estimates; /* use judging_estimates */
};

/* The caller takes the verdict, or destroys it. */
struct judging judging_begin(const struct context *context, const struct submission *submission,
                             struct job *job);
struct verdict *judging_end(struct judging *judging);

/* The job's estimates, of which there are `estimates.count`. They are made again if `fresh` was
 * cleared. */
const struct estimate *judging_estimates(struct judging *judging);
void judging_set(struct judging *judging, const struct field_value *value);

/* A fault that no rule names. Under a whole-policy audit it refuses nobody. */
struct finding *judging_fault(struct judging *judging, enum field subject, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* The passes, in order: judge.c runs them for a submission, and update.c for an update. */
void account_resolve(struct judging *judging);
void gpus_respell(struct judging *judging);
void options_apply(struct judging *judging);
void rules_rewrite(struct judging *judging);
void hooks_run(struct judging *judging, const struct job *previous);
void sizes_bound(struct judging *judging);
void account_check(struct judging *judging, const char *named);
void checks_run(struct judging *judging);

/* Parts of those. */
void refuse_preference(struct judging *judging, const struct rule *rule);

void placement_check(struct judging *judging);
void steps_show_gpus(struct judging *judging);
void steps_check(struct judging *judging, const struct job *asked);

/* Whether the partition has the nodes for the job, and lets it run for that long. */
bool placement_suits(const struct context *context, const struct job *job,
                     const struct partition *partition);

/* The visible partitions that suit the job, as a comma list; NULL if there are none. */
char *placement_options(const struct context *context, const struct job *job);

/* The cluster's own spelling of a GPU type or alias; NULL if it has no such GPU. */
const char *gpus_spelling(const struct context *context, const char *type);
struct finding *gpus_refuse_type(struct judging *judging, const char *type);

#endif
